//! Writing DAT files, and opening them again.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;

use acreplay_content::*;
use acreplay_testkit::seeded;
use proptest::prelude::*;
use tempfile::TempDir;

pub(crate) const PORTAL: &str = "client_portal.dat";
const CELL: &str = "client_cell_1.dat";

pub(crate) fn dat(role: DatRole, records: impl IntoIterator<Item = (u32, Vec<u8>)>) -> Vec<u8> {
    let mut writer = DatWriter::new(Cursor::new(Vec::new()), role).unwrap();
    for (id, bytes) in records {
        writer.add(RecordId(id), &bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub(crate) fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

pub(crate) fn word(file: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(file[offset..offset + 4].try_into().unwrap()) as usize
}

pub(crate) fn patched(file: &[u8], offset: usize, value: usize) -> Vec<u8> {
    [&file[..offset], &(value as u32).to_le_bytes(), &file[offset + 4..]].concat()
}

/// The depth and entry count of each node of a cell file, read without the crate's reader.
fn nodes(file: &[u8], offset: usize, depth: usize) -> Vec<(usize, usize, bool)> {
    // With 256-byte blocks, the children and the count just fill a node's first block.
    let (count, is_leaf) = (word(file, offset + 252), word(file, offset + 4) == 0);
    let children = (0..=count).filter(|_| !is_leaf).map(|child| word(file, offset + 4 + 4 * child));
    let below = children.flat_map(|child| nodes(file, child, depth + 1));
    [(depth, count, is_leaf)].into_iter().chain(below).collect()
}

#[test]
fn the_directory_is_a_balanced_b_tree_at_every_size() {
    // With the iteration record, 61 entries fill one level and 3843 fill two.
    for (records, levels) in [(0, 1), (60, 1), (61, 2), (3842, 2), (3843, 3), (9000, 3)] {
        let file = dat(DatRole::Cell, (0..records).rev().map(|id| (id * 2, vec![id as u8])));
        assert_eq!(word(&file, 0x148), file.len());
        for (depth, count, is_leaf) in nodes(&file, word(&file, 0x160), 1) {
            assert_eq!(is_leaf, depth == levels, "{records} records");
            assert!(count <= 61 && (count >= 30 || depth == 1), "{records} records");
        }
        let folder = folder(&[(CELL, &file)]);
        let dat = Dat::open(&folder.path().join(CELL), DatRole::Cell).unwrap();
        assert_eq!(dat.ids().unwrap().len(), records as usize + 1);
        for id in 0..records {
            assert_eq!(dat.read(RecordId(id * 2)), Ok(Some(vec![id as u8])));
            assert_eq!(dat.read(RecordId(id * 2 + 1)), Ok(None));
        }
    }
}

#[test]
fn the_header_has_the_values_of_retail_files() {
    let fields =
        |role| [0x140, 0x144, 0x14C, 0x150, 0x174, 0x18C].map(|at| word(&dat(role, []), at));
    assert_eq!(fields(DatRole::Portal), [0x5442, 1024, 1, 0, 110, 6657]);
    assert_eq!(fields(DatRole::Cell), [0x5442, 256, 2, 1, 22, 6657]);
}

#[test]
fn an_id_cannot_be_written_twice() {
    let mut writer = DatWriter::new(Cursor::new(Vec::new()), DatRole::Portal).unwrap();
    [5, 6, 5].into_iter().for_each(|id| writer.add(RecordId(id), &[]).unwrap());
    assert!(matches!(writer.finish(), Err(WriteError::Duplicate(RecordId(5)))));
}

#[test]
fn each_file_is_found_in_any_letter_case_and_answers_for_its_own_ids() {
    let (both, sharp) = (0x0100_FFFF, 0x0600_0001);
    let folder = folder(&[
        ("CLIENT_Portal.DAT", &dat(DatRole::Portal, [(both, vec![1])])),
        ("Client_Cell_1.dat", &dat(DatRole::Cell, [(both, vec![2])])),
        ("client_HighRes.dat", &dat(DatRole::HighRes, [(both, vec![3]), (sharp, vec![4])])),
    ]);
    let content = Content::new(Dats::open(folder.path()).unwrap());
    assert_eq!(content.bytes(RecordKey::portal(RecordId(both))), Ok(vec![1]));
    assert_eq!(content.bytes(RecordKey::cell(RecordId(both))), Ok(vec![2]));
    assert_eq!(content.bytes(RecordKey::portal(RecordId(sharp))), Ok(vec![4]));
    let short = content.get::<RenderSurface>(RecordId(sharp)).unwrap_err().to_string();
    assert!(short.starts_with("client_HighRes.dat: record 0x06000001"), "{short}");
}

#[test]
fn a_record_hashes_the_same_from_a_file_as_from_memory() {
    let record = Record::from(Palette { id: RecordId(0x0400_0001), colors: vec![Color::rgb(7)] });
    let (key, memory, folder) = (record.key(), Memory::from_iter([record]), folder(&[]));
    write_dat(&folder.path().join(PORTAL), DatRole::Portal, &memory, memory.keys()).unwrap();
    let from_file = Content::new(Dats::open(folder.path()).unwrap()).hash(key).unwrap();
    assert_eq!(Content::new(memory).hash(key), Some(from_file));
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_the_reason() {
    let good = dat(DatRole::Portal, []);
    let old = patched(&patched(&good, 0x140, 0), 0x12C, 0x5442);
    let cell = dat(DatRole::Cell, []);
    for (name, bytes, reason) in [
        (CELL, &cell[..], "has no client_portal.dat"),
        (PORTAL, &[], "at byte 0: the file ends inside its 400-byte header"),
        (PORTAL, &[b'x'; 500], "at byte 320: not a DAT file"),
        (PORTAL, &old, "from before 2005"),
        (PORTAL, &cell, "this is a client_cell_1.dat under the name of client_portal.dat"),
        (PORTAL, &dat(DatRole::HighRes, []), "this is a client_highres.dat under the name"),
        (PORTAL, &patched(&good, 0x14C, 3), "this is a language DAT"),
        (PORTAL, &patched(&good, 0x144, 4), "block size 4 is not in"),
        (PORTAL, &patched(&good, 0x160, 0), "a block cannot lie inside the header"),
        (PORTAL, &good[..2100], "cut short: it has 2100 of its 4096 bytes"),
    ] {
        let error = Dats::open(folder(&[(name, bytes)]).path()).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn any_records_come_back_as_written(
        sizes in prop::collection::btree_map(
            0..0xFFFF_0000u32, prop_oneof![0..3usize, 1019..1022usize, 0..5000usize], 0..90,
        ),
    ) {
        let bytes = |id: u32, size| (0..size).map(|at| (id as usize + at) as u8).collect::<Vec<_>>();
        let records: BTreeMap<_, _> = sizes.iter().map(|(id, size)| (*id, bytes(*id, *size))).collect();
        let folder = folder(&[(PORTAL, &dat(DatRole::Portal, records.clone()))]);
        let dats = Dats::open(folder.path()).unwrap();
        for (id, bytes) in records {
            prop_assert_eq!(dats.read(RecordKey::portal(RecordId(id))), Ok(Some(bytes)));
        }
    }
}
