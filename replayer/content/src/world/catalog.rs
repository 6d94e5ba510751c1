//! The recipe for every record, by id.

use std::collections::BTreeMap;

use crate::{Kind, Record, RecordId, RecordKey, RecordType};

/// Makes the record that has the given id.
pub(super) trait Recipe<T>: Fn(RecordId) -> T + Send + Sync + 'static {}
impl<T, F: Fn(RecordId) -> T + Send + Sync + 'static> Recipe<T> for F {}

/// Ids below this in each type are given by hand, and do not change when content is added.
const FIRST_UNNAMED: u32 = 0xF100;

#[derive(Default)]
pub(super) struct Catalog {
    recipes: BTreeMap<RecordKey, Box<dyn Recipe<Record>>>,
    unnamed: BTreeMap<Kind, u32>,
}

impl Catalog {
    /// The next free portal id for a record of type `T`, to be filled by [`Catalog::put`].
    pub(super) fn reserve<T: RecordType>(&mut self) -> RecordId {
        let count = self.unnamed.entry(T::KIND).or_default();
        let number = FIRST_UNNAMED + *count;
        *count += 1;
        (0..=u8::MAX)
            .map(|top| RecordId(u32::from(top) << 24 | number))
            .find(|&id| Kind::of(T::key(id)) == Some(T::KIND))
            .unwrap_or_default()
    }

    pub(super) fn put<T: RecordType>(&mut self, id: RecordId, recipe: impl Recipe<T>) -> RecordId {
        let earlier = self.recipes.insert(T::key(id), Box::new(move |id| recipe(id).into()));
        debug_assert!(earlier.is_none(), "two records have the id {id}");
        id
    }

    pub(super) fn add<T: RecordType>(&mut self, recipe: impl Recipe<T>) -> RecordId {
        let id = self.reserve::<T>();
        self.put(id, recipe)
    }

    pub(super) fn has(&self, key: RecordKey) -> bool {
        self.recipes.contains_key(&key)
    }

    pub(super) fn make(&self, key: RecordKey) -> Option<Record> {
        let _span = tracing::trace_span!("generate_record", id = %key.id).entered();
        self.recipes.get(&key).map(|recipe| recipe(key.id))
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = RecordKey> {
        self.recipes.keys().copied()
    }
}
