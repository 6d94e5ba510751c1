use std::fs;

use acreplay_testkit::seeded;
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_datagrams_come_back_as_they_went_in(
        parts in vec((0..1u64 << 40, any::<bool>(), 0..3u16, vec(any::<u8>(), 0..60)), 0..40),
        cut in 0..40usize,
    ) {
        let mut written = datagrams(parts.len() as u64);
        let mut time = 0;
        for (datagram, (gap, from_client, port, bytes)) in written.iter_mut().zip(parts) {
            time += gap;
            datagram.time = Micros(time);
            datagram.sender = if from_client { Sender::Client } else { Sender::Server };
            datagram.server.set_port(port);
            datagram.bytes = bytes;
        }
        let (first, second) = written.split_at(cut.min(written.len()));
        let place = Place::with(&[first, second]);
        prop_assert_eq!(&all(place.open().datagrams()), &written);
        prop_assert_eq!(all(place.open().datagrams_from(cut as u64 / 2)), written.get(cut / 2..).unwrap_or(&[]));
    }
}

#[test]
fn facts_and_clock_syncs_are_kept() {
    let place = Place::new();
    let mut new = NewSession::new(Source::Scenario, UnixMicros(-5));
    new.window = Some(2..4);
    let mut writer = SessionWriter::create(&place.path, &new).unwrap();
    append(&mut writer, &datagrams(52));
    let sync = |datagram, sender, server_time| ClockSync {
        datagram,
        time: Micros(datagram * 1000),
        sender,
        server_time,
    };
    let syncs = [sync(1, Sender::Server, 280_811_858.633_979_14), sync(3, Sender::Client, -0.5)];
    syncs.iter().for_each(|sync| writer.clock_sync(sync).unwrap());
    let messages = BySender { client: 1, server: 2 };
    let mut outcome = Outcome::new(Totals { messages, ..Totals::default() });
    outcome.not_stored = 7;
    outcome.problems.push("torn".to_owned());
    writer.finish(&outcome).unwrap();

    let facts = place.open().facts().unwrap();
    assert_eq!((facts.format_version, facts.source, facts.origin), (1, new.source, new.origin));
    assert_eq!((facts.finished, facts.datagrams, facts.duration), (true, 52, Micros(51_000)));
    // 51 ms is 3.06 frames, so the last datagram applies on frame 4.
    assert_eq!(facts.frames(), 5);
    assert_eq!((facts.window, facts.outcome), (Some(2..4), Some(outcome)));
    assert_eq!(all(place.open().clock_syncs()), syncs);
}

#[test]
fn a_long_recording_is_cut_into_chunks() {
    let mut written = datagrams(40);
    written.iter_mut().for_each(|datagram| datagram.bytes = vec![datagram.index as u8; 65_535]);
    let place = Place::with(&[&written]);
    let sizes = "SELECT count(*), max(size) FROM chunks";
    let (chunks, largest): (u32, u32) =
        place.sql().query_row(sizes, [], |row| row.try_into()).unwrap();
    assert_eq!(chunks, 40 / 4);
    assert!(largest < (256 << 10) + 70_000);
    assert_eq!(all(place.open().datagrams()), written);
}

#[test]
fn what_the_format_cannot_hold_is_refused() {
    let place = Place::new();
    let mut writer = SessionWriter::create(&place.path, &new_session()).unwrap();
    let written = datagrams(3);
    append(&mut writer, &written);
    let Datagram { sender, client, server, .. } = written[0];
    for (time, length) in [(1999, 0), (u64::MAX, 0), (2000, 65_536)] {
        let refused = writer.datagram(Micros(time), sender, client, server, &vec![0; length]);
        assert!(refused.unwrap_err().to_string().contains("cannot store datagram 3"));
    }
    writer.finish(&Outcome::default()).unwrap();
    assert!(SessionWriter::create(&place.path, &new_session()).is_err());
    assert_eq!(all(place.open().datagrams()), written);
}

#[test]
fn a_closed_session_copied_alone_to_a_read_only_folder_opens() {
    let (original, copy) = (Place::new(), Place::new());
    let mut writer = SessionWriter::create_live(&original.path, &new_session()).unwrap();
    append(&mut writer, &datagrams(100));
    writer.finish(&Outcome::default()).unwrap();
    assert_eq!(original.files(), 1);
    fs::copy(&original.path, &copy.path).unwrap();

    let writable = fs::metadata(copy.folder.path()).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(copy.folder.path(), read_only).unwrap();
    let session = copy.open();
    assert_eq!(all(session.datagrams()), datagrams(100));
    assert_eq!(session.verify().unwrap().damage, [""; 0]);
    // Permissions do not bind an administrator, so also see that no side file was made.
    assert_eq!(copy.files(), 1);
    fs::set_permissions(copy.folder.path(), writable).unwrap();
}
