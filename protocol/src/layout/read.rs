//! Reads bytes by a layout. What was read before a problem is kept.

use super::table::{Item, Sum, TABLE, Type};
use super::{Field, Value};
use crate::codec::{Packed, Reader, Result};
use crate::{DataId, Guid};

/// Bounds the memory that one message can take.
const MOST_FIELDS: usize = 200_000;

struct Dissector<'a> {
    input: Reader<'a>,
    length: usize,
    fields_left: usize,
}

/// The fields, and the problem if there is one.
pub(super) fn message(
    bytes: &[u8],
    header: &[Item],
    body: &[Item],
) -> (Vec<Field>, Option<String>) {
    let mut dissector =
        Dissector { input: Reader::new(bytes), length: bytes.len(), fields_left: MOST_FIELDS };
    let mut fields = Vec::new();
    let problem = match dissector.whole([header, body], &mut fields) {
        Err(_) if dissector.fields_left == 0 => {
            Some(format!("over the limit of {MOST_FIELDS} fields at offset {}", dissector.offset()))
        }
        Err(error) => Some(error.to_string()),
        Ok(()) => match dissector.input.rest().len() {
            0 => None,
            left => Some(format!("{left} bytes are left over at offset {}", dissector.offset())),
        },
    };
    (fields, problem)
}

impl Dissector<'_> {
    fn whole(&mut self, parts: [&[Item]; 2], fields: &mut Vec<Field>) -> Result<()> {
        self.input.take(4)?;
        parts.into_iter().try_for_each(|items| self.items(items, fields))?;
        // Some servers pad every message.
        let is_padding = self.input.rest().iter().all(|byte| *byte == 0);
        if is_padding { self.input.align() } else { Ok(()) }
    }

    fn offset(&self) -> usize {
        self.length - self.input.rest().len()
    }

    fn sum(&self, sum: &Sum, fields: &[Field]) -> u64 {
        let own = fields.iter().rfind(|field| field.name == sum.field).map(|field| &field.value);
        sum.of(match own {
            Some(Value::Integer(number)) => *number as u64,
            Some(Value::Id(number)) => (*number).into(),
            Some(Value::Bool(is_set)) => (*is_set).into(),
            _ if sum.field == "more" => self.input.rest().len() as u64,
            _ => 0,
        })
    }

    fn items(&mut self, items: &[Item], fields: &mut Vec<Field>) -> Result<()> {
        items.iter().try_for_each(|item| match item {
            Item::Field(name, kind) => self.field((*name).to_owned(), kind, fields),
            Item::Inline(part) => self.part(part, fields),
            Item::Align => self.input.align(),
            Item::If(test, items) if self.sum(test, fields) != 0 => self.items(items, fields),
            Item::If(..) => Ok(()),
        })
    }

    fn part(&mut self, name: &str, fields: &mut Vec<Field>) -> Result<()> {
        self.items(TABLE.parts.get(name).map_or(&[], Vec::as_slice), fields)
    }

    fn field(&mut self, name: String, kind: &Type, fields: &mut Vec<Field>) -> Result<()> {
        self.fields_left = self.fields_left.checked_sub(1).ok_or(self.input.unknown("field", 0))?;
        let (start, mut inner, mut label) = (self.offset(), Vec::new(), None);
        let mut read = Ok(());
        let value = match kind {
            Type::Part(part) => {
                read = self.part(part, &mut inner);
                Value::Group(inner)
            }
            Type::List(item, count) => {
                let count = count.as_ref().map(|count| self.sum(count, fields));
                let count = count.map_or_else(|| self.unsigned(4), Ok)?;
                read = (0..count).try_for_each(|at| self.field(at.to_string(), item, &mut inner));
                Value::List(inner)
            }
            Type::Table(pair) => {
                let [count, _buckets] = [self.unsigned(2)?, self.unsigned(2)?];
                read = (0..count).try_for_each(|_| self.entry(pair, &mut inner));
                Value::Group(inner)
            }
            Type::Named(list) => {
                let list = TABLE.lists.get(list);
                let number = self.unsigned(list.map_or(4, |list| list.size))?;
                label = list.and_then(|list| list.label(number));
                Value::Integer(number.into())
            }
            Type::NamedId(list) => {
                let id: u32 = self.input.read()?;
                let low = |size: usize| u64::from(id) & ((1 << (8 * size)) - 1);
                label = TABLE.lists.get(list).and_then(|list| list.label(low(list.size)));
                Value::Id(id)
            }
            Type::Unsigned(size) => Value::Integer(self.unsigned(*size)?.into()),
            Type::I32 => Value::Integer(self.input.read::<i32>()?.into()),
            Type::I64 => Value::Integer(self.unsigned(8)?.cast_signed().into()),
            Type::F32 => Value::Single(self.input.read()?),
            Type::F64 => Value::Double(self.input.read()?),
            Type::Bool => Value::Bool(self.unsigned(4)? != 0),
            Type::Guid => Value::Guid(self.input.read()?),
            Type::Id => Value::Id(self.input.read()?),
            Type::Text => Value::Text(self.input.read()?),
            Type::Wide => Value::Text(self.wide()?),
            Type::Bytes => Value::Bytes(self.input.take(self.input.rest().len())?.to_vec()),
            Type::Packed(base) => match self.input.read::<Packed<0>>()? {
                Packed(DataId(number)) if *base == 0 => Value::Integer(number.into()),
                Packed(DataId(number)) => Value::Id(if number == 0 { 0 } else { number + base }),
            },
            Type::Unknown(word) => return Err(self.input.unknown(word, 0)),
        };
        fields.push(Field { name, bytes: start..self.offset(), value, label });
        read
    }

    /// One field, named after its key, with the bytes of both.
    fn entry(&mut self, [key, value]: &[Type; 2], fields: &mut Vec<Field>) -> Result<()> {
        self.field(String::new(), key, fields)?;
        let Some(key) = fields.pop() else { return Ok(()) };
        let name = key.label.unwrap_or(match key.value {
            Value::Integer(number) => number.to_string(),
            Value::Guid(number) | Value::Id(number) => Guid(number).to_string(),
            Value::Text(text) => text,
            _ => String::new(),
        });
        self.field(name, value, fields)?;
        if let Some(entry) = fields.last_mut() {
            entry.bytes.start = key.bytes.start;
        }
        Ok(())
    }

    fn unsigned(&mut self, size: usize) -> Result<u64> {
        let bytes = self.input.take(size)?.iter().rev();
        Ok(bytes.fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    /// Its length takes two bytes if the first has its top bit set.
    fn wide(&mut self) -> Result<String> {
        let length = match self.unsigned(1)? {
            short @ ..0x80 => short,
            high => (high & 0x7F) << 8 | self.unsigned(1)?,
        };
        let bytes = self.input.take(length as usize * 2)?;
        Ok(encoding_rs::UTF_16LE.decode_without_bom_handling(bytes).0.into_owned())
    }
}
