//! Embedding in a session the records that it uses, and reading them back.

use std::collections::BTreeSet;

use acreplay_content::{Damage, Kind, RecordKey, Source, Unresolved};
use acreplay_db::Session;
use serde::Serialize;

use crate::stored::stored_file;
use crate::{Replayer, Result};

pub(crate) struct PackedSource(pub(crate) Session);

impl Source for PackedSource {
    fn read(&self, key: RecordKey) -> std::result::Result<Option<Vec<u8>>, Damage> {
        let read = self.0.packed_record(stored_file(key.file), key.id.0);
        read.map_err(|error| Damage::new(self.file_name(key), key.id, error.kind))
    }

    fn file_name(&self, _: RecordKey) -> String {
        self.0.path().display().to_string()
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Packed {
    pub records: u64,
    /// Before compression.
    pub bytes: u64,
    /// Used or referred to, and not in the content.
    pub missing: u64,
    /// Left out, so that they are unresolved as they were before.
    pub unreadable: Vec<Damage>,
}

impl Replayer {
    /// Embeds the records that a replay asks for and all that they refer to, sounds aside.
    pub fn pack(&self, mut progress: impl FnMut(u64)) -> Result<Packed> {
        let _span = tracing::info_span!("pack").entered();
        let mut replay = self.start();
        while replay.step()?.is_some() {
            if replay.simulation().frames().is_multiple_of(1024) {
                progress(replay.simulation().frames());
            }
        }
        let mut pending: Vec<RecordKey> =
            replay.simulation().records().map(|(key, _)| key).collect();
        let mut seen: BTreeSet<RecordKey> = pending.iter().copied().collect();
        let mut packed = Packed::default();
        // One record at a time, since the textures of a session can be larger than memory allows.
        let records = std::iter::from_fn(|| {
            while let Some(key) = pending.pop() {
                let Some(kind) = Kind::of(key) else { continue };
                match self.content().bytes(key) {
                    Ok(bytes) => {
                        let referred = self.references(kind, key, &bytes);
                        pending.extend(referred.into_iter().filter(|key| seen.insert(*key)));
                        packed.records += 1;
                        packed.bytes += bytes.len() as u64;
                        return Some((stored_file(key.file), key.id.0, bytes));
                    }
                    Err(Unresolved::Damaged(damage)) => packed.unreadable.push(damage),
                    Err(_) => packed.missing += 1,
                }
            }
            None
        });
        self.session().pack(records)?;
        Ok(packed)
    }

    fn references(&self, kind: Kind, key: RecordKey, bytes: &[u8]) -> Vec<RecordKey> {
        let mut keys =
            kind.decode(key, bytes).map(|record| record.references()).unwrap_or_default();
        // The cell count is wrong in some retail blocks.
        if kind == Kind::LandBlockInfo {
            keys.extend(self.content().cells_of(key.id).into_iter().map(RecordKey::cell));
        }
        keys
    }
}
