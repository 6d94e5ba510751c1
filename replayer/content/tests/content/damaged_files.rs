//! Damage to the container costs the records that it touches, and no others.

use std::io::Write;

use acreplay_content::*;
use acreplay_testkit::seeded;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::container::{PORTAL, dat, folder, patched, word};

/// Waves, which are not decoded.
const FIRST: u32 = 0x0A00_0000;
const LAST: u32 = FIRST + 69;

/// Two leaves under a root. The first record starts at byte 1024.
struct Sample {
    file: Vec<u8>,
    root: usize,
    leaf: usize,
    /// The directory entry of the first record.
    entry: usize,
}

fn sample(first: Vec<u8>) -> Sample {
    let rest = (FIRST + 1..=LAST).map(|id| (id, vec![7]));
    let file = dat(DatRole::Portal, [(FIRST, first)].into_iter().chain(rest));
    let root = word(&file, 0x160);
    let leaf = word(&file, root + 4);
    Sample { file, root, leaf, entry: leaf + 4 + 252 }
}

/// Reads the first record, and checks that the last can still be read.
fn read_first(file: &[u8]) -> Result<Option<Vec<u8>>, Damage> {
    let folder = folder(&[(PORTAL, file)]);
    let dats = Dats::open(folder.path()).unwrap();
    assert_eq!(dats.read(RecordKey::portal(RecordId(LAST))), Ok(Some(vec![7])));
    let first = dats.read(RecordKey::portal(RecordId(FIRST)));
    assert_eq!(dats.verify(9, |_, _| {}).failed, u64::from(first.is_err()));
    first
}

#[track_caller]
fn check(file: &[u8], offset: usize, cause: &str) {
    let damage = read_first(file).unwrap_err();
    let place = format!("client_portal.dat: record 0x0A000000, at byte {offset} of the file: ");
    assert!(damage.to_string().starts_with(&place) && damage.cause.contains(cause), "{damage}");
}

#[test]
fn a_damaged_chain_names_file_id_and_offset() {
    let Sample { file, entry, .. } = sample(vec![1; 3000]);
    check(&patched(&file, 2048, 1024), 2048, "cyclic");
    check(&patched(&file, 1024, 1024), 1024, "cyclic");
    check(&patched(&file, 3072, 2048), 3072, "cyclic");
    check(&patched(&file, 2048, 0), 2048, "ends after 2040 of 3000 bytes");
    check(&patched(&file, 1024, 0x8000_0800), 1024, "free list");
    check(&patched(&file, 1024, 9_000_000), 9_000_000, "past the end of the file");
    check(&patched(&file, entry + 12, 0xFFFF_FFFF), 1024, "over the limit");
}

#[test]
fn a_damaged_directory_names_file_id_and_offset() {
    let Sample { file, root, leaf, entry } = sample(vec![1]);
    let other_leaf = word(&file, root + 8);
    check(&patched(&file, root + 4, root), root, "cyclic");
    check(&patched(&file, root + 4, other_leaf), other_leaf, "in the wrong branch");
    check(&patched(&file, leaf + 252, 1_000_000), leaf, "claims 1000000 entries");
    check(&patched(&file, entry + 4, LAST as usize), leaf, "lists 0x0A000045 before 0x0A000001");
}

#[test]
fn fill_and_stale_offsets_in_unused_slots_are_ignored() {
    let Sample { file, root, leaf, .. } = sample(vec![1]);
    assert_eq!(read_first(&patched(&file, leaf + 4, 0xCDCD_CDCD)), Ok(Some(vec![1])));
    assert_eq!(read_first(&patched(&file, leaf + 8, root)), Ok(Some(vec![1])));
    assert_eq!(read_first(&patched(&file, root + 12, root)), Ok(Some(vec![1])));
}

#[test]
fn a_compressed_record_must_have_the_size_that_it_states() {
    let compressed = |stated: u32, cut: usize| {
        let mut encoder = ZlibEncoder::new(stated.to_le_bytes().to_vec(), Compression::fast());
        encoder.write_all(&[9; 5000]).unwrap();
        let stored = encoder.finish().unwrap();
        let Sample { file, entry, .. } = sample(stored[..stored.len() - cut].to_vec());
        patched(&file, entry, 0x0002_0001)
    };
    assert_eq!(read_first(&compressed(5000, 0)), Ok(Some(vec![9; 5000])));
    check(&compressed(4999, 0), 1024, "does not decompress to the 4999 bytes");
    check(&compressed(5001, 0), 1024, "does not decompress to the 5001 bytes");
    check(&compressed(u32::MAX, 0), 1024, "over the limit");
    check(&compressed(5000, 12), 1024, "decompress");
}

#[test]
fn any_damage_to_the_header_or_directory_ends_in_a_report() {
    let Sample { file, root, leaf, .. } = sample(vec![1; 3000]);
    let places: Vec<_> = [0x140..0x164, root..root + 280, leaf..leaf + 330]
        .into_iter()
        .flatten()
        .step_by(2)
        .collect();
    let value = prop_oneof![0..70usize, Just(root), Just(leaf), Just(1024), 0..0xFFFF_FFFFusize];
    let edits = prop::collection::vec((any::<Index>(), value), 1..9);
    proptest!(seeded(300), |(edits in edits)| {
        let edit = |file: Vec<u8>, (at, value): (Index, _)| patched(&file, *at.get(&places), value);
        let folder = folder(&[(PORTAL, &edits.into_iter().fold(file.clone(), edit))]);
        if let Ok(dats) = Dats::open(folder.path()) {
            let report = dats.verify(1, |_, _| {});
            prop_assert_eq!(report.failed == 0, report.failures.is_empty());
            prop_assert!(report.decoded + report.skipped <= report.files[0].records);
        }
    });
}
