//! The renderer's door to the content. It keeps a hash of the records that a picture is made of.

use std::collections::BTreeSet;
use std::sync::Arc;

use acreplay_content::{Content, RecordId, RecordType};
use xxhash_rust::xxh3::xxh3_64;

/// Reads the records of one mesh, texture or landblock.
pub(super) struct Reader<'a> {
    content: &'a Content,
    /// Of every record asked for, missing ones too.
    pub(super) hash: u64,
}

impl<'a> Reader<'a> {
    pub(super) fn new(content: &'a Content) -> Self {
        Self { content, hash: 0 }
    }

    /// A reader whose records do not count towards this one's hash.
    pub(super) fn aside(&self) -> Self {
        Self::new(self.content)
    }

    /// The error is the id.
    pub(super) fn get<T: RecordType>(&mut self, id: RecordId) -> Result<Arc<T>, RecordId> {
        let record = self.content.get(id).or(Err(id));
        self.include(self.content.hash(T::key(id)).unwrap_or(id.0.into()));
        record
    }

    pub(super) fn include(&mut self, hash: u64) {
        self.hash = combined(self.hash, hash);
    }
}

pub(super) struct Sources {
    pub(super) content: Content,
    /// The reader's hash of each thing used since the picture began.
    pub(super) used: BTreeSet<u64>,
}

impl Sources {
    pub(super) fn hash(&self) -> u64 {
        self.used.iter().copied().fold(0, combined)
    }
}

fn combined(first: u64, second: u64) -> u64 {
    xxh3_64([first, second].map(u64::to_le_bytes).as_flattened())
}
