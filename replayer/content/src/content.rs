//! Decoded records, loaded when first asked for.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Damage, EnvCell, Kind, Memory, Record, RecordId, RecordKey, RecordType, Source, Unresolved,
};

/// A run of this many absent ids ends the cells of a block.
const LONGEST_CELL_GAP: u16 = 64;

/// The game data of a replay. Clones share one source and one cache.
///
/// Decoded records stay in memory, except textures: the oldest of those are dropped beyond
/// [`Content::TEXTURE_BUDGET`].
#[derive(Clone, derive_more::Debug)]
#[debug("Content {{ .. }}")]
pub struct Content {
    source: Arc<dyn Source>,
    cache: Arc<Mutex<Cache>>,
}

type Loaded = Result<Arc<dyn Any + Send + Sync>, Unresolved>;

#[derive(Default)]
struct Cache {
    records: BTreeMap<RecordKey, Loaded>,
    hashes: BTreeMap<RecordKey, Result<u64, Unresolved>>,
    /// Cached textures with their sizes, oldest first.
    textures: VecDeque<(RecordKey, usize)>,
    texture_bytes: usize,
}

impl Content {
    /// The most bytes of RenderSurfaces that the cache holds.
    pub const TEXTURE_BUDGET: usize = 64 << 20;

    pub fn new(source: impl Source + 'static) -> Self {
        Self { source: Arc::new(source), cache: Arc::default() }
    }

    pub fn from_records(records: impl IntoIterator<Item = Record>) -> Self {
        Self::new(Memory::from_iter(records))
    }

    /// The record of type `T` with this id. An id that is none, or of another type, is missing.
    pub fn get<T: RecordType>(&self, id: RecordId) -> Result<Arc<T>, Unresolved> {
        let key = T::key(id);
        if Kind::of(key) != Some(T::KIND) {
            return Err(Unresolved::Missing(key));
        }
        let cached = self.cache().records.get(&key).cloned();
        let loaded = cached.unwrap_or_else(|| self.load::<T>(key))?;
        loaded.downcast().map_err(|_| Unresolved::Missing(key))
    }

    /// A record of whichever type its key says, decoded afresh. Undescribed types are missing.
    pub fn record(&self, key: RecordKey) -> Result<Record, Unresolved> {
        let kind = Kind::of(key).ok_or(Unresolved::Missing(key))?;
        let bytes = self.bytes(key)?;
        Ok(kind.decode(key, &bytes).map_err(|damage| self.locate(key, damage))?)
    }

    /// The plain bytes of a record of any type, read afresh.
    pub fn bytes(&self, key: RecordKey) -> Result<Vec<u8>, Unresolved> {
        let read = self.source.read(key).map_err(Unresolved::from);
        let bytes = read.and_then(|bytes| bytes.ok_or(Unresolved::Missing(key)));
        self.cache().hashes.insert(key, bytes.as_deref().map(xxh3_64).map_err(Unresolved::clone));
        bytes
    }

    /// XXH3 of the record's plain bytes, the same from every source. `None` without bytes.
    pub fn hash(&self, key: RecordKey) -> Option<u64> {
        self.hashed(key).ok()
    }

    /// The EnvCells in the block of `id`, ascending. They are found by id, because the count in
    /// some retail LandBlockInfos is wrong.
    pub fn cells_of(&self, id: RecordId) -> Vec<RecordId> {
        let mut cells = Vec::new();
        let mut expected = *EnvCell::NUMBERS.start();
        for number in EnvCell::NUMBERS {
            if number - expected >= LONGEST_CELL_GAP {
                break;
            }
            let cell = id.with_cell(number);
            match self.hashed(RecordKey::cell(cell)) {
                Ok(_) => expected = number + 1,
                Err(Unresolved::Missing(_)) => continue,
                // Listed, so that it is reported. A damaged directory answers so for every id.
                Err(Unresolved::Damaged(_)) => {}
            }
            cells.push(cell);
        }
        cells
    }

    fn hashed(&self, key: RecordKey) -> Result<u64, Unresolved> {
        let cached = self.cache().hashes.get(&key).cloned();
        cached.unwrap_or_else(|| self.bytes(key).map(|bytes| xxh3_64(&bytes)))
    }

    fn load<T: RecordType>(&self, key: RecordKey) -> Loaded {
        let _span = tracing::trace_span!("load_record", id = %key.id).entered();
        let mut size = 0;
        let loaded: Loaded = self.bytes(key).and_then(|bytes| {
            size = bytes.len();
            let record = T::decode(key.id, &bytes).map_err(|damage| self.locate(key, damage))?;
            Ok(Arc::new(record) as Arc<dyn Any + Send + Sync>)
        });
        let mut cache = self.cache();
        let is_new = cache.records.insert(key, loaded.clone()).is_none();
        if is_new && T::KIND == Kind::RenderSurface {
            cache.add_texture(key, size);
        }
        loaded
    }

    fn locate(&self, key: RecordKey, damage: Damage) -> Damage {
        Damage { file: self.source.file_name(key), ..damage }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cache {
    fn add_texture(&mut self, key: RecordKey, size: usize) {
        self.textures.push_back((key, size));
        self.texture_bytes += size;
        while self.texture_bytes > Content::TEXTURE_BUDGET
            && let Some((oldest, size)) = self.textures.pop_front()
        {
            self.records.remove(&oldest);
            self.texture_bytes -= size;
        }
    }
}
