//! A map that forgets what has gone unused. What it holds follows from the key alone, so
//! forgetting costs time and never changes a pixel.

use std::collections::HashMap;
use std::hash::Hash;

pub(super) struct Cache<K, V> {
    /// Each value, and whether it was asked for since the last sweep.
    entries: HashMap<K, (V, bool)>,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub(super) fn new() -> Self {
        Self { entries: HashMap::new() }
    }

    pub(super) fn get(&mut self, key: K, make: impl FnOnce(&K) -> V) -> V {
        let (value, used) = self.entries.entry(key).or_insert_with_key(|key| (make(key), true));
        *used = true;
        value.clone()
    }

    /// Drops what was not asked for since the sweep before.
    pub(super) fn sweep(&mut self) {
        self.entries.retain(|_, (_, used)| std::mem::take(used));
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.values().map(|(value, _)| value)
    }
}
