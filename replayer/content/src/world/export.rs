//! The built-in world as the files that a client opens.

use std::path::Path;

use super::BuiltIn;
use crate::{Damage, DatRole, RecordId, RecordKey, Source, WriteError, write_dat};

/// The skill table and the spell table, each with the number of hash tables in it. The spell
/// table's second one holds the spell sets.
const RULE_TABLES: [(RecordId, usize); 2] =
    [(RecordId(0x0E00_0004), 1), (RecordId(0x0E00_000E), 2)];
/// A hash table starts with two 16-bit numbers: of entries, and of buckets. A reader may divide by
/// the second.
const EMPTY_HASH_TABLE: [u8; 4] = [0, 0, 32, 0];

/// The world with empty rule tables. Clients load those as they start, and a replay never does.
struct WithRuleTables(BuiltIn);

impl Source for WithRuleTables {
    fn read(&self, key: RecordKey) -> Result<Option<Vec<u8>>, Damage> {
        match RULE_TABLES.into_iter().find(|(id, _)| RecordKey::portal(*id) == key) {
            Some((id, tables)) => {
                Ok(Some([&id.0.to_le_bytes()[..], &EMPTY_HASH_TABLE.repeat(tables)].concat()))
            }
            None => self.0.read(key),
        }
    }
}

impl BuiltIn {
    /// Writes one of the game's files, and returns how many records it holds. Only the portal and
    /// cell files hold any.
    #[doc(hidden)]
    pub fn export(self, path: &Path, role: DatRole) -> Result<usize, WriteError> {
        let keys = self.keys().chain(RULE_TABLES.map(|(id, _)| RecordKey::portal(id)));
        let has_records = matches!(role, DatRole::Portal | DatRole::Cell);
        write_dat(path, role, &WithRuleTables(self), keys.filter(|_| has_records))
    }
}
