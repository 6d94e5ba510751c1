//! Numbered byte columns, and the few ways a value is put in one.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::MAX_TEXT;

/// The most columns in one chunk.
const MAX_COLUMNS: usize = 1 << 16;

/// The error says why the bytes make no sense.
pub(crate) type Decoded<T> = Result<T, String>;

fn put_number(to: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        to.push(number as u8 | 0x80);
        number >>= 7;
    }
    to.push(number as u8);
}

fn take_number(from: &mut &[u8]) -> Option<u64> {
    let (number, rest) = postcard::take_from_bytes(from).ok()?;
    *from = rest;
    Some(number)
}

#[derive(Default)]
struct Written {
    bytes: Vec<u8>,
    previous: u64,
    names: HashMap<Box<str>, u64>,
}

#[derive(Default)]
pub(crate) struct ColumnWriter {
    columns: Vec<Written>,
    /// The emptied buffers of earlier chunks, the first column's last. They need not grow again.
    spare: Vec<Vec<u8>>,
}

impl ColumnWriter {
    fn column(&mut self, column: usize) -> &mut Written {
        if column >= self.columns.len() {
            self.columns.resize_with(column + 1, || Written {
                bytes: self.spare.pop().unwrap_or_default(),
                ..Written::default()
            });
        }
        &mut self.columns[column]
    }

    pub(crate) fn clear(&mut self) {
        for Written { mut bytes, .. } in self.columns.drain(..).rev() {
            bytes.clear();
            self.spare.push(bytes);
        }
    }

    /// Whether the chunk has reached `size` bytes, or is near the limit on columns.
    pub(crate) fn is_full(&self, size: usize) -> bool {
        self.columns.len() > MAX_COLUMNS / 64
            || self.columns.iter().map(|column| column.bytes.len()).sum::<usize>() >= size
    }

    pub(crate) fn bytes(&mut self, column: usize, bytes: &[u8]) {
        self.column(column).bytes.extend_from_slice(bytes);
    }

    pub(crate) fn number(&mut self, column: usize, number: u64) {
        put_number(&mut self.column(column).bytes, number);
    }

    pub(crate) fn signed(&mut self, column: usize, number: i64) {
        self.number(column, ((number << 1) ^ (number >> 63)).cast_unsigned());
    }

    /// Stores the change from the column's previous delta value.
    pub(crate) fn delta(&mut self, column: usize, number: u64) {
        let previous = std::mem::replace(&mut self.column(column).previous, number);
        self.signed(column, number.wrapping_sub(previous).cast_signed());
    }

    /// Stores whether there is a value, and returns it.
    pub(crate) fn presence<T>(&mut self, column: usize, value: Option<T>) -> Option<T> {
        self.number(column, value.is_some().into());
        value
    }

    /// Stores text in full the first time, and by number after that. Returns that number, from 0.
    pub(crate) fn name(&mut self, column: usize, text: &str) -> usize {
        let Written { bytes, names, .. } = self.column(column);
        if let Some(known) = names.get(text) {
            put_number(bytes, known + 1);
            return *known as usize;
        }
        put_number(bytes, 0);
        put_number(bytes, text.len() as u64);
        bytes.extend_from_slice(text.as_bytes());
        names.insert(text.into(), names.len() as u64);
        names.len() - 1
    }

    /// Each column behind its length.
    pub(crate) fn parts(&self) -> Vec<Vec<u8>> {
        self.columns.iter().map(|column| part(&column.bytes)).collect()
    }
}

fn part(column: &[u8]) -> Vec<u8> {
    let mut part = Vec::with_capacity(column.len() + 4);
    put_number(&mut part, column.len() as u64);
    part.extend_from_slice(column);
    part
}

struct Unread {
    range: Range<usize>,
    previous: u64,
    names: Vec<Arc<str>>,
}

pub(crate) struct ColumnReader {
    bytes: Vec<u8>,
    columns: Vec<Unread>,
}

impl ColumnReader {
    pub(crate) fn new(bytes: Vec<u8>) -> Decoded<Self> {
        let mut columns = Vec::new();
        let mut rest = bytes.as_slice();
        while !rest.is_empty() {
            if columns.len() == MAX_COLUMNS {
                return Err(format!("it has more than {MAX_COLUMNS} columns"));
            }
            let length = take_number(&mut rest).filter(|length| *length <= rest.len() as u64);
            let length = length.ok_or_else(|| too_short(columns.len()))? as usize;
            let start = bytes.len() - rest.len();
            columns.push(Unread { range: start..start + length, previous: 0, names: Vec::new() });
            rest = &rest[length..];
        }
        Ok(Self { bytes, columns })
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.columns.iter().all(|column| column.range.is_empty())
    }

    pub(crate) fn bytes(&mut self, column: usize, length: u64) -> Decoded<&[u8]> {
        let unread = self.columns.get_mut(column).filter(|it| length <= it.range.len() as u64);
        let range = &mut unread.ok_or_else(|| too_short(column))?.range;
        let start = range.start;
        range.start += length as usize;
        Ok(&self.bytes[start..range.start])
    }

    pub(crate) fn array<const N: usize>(&mut self, column: usize) -> Decoded<[u8; N]> {
        self.bytes(column, N as u64)?.try_into().map_err(|_| too_short(column))
    }

    pub(crate) fn number(&mut self, column: usize) -> Decoded<u64> {
        let range = &mut self.columns.get_mut(column).ok_or_else(|| too_short(column))?.range;
        let mut rest = &self.bytes[range.clone()];
        let number = take_number(&mut rest).ok_or_else(|| too_short(column))?;
        range.start = range.end - rest.len();
        Ok(number)
    }

    pub(crate) fn signed(&mut self, column: usize) -> Decoded<i64> {
        let number = self.number(column)?;
        Ok((number >> 1).cast_signed() ^ -(number & 1).cast_signed())
    }

    pub(crate) fn delta(&mut self, column: usize) -> Decoded<u64> {
        let change = self.signed(column)?;
        let previous = &mut self.columns[column].previous;
        *previous = previous.wrapping_add_signed(change);
        Ok(*previous)
    }

    pub(crate) fn flag(&mut self, column: usize) -> Decoded<bool> {
        match self.number(column)? {
            number @ 2.. => Err(format!("column {column} has {number} where 0 or 1 belongs")),
            number => Ok(number == 1),
        }
    }

    pub(crate) fn optional<T>(
        &mut self,
        column: usize,
        read: impl FnOnce(&mut Self, usize) -> Decoded<T>,
    ) -> Decoded<Option<T>> {
        self.flag(column)?.then(|| read(self, column)).transpose()
    }

    /// How many different texts a column has given so far.
    pub(crate) fn names(&self, column: usize) -> usize {
        self.columns.get(column).map_or(0, |column| column.names.len())
    }

    /// The text, and its number from 0.
    pub(crate) fn name(&mut self, column: usize) -> Decoded<(usize, Arc<str>)> {
        let number = match self.number(column)?.checked_sub(1) {
            Some(known) => usize::try_from(known).unwrap_or(usize::MAX),
            None => {
                let length = self.number(column)?;
                if length > 2 * MAX_TEXT as u64 {
                    return Err(format!("column {column} has a text of {length} bytes"));
                }
                let text = str::from_utf8(self.bytes(column, length)?);
                let text = text.map_err(|error| format!("column {column}: {error}"))?.into();
                self.columns[column].names.push(text);
                self.columns[column].names.len() - 1
            }
        };
        let text = self.columns[column].names.get(number);
        let text = text.ok_or_else(|| format!("column {column} refers to a text it lacks"))?;
        Ok((number, Arc::clone(text)))
    }

    pub(crate) fn text(&mut self, column: usize) -> Decoded<String> {
        Ok(self.name(column)?.1.to_string())
    }
}

fn too_short(column: usize) -> String {
    format!("column {column} ends early")
}
