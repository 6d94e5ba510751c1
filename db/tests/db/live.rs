use std::fs;

use super::*;

fn recording(place: &Place, written: &[Datagram]) -> SessionWriter {
    let mut writer = SessionWriter::create_live(&place.path, &new_session()).unwrap();
    written.chunks(5).for_each(|batch| append(&mut writer, batch));
    writer
}

#[test]
fn a_reader_follows_a_recording_through_to_its_end() {
    let (place, written) = (Place::new(), datagrams(30));
    let mut writer = recording(&place, &written[..10]);
    let session = place.open();
    let mut followed = session.datagrams();
    assert_eq!(all(&mut followed), written[..10]);
    append(&mut writer, &written[10..20]);
    assert_eq!(all(&mut followed), written[10..20]);
    assert!(!session.facts().unwrap().finished);

    append(&mut writer, &written[20..]);
    writer.finish(&Outcome::default()).unwrap();
    assert_eq!(all(&mut followed), written[20..]);
    assert!(session.facts().unwrap().finished);

    session.add_run(modelled()).unwrap().finish(&RunOutcome::default()).unwrap();
    assert_eq!(session.runs().unwrap().len(), 1);

    // The file alone is whole while it is still followed, and alone once it no longer is.
    let copy = Place::new();
    fs::copy(&place.path, &copy.path).unwrap();
    assert_eq!(all(copy.open().datagrams()), written);
    assert_eq!(copy.open().runs().unwrap().len(), 1);
    drop((followed, session));
    assert_eq!((place.files(), copy.files()), (1, 1));
}

#[test]
fn a_crash_keeps_what_was_flushed_and_compact_finishes_it() {
    let (place, crashed, written) = (Place::new(), Place::new(), datagrams(200));
    let mut writer = recording(&place, &written);
    writer.set_origin(UnixMicros(42)).unwrap();
    let Datagram { time, sender, client, server, .. } = written[199];
    writer.datagram(time, sender, client, server, b"never flushed").unwrap();
    // What a killed process leaves is the file and its log as they are now.
    fs::copy(&place.path, &crashed.path).unwrap();
    fs::copy(place.path.with_extension("acr-wal"), crashed.path.with_extension("acr-wal")).unwrap();

    let facts = crashed.open().facts().unwrap();
    assert_eq!((facts.finished, facts.origin, facts.outcome), (false, UnixMicros(42), None));
    assert_eq!(crashed.open().verify().unwrap().damage, [""; 0]);
    let size = crashed.open().size().unwrap();

    compact(&crashed.path, drop).unwrap();
    assert_eq!(crashed.files(), 1);
    let facts = crashed.open().facts().unwrap();
    assert_eq!((facts.finished, facts.outcome), (true, None));
    assert_eq!(all(crashed.open().datagrams()), written);
    assert!(fs::metadata(&crashed.path).unwrap().len() < size);
}

#[test]
fn a_second_writer_is_kept_out_of_a_recording() {
    let (place, written) = (Place::new(), datagrams(10));
    let mut writer = recording(&place, &[]);
    assert!(matches!(compact(&place.path, drop).unwrap_err().kind, ErrorKind::Busy));
    let added = place.open().add_run(modelled()).map(drop);
    assert!(matches!(added.unwrap_err().kind, ErrorKind::Unfinished));
    append(&mut writer, &written);
    writer.finish(&Outcome::default()).unwrap();
    assert_eq!(all(place.open().datagrams()), written);
}
