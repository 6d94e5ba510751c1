//! A map that forgets what has gone unused. What it holds follows from the key alone, so
//! forgetting costs time and never changes a pixel.

use std::collections::HashMap;
use std::hash::Hash;

use super::sources::{Reader, Sources};

pub(super) struct Cache<K, V> {
    entries: HashMap<K, Entry<V>>,
}

struct Entry<V> {
    value: V,
    /// Of the records that it was made from.
    hash: u64,
    used_since_sweep: bool,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub(super) fn new() -> Self {
        Self { entries: HashMap::new() }
    }

    pub(super) fn get(
        &mut self,
        key: K,
        sources: &mut Sources,
        make: impl FnOnce(&K, &mut Reader) -> V,
    ) -> V {
        let entry = self.entries.entry(key).or_insert_with_key(|key| {
            let mut reader = Reader::new(&sources.content);
            Entry { value: make(key, &mut reader), hash: reader.hash, used_since_sweep: true }
        });
        entry.used_since_sweep = true;
        sources.used.insert(entry.hash);
        entry.value.clone()
    }

    /// Drops what was not asked for since the sweep before.
    pub(super) fn sweep(&mut self) {
        self.entries.retain(|_, entry| std::mem::take(&mut entry.used_since_sweep));
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.values().map(|entry| &entry.value)
    }
}
