//! One node of the directory.

use super::{put_word, word};
use crate::RecordId;

pub(super) const NODE_SIZE: usize = 1716;
pub(super) const MAX_CHILDREN: usize = 62;

const COUNT_AT: usize = 4 * MAX_CHILDREN;
const ENTRIES_AT: usize = COUNT_AT + 4;
const ENTRY_SIZE: usize = 24;
/// What DatReaderWriter leaves in the child slots of a leaf, where retail has 0.
const FILL: u32 = 0xCDCD_CDCD;
const ENTRY_VERSION: u32 = 2;

/// Where a record is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) id: RecordId,
    pub(super) offset: u32,
    pub(super) size: u32,
    pub(super) compressed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Node {
    /// Ascending by id.
    pub(super) entries: Vec<Entry>,
    /// None in a leaf. Otherwise child i holds the ids below entry i, and one more holds the rest.
    pub(super) children: Vec<u32>,
}

impl Node {
    /// `bytes` are [`NODE_SIZE`] long.
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let count = word(bytes, COUNT_AT) as usize;
        if count >= MAX_CHILDREN {
            return Err(format!("a directory node claims {count} entries, where 61 fit"));
        }
        let entry = |bytes: &[u8]| Entry {
            compressed: word(bytes, 0) & 1 != 0,
            id: RecordId(word(bytes, 4)),
            offset: word(bytes, 8),
            size: word(bytes, 12),
        };
        let entries: Vec<_> =
            bytes[ENTRIES_AT..].chunks(ENTRY_SIZE).take(count).map(entry).collect();
        if let Some([a, b]) = entries.array_windows().find(|[a, b]| a.id >= b.id) {
            return Err(format!("a directory node lists {} before {}", a.id, b.id));
        }
        let children = if matches!(word(bytes, 0), 0 | FILL) { 0 } else { count + 1 };
        Ok(Self { entries, children: (0..children).map(|child| word(bytes, 4 * child)).collect() })
    }

    pub(super) fn to_bytes(&self) -> [u8; NODE_SIZE] {
        let mut bytes = [0; NODE_SIZE];
        for (index, child) in self.children.iter().enumerate() {
            put_word(&mut bytes, 4 * index, *child);
        }
        put_word(&mut bytes, COUNT_AT, self.entries.len() as u32);
        for (slot, entry) in bytes[ENTRIES_AT..].chunks_mut(ENTRY_SIZE).zip(&self.entries) {
            put_word(slot, 0, ENTRY_VERSION << 16 | u32::from(entry.compressed));
            put_word(slot, 4, entry.id.0);
            put_word(slot, 8, entry.offset);
            put_word(slot, 12, entry.size);
            // The time stays 0, so that equal records make equal files. The iteration is 1.
            put_word(slot, 20, 1);
        }
        bytes
    }
}
