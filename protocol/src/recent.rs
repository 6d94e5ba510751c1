//! A bounded memory of what has been seen.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Recognises at least the last [`Recent::REACH`] byte strings added, and at most twice as many.
#[derive(Clone, Debug, Default)]
pub struct Recent {
    newer: Fingerprints,
    older: Fingerprints,
}

type Fingerprints = HashSet<u64, BuildHasherDefault<AlreadyHashed>>;

impl Recent {
    pub(crate) const REACH: usize = 4096;

    pub fn contains(&self, bytes: &[u8]) -> bool {
        let fingerprint = xxh3_64_with_seed(bytes, 0);
        self.newer.contains(&fingerprint) || self.older.contains(&fingerprint)
    }

    /// Returns whether `bytes` are new.
    pub fn insert(&mut self, bytes: &[u8]) -> bool {
        self.insert_numbered(0, bytes)
    }

    pub(crate) fn insert_numbered(&mut self, number: u32, bytes: &[u8]) -> bool {
        if self.newer.len() == Self::REACH {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        let fingerprint = xxh3_64_with_seed(bytes, number.into());
        self.newer.insert(fingerprint) && !self.older.contains(&fingerprint)
    }
}

#[derive(Default)]
struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.first_chunk().map_or(0, |word| u64::from_ne_bytes(*word));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
