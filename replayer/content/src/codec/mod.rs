//! Reading and writing from one description.
//!
//! A [`Layout`] walks a value's fields in file order. The [`Codec`] either fills each field from
//! bytes or appends it to bytes, so the two directions cannot drift apart.

mod collections;
mod macros;
mod scalars;

use std::fmt::Display;

pub(crate) use collections::{Count, MAX_ITEMS};
pub(crate) use macros::{fields, layout, open_enum};

use crate::{Damage, RecordId, RecordKey, Within};

pub(crate) trait Layout: Default {
    fn layout(&mut self, codec: &mut Codec) -> Step;
}

pub(crate) type Step<T = ()> = Result<T, Box<Fault>>;

#[derive(Debug)]
pub(crate) struct Fault {
    offset: usize,
    /// The way to the field, such as `.sky.day_groups[3].name`.
    path: String,
    cause: String,
}

impl Fault {
    fn under(mut self: Box<Self>, step: impl Display) -> Box<Self> {
        self.path = format!("{step}{}", self.path);
        self
    }

    pub(crate) fn into_damage(self, key: RecordKey) -> Damage {
        let cause = match self.path.trim_start_matches('.') {
            "" => self.cause,
            path => format!("{path}: {}", self.cause),
        };
        let file = key.file.file_name().to_owned();
        Damage { file, id: key.id, offset: self.offset as u64, within: Within::Record, cause }
    }
}

pub(crate) struct Codec<'a> {
    id: RecordId,
    /// What is left to read; `None` when writing.
    input: Option<&'a [u8]>,
    output: Vec<u8>,
    offset: usize,
    /// The other records named so far, gathered only when writing.
    references: Vec<RecordKey>,
    /// Until July 2012, a Region's sky objects had no script.
    pub(crate) is_before_2012: bool,
}

impl<'a> Codec<'a> {
    pub(crate) fn reading(id: RecordId, bytes: &'a [u8]) -> Self {
        Self { input: Some(bytes), ..Self::writing(id) }
    }

    pub(crate) fn writing(id: RecordId) -> Self {
        Self {
            id,
            input: None,
            output: Vec::new(),
            offset: 0,
            references: Vec::new(),
            is_before_2012: false,
        }
    }

    /// Walks a whole record, which must use up the input.
    pub(crate) fn whole(&mut self, record: &mut impl Layout) -> Step {
        record.layout(self)?;
        match self.input {
            Some(rest) if !rest.is_empty() => {
                Err(self.fault(format!("{} bytes are left after the last field", rest.len())))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.output
    }

    pub(crate) fn into_references(self) -> Vec<RecordKey> {
        self.references
    }

    pub(crate) fn is_reading(&self) -> bool {
        self.input.is_some()
    }

    /// The id under which this record is filed.
    pub(crate) fn id(&self) -> RecordId {
        self.id
    }

    pub(crate) fn refer(&mut self, key: RecordKey) {
        if !self.is_reading() && !key.id.is_none() {
            self.references.push(key);
        }
    }

    pub(crate) fn fault(&self, cause: impl Display) -> Box<Fault> {
        self.fault_behind(0, cause)
    }

    /// A fault in the field that took up the last `bytes` bytes.
    pub(crate) fn fault_behind(&self, bytes: usize, cause: impl Display) -> Box<Fault> {
        let offset = self.offset.saturating_sub(bytes);
        Box::new(Fault { offset, path: String::new(), cause: cause.to_string() })
    }

    /// Runs `walk`, and puts `name` in the path of any fault.
    pub(crate) fn named<T>(
        &mut self,
        name: &str,
        walk: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        walk(self).map_err(|fault| fault.under(format_args!(".{name}")))
    }

    /// A field that the value does not hold as such: writes `value`, or returns the one read.
    pub(crate) fn derived<T: Layout>(&mut self, name: &str, mut value: T) -> Step<T> {
        self.named(name, |codec| value.layout(codec))?;
        Ok(value)
    }

    /// The id that opens a record.
    pub(crate) fn own_id(&mut self, id: &mut RecordId) -> Step {
        id.0 = self.derived("id", id.0)?;
        if *id != self.id {
            return Err(self.fault_behind(4, format!("the record calls itself {id}")));
        }
        Ok(())
    }

    /// Pads to a multiple of 4, counted from the start of the record.
    pub(crate) fn align(&mut self) -> Step {
        let padding = self.offset.next_multiple_of(4) - self.offset;
        self.named("padding", |codec| codec.raw(&mut [0; 3][..padding]))
    }

    fn raw(&mut self, bytes: &mut [u8]) -> Step {
        match self.input {
            None => self.output.extend_from_slice(bytes),
            Some(input) => {
                self.require(bytes.len())?;
                let (taken, rest) = input.split_at(bytes.len());
                bytes.copy_from_slice(taken);
                self.input = Some(rest);
            }
        }
        self.offset += bytes.len();
        Ok(())
    }

    fn require(&self, bytes: usize) -> Step {
        match self.input.map(<[u8]>::len) {
            Some(left) if left < bytes => {
                Err(self.fault(format!("the record is short: {bytes} bytes needed, {left} left")))
            }
            _ => Ok(()),
        }
    }
}
