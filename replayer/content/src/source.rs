//! Where the bytes of records come from.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Damage, Record, RecordKey};

/// A store of records: DAT files, the built-in world, or the records packed in a session.
pub trait Source: Send + Sync {
    /// The plain (not compressed) bytes of a record, or `None` if the source lacks it.
    fn read(&self, key: RecordKey) -> Result<Option<Vec<u8>>, Damage>;

    /// What a message should call the file that holds `key`.
    fn file_name(&self, key: RecordKey) -> String {
        key.file.file_name().to_owned()
    }
}

impl<S: Source + ?Sized> Source for Arc<S> {
    fn read(&self, key: RecordKey) -> Result<Option<Vec<u8>>, Damage> {
        (**self).read(key)
    }

    fn file_name(&self, key: RecordKey) -> String {
        (**self).file_name(key)
    }
}

/// Records held as values and encoded when they are read.
#[derive(Clone, Debug, Default)]
pub struct Memory(BTreeMap<RecordKey, Record>);

impl Memory {
    /// Adds a record, in place of any with the same key.
    pub fn insert(&mut self, record: impl Into<Record>) {
        let record = record.into();
        self.0.insert(record.key(), record);
    }

    pub fn keys(&self) -> impl Iterator<Item = RecordKey> + '_ {
        self.0.keys().copied()
    }
}

impl FromIterator<Record> for Memory {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        Self(records.into_iter().map(|record| (record.key(), record)).collect())
    }
}

impl Source for Memory {
    fn read(&self, key: RecordKey) -> Result<Option<Vec<u8>>, Damage> {
        self.0.get(&key).map(Record::encode).transpose()
    }
}

/// Answers from `top`, and from `base` where `top` has no record.
#[derive(Clone, Debug)]
pub struct Overlay<Top, Base> {
    pub top: Top,
    pub base: Base,
}

impl<Top: Source, Base: Source> Source for Overlay<Top, Base> {
    fn read(&self, key: RecordKey) -> Result<Option<Vec<u8>>, Damage> {
        match self.top.read(key)? {
            None => self.base.read(key),
            found => Ok(found),
        }
    }

    fn file_name(&self, key: RecordKey) -> String {
        match self.top.read(key) {
            Ok(None) => self.base.file_name(key),
            _ => self.top.file_name(key),
        }
    }
}
