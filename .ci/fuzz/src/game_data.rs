//! DAT files, and the records in them.

use std::collections::BTreeMap;

use acreplay_content::world::BuiltIn;
use acreplay_content::{DatRole, Dats, Kind, RecordId, RecordKey, Source, write_dat};

use crate::Folder;

const LARGEST_SEED: usize = 20_000;

pub fn dat(input: &[u8]) -> bool {
    let folder = Folder::new();
    folder.file(DatRole::Portal.file_name(), input);
    let Ok(dats) = Dats::open(&folder.path("")) else { return false };
    // A lookup walks the directory in another way than a listing does.
    for id in [RecordId::REGION, RecordId::ITERATION, RecordId(0x3300_F000)] {
        let _ = dats.read(RecordKey::portal(id));
    }
    dats.verify(1, |_, _| ()).failed == 0
}

pub(crate) fn dats() -> Vec<Vec<u8>> {
    let (folder, world) = (Folder::new(), BuiltIn::with_land());
    // Enough small records for a directory of two levels.
    let small = |key: &RecordKey| world.read(*key).unwrap().unwrap().len() < 200;
    let keys = world.keys().filter(small).take(70);
    write_dat(&folder.path("seed"), DatRole::Portal, &world, keys).unwrap();
    vec![std::fs::read(folder.path("seed")).unwrap()]
}

/// The first byte picks the type. What decodes can be encoded, and then decodes the same.
pub fn record(input: &[u8]) -> bool {
    let Some((&number, bytes)) = input.split_first() else { return false };
    let kind = Kind::ALL[usize::from(number) % Kind::ALL.len()];
    let key =
        RecordKey::portal(RecordId(bytes.first_chunk().map_or(0, |id| u32::from_le_bytes(*id))));
    let Ok(record) = kind.decode(key, bytes) else { return false };
    std::hint::black_box(record.references());
    let encoded = record.encode().unwrap();
    assert_eq!(kind.decode(key, &encoded).unwrap().encode().unwrap(), encoded);
    true
}

/// The largest of each type, within reason.
pub(crate) fn records() -> Vec<Vec<u8>> {
    let (world, mut largest) = (BuiltIn::with_land(), BTreeMap::<u8, Vec<u8>>::new());
    for key in world.keys() {
        let number = Kind::ALL.iter().position(|kind| Some(*kind) == Kind::of(key)).unwrap() as u8;
        let seed = [vec![number], world.read(key).unwrap().unwrap()].concat();
        if (largest.get(&number).map_or(0, Vec::len)..LARGEST_SEED).contains(&seed.len()) {
            largest.insert(number, seed);
        }
    }
    largest.into_values().collect()
}
