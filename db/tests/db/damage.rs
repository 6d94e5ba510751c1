use std::fs;

use acreplay_testkit::seeded;
use proptest::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::*;

fn three_chunks() -> Place {
    Place::with(&datagrams(30).chunks(10).collect::<Vec<_>>())
}

/// Checks that the one fault is named, and that exactly these datagrams still read.
#[track_caller]
fn check(place: &Place, fault: &str, readable: impl Iterator<Item = usize>) {
    let session = place.open();
    let damage = session.verify().unwrap().damage;
    assert!(matches!(&damage[..], [only] if only.contains(fault)), "{damage:?}");
    let (written, read) = (datagrams(30), session.datagrams().flatten().collect::<Vec<_>>());
    assert_eq!(read, readable.map(|index| written[index].clone()).collect::<Vec<_>>());
}

/// Puts other bytes in a chunk, with the checksum that the format's documentation gives.
fn forge(place: &Place, id: u32, size: usize, data: &[u8]) {
    let label = "SELECT stream || ' ' || first || ' ' || count FROM chunks WHERE id = ?";
    let label: String = place.sql().query_row(label, [id], |row| row.get(0)).unwrap();
    let checksum = xxh3_64_with_seed(data, xxh3_64(label.as_bytes())).cast_signed();
    let update = "UPDATE chunks SET size = ?, checksum = ?, data = ? WHERE id = ?";
    place.sql().execute(update, (size, checksum, data, id)).unwrap();
}

fn data(place: &Place, id: u32) -> Vec<u8> {
    place.sql().query_row("SELECT data FROM chunks WHERE id = ?", [id], |row| row.get(0)).unwrap()
}

#[test]
fn files_that_are_not_sessions_are_told_apart() {
    let place = Place::new();
    refusal(&place.path);
    assert!(compact(&place.path, drop).is_err());
    assert_eq!(place.files(), 0);
    assert!(refusal(place.folder.path()).ends_with("it is a folder"));
    fs::write(&place.path, "").unwrap();
    assert!(refusal(&place.path).ends_with("it is empty"));
    place.sql().execute_batch("CREATE TABLE notes(text)").unwrap();
    assert!(refusal(&place.path).ends_with("another program's SQLite file"));
    fs::write(&place.path, [0xD4; 4000]).unwrap();
    assert!(refusal(&place.path).contains("not an SQLite file"));

    let place = three_chunks();
    place.sql().execute_batch("PRAGMA user_version = 2").unwrap();
    assert!(refusal(&place.path).contains("format 2 is newer than this build reads (1)"));
}

#[test]
fn a_flipped_byte_costs_its_own_chunk_only() {
    let place = three_chunks();
    let (chunk, mut file) = (data(&place, 2), fs::read(&place.path).unwrap());
    let start = file.windows(chunk.len()).position(|bytes| bytes == chunk).unwrap();
    file[start + chunk.len() / 2] ^= 1;
    fs::write(&place.path, &file).unwrap();
    check(&place, "chunk 2 (datagrams 10 to 19) is damaged: its checksum", (0..10).chain(20..30));
    assert!(compact(&place.path, drop).is_err());
    assert_eq!(fs::read(&place.path).unwrap(), file);
}

#[test]
fn edited_rows_are_noticed() {
    for (edit, fault, lost) in [
        ("DELETE FROM chunks WHERE id = 2", "datagrams 10 to 19 are missing", 10..20),
        ("DELETE FROM chunks WHERE id = 3", "should be 30, but the chunks give 20", 20..30),
        ("UPDATE chunks SET count = 900 WHERE id = 1", "chunk 1 (datagrams 0 to 899)", 0..10),
        ("UPDATE chunks SET size = 1 << 40 WHERE id = 2", "over the limit", 10..20),
        ("UPDATE chunks SET data = 'text' WHERE id = 2", "chunk 2", 10..20),
        ("UPDATE session SET window_start = 5, window_end = 1", "its window is 5..1", 0..0),
        ("UPDATE session SET duration_us = 1", "duration in microseconds should be 1", 0..0),
    ] {
        let place = three_chunks();
        place.sql().execute_batch(edit).unwrap();
        check(&place, fault, (0..30).filter(|index| !lost.contains(index)));
    }
}

#[test]
fn a_decompression_bomb_stops_at_the_size_it_claims() {
    let place = three_chunks();
    let bomb = zstd::bulk::compress(&vec![0; 1 << 20], 1).unwrap().repeat(10_000);
    forge(&place, 1, 1000, &bomb);
    check(&place, "does not unpack to its 1000 bytes", 10..30);
}

fn with_a_run() -> Place {
    let place = Place::with(&[&datagrams(30)]);
    let mut run = place.open().add_run(modelled()).unwrap();
    (0..9).for_each(|id| run.event(&event(id, r#"{"guid":"0x1","n":4}"#)).unwrap());
    let (hook, owner) = ("Draw".to_owned(), Some("sky".to_owned()));
    let (script, first_frame) = (Some(1), Some(2));
    let span = HookSpan { hook, script, owner, first_frame, stride: 1, frames: 9, count: 1 };
    run.hook_span(&span).unwrap();
    run.checkpoint(&FrameValues { frame: 1, values: vec![("sky".to_owned(), 5)] }).unwrap();
    run.record_used(&RecordUse { file: ContentFile::Cell, id: 1, hash: Some(2) }).unwrap();
    run.finish(&RunOutcome::default()).unwrap();
    place
}

#[test]
fn a_total_that_disagrees_with_its_spans_is_noticed() {
    let place = with_a_run();
    place.sql().execute_batch("UPDATE hook_totals SET count = 10").unwrap();
    check(&place, "run 1's total of Draw should be 10, but the chunks give 9", 0..30);
}

#[test]
fn no_flipped_bit_in_the_file_gives_a_wrong_datagram() {
    let (place, written) = (with_a_run(), datagrams(30));
    let sound = fs::read(&place.path).unwrap();
    for offset in (0..sound.len()).filter(|offset| sound[*offset] != 0).step_by(5) {
        let mut file = sound.clone();
        file[offset] ^= 1 << (offset % 8);
        fs::write(&place.path, file).unwrap();
        let Ok(session) = Session::open(&place.path) else { continue };
        let read: Vec<_> = session.datagrams().flatten().collect();
        assert!(read.iter().all(|datagram| written.contains(datagram)), "byte {offset}");
        let passed = session.verify().is_ok_and(|found| found.damage.is_empty());
        assert!(read == written || !passed, "byte {offset}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn columns_of_nonsense_end_in_a_report(id in 1..=5u32, at: prop::sample::Index, byte: u8) {
        let place = with_a_run();
        let mut columns = zstd::decode_all(&data(&place, id)[..]).unwrap();
        *at.get_mut(&mut columns) = byte;
        forge(&place, id, columns.len(), &zstd::bulk::compress(&columns, 1).unwrap());
        prop_assert!(place.open().verify().is_ok());
    }
}
