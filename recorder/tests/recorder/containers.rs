//! One play in every container and link type, whole and torn.

use std::io::Write;

use acreplay_recorder::ImportError;
use acreplay_testkit::frames::wrapped;
use flate2::write::GzEncoder;
use proptest::prelude::*;

use crate::capture::*;

/// With an interface that is never used, nanoseconds, and a time offset of 100 s.
fn pcapng(link_type: u32, frames: &Frames, big_endian: bool) -> Vec<u8> {
    let words = |list: &[u32]| words(list, big_endian);
    let halves = |a: u32, b: u32| if big_endian { a << 16 | b } else { b << 16 | a };
    let block = |kind: u32, mut body: Vec<u8>| {
        body.resize(body.len().next_multiple_of(4), 0);
        let length = body.len() as u32 + 12;
        [words(&[kind, length]), body, words(&[length])].concat()
    };
    let mut file = block(0x0A0D_0D0A, words(&[0x1A2B_3C4D, halves(1, 0), u32::MAX, u32::MAX]));
    file.extend(block(1, words(&[halves(253, 0), 0])));
    let offset = if big_endian { [0, 100] } else { [100, 0] };
    let interface = [
        words(&[halves(link_type, 0), 0, halves(9, 1)]),
        vec![9, 0, 0, 0],
        words(&[halves(14, 8), offset[0], offset[1], 0]),
    ];
    file.extend(block(1, interface.concat()));
    for (micros, frame) in frames {
        let (ticks, length) = ((micros - 100_000_000) * 1000, frame.len() as u32);
        let header = words(&[1, (ticks >> 32) as u32, ticks as u32, length, length]);
        file.extend(block(6, [header, frame.clone()].concat()));
    }
    file
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn framings(sent: &[Sent]) -> Vec<(u32, Frames)> {
    let is_v4 = sent[0].from.is_ipv4();
    let ether_type: &[u8] = if is_v4 { &[0x08, 0x00] } else { &[0x86, 0xDD] };
    let (macs, vlan, outer_vlan) = (&[2; 12][..], &[0x81, 0, 0, 5][..], &[0x88, 0xA8, 0, 6][..]);
    let family = if is_v4 { 2 } else { 30 };
    let headers = [
        (1, [macs, ether_type].concat()),
        (1, [macs, outer_vlan, vlan, ether_type].concat()),
        (0, vec![family, 0, 0, 0]),
        (108, vec![0, 0, 0, family]),
        (101, vec![]),
        (if is_v4 { 228 } else { 229 }, vec![]),
        (113, [&[0; 14], ether_type].concat()),
        (276, [ether_type, &[0; 18]].concat()),
    ];
    // The four bytes at the end stand for padding or a frame check sequence.
    let framed = |header: &[u8], one| [header, &ip_packet(one), &[0xEE; 4]].concat();
    let all = headers.map(|(link_type, header)| {
        (link_type, sent.iter().map(|one| (one.micros, framed(&header, one))).collect::<Frames>())
    });
    let mut aclog = all[0].clone();
    // aclog writes an IP length of 0.
    aclog.1.iter_mut().for_each(|(_, frame)| frame[16..18].fill(0));
    let packets = sent.iter().map(|one| (one.micros, ip_packet(one))).collect();
    let wrapped = wrapped(&packets).into_iter().map(|(_, link_type, frames)| (link_type, frames));
    all.into_iter().chain([aclog]).chain(wrapped).collect()
}

#[test]
fn every_container_and_link_type_gives_the_same_datagrams_and_times() {
    for sent in [usual_play(), short_play("[fd00::1]:50000", "[fd00::2]:9000")] {
        let expected = imported(&sent);
        assert_eq!(expected.datagrams.len(), sent.len());
        assert_eq!((expected.facts.origin.0, expected.facts.duration.0), (START as i64, 4_400_000));
        for (link_type, frames) in framings(&sent) {
            let files = [
                pcap(link_type, &frames, false, false),
                pcap(link_type, &frames, true, true),
                pcapng(link_type, &frames, true),
                gzip(&pcapng(link_type, &frames, false)),
            ];
            for (container, file) in files.iter().enumerate() {
                let found = import_files(&[file], &[]).unwrap();
                assert_eq!(found.datagrams, expected.datagrams, "{link_type} in {container}");
                assert_eq!(found.facts, expected.facts, "{link_type} in {container}");
            }
        }
    }
}

/// PcapPlusPlus 879: a truncated capture refused.
#[test]
fn a_torn_file_imports_up_to_the_tear_and_reports_the_offset_and_the_loss() {
    let sent = usual_play();
    let (_, frames) = &framings(&sent)[0];
    let builders: [fn(&Frames) -> Vec<u8>; 2] =
        [|frames| pcap(1, frames, false, false), |frames| pcapng(1, frames, false)];
    for build in builders {
        let (whole, offset) = (build(frames), build(&frames[..7].to_vec()).len());
        for lost in [1, 15, 40] {
            let found = import_files(&[&whole[..offset + lost]], &[]).unwrap();
            assert_eq!(found.datagrams, imported(&sent[..7]).datagrams);
            let warning = format!(
                "file0: torn at offset {offset}, after 7 packets (it ends inside a record); \
                 {lost} bytes from there on are lost"
            );
            assert_eq!(found.facts.outcome.unwrap().problems, [warning]);
        }
    }
}

#[test]
fn a_torn_gzip_file_keeps_its_prefix() {
    let sent = usual_play();
    let packed = gzip(&plain_pcap(&sent));
    let found = import_files(&[&packed[..packed.len() * 3 / 4]], &[]).unwrap();
    assert!((3..sent.len()).contains(&found.datagrams.len()));
    assert!(found.report.warnings[0].contains("torn at offset"), "{:?}", found.report.warnings);
}

#[test]
fn a_gzip_bomb_is_left_unread_and_the_play_before_it_is_kept() {
    let sent = usual_play();
    let mut zeros = GzEncoder::new(Vec::new(), flate2::Compression::best());
    zeros.write_all(&vec![0; 4 << 20]).unwrap();
    let zeros = zeros.finish().unwrap();
    // A gigabyte of empty records, and the same behind a damaged one.
    for damage in [&[][..], &[0xFF; 16]] {
        let play = gzip(&[&plain_pcap(&sent), damage].concat());
        let bomb = [play, zeros.repeat(250)].concat();
        let found = import_files(&[&bomb], &[]).unwrap();
        let (said, packets) = (&found.report.warnings[0], found.report.files[0].1.packets);
        assert!(said.contains(if damage.is_empty() { "500 times its size" } else { "16 MiB" }));
        assert!(found.datagrams.len() == sent.len() && packets < 4_000_000, "{packets}");
    }
}

#[test]
fn what_is_no_capture_is_refused_with_its_cause() {
    let header = plain_pcap(&[]);
    for (file, cause) in [
        (&b""[..], "it is empty"),
        (b"time,bytes\n1,2\n", "it starts with \"time,byt\""),
        (b"PK\x03\x04....", "unpack it first"),
        (&header[..10], "after 10 bytes, inside its header"),
        (&header, "holds 0 packets"),
    ] {
        let said = import_files(&[file], &[]).unwrap_err().to_string();
        assert!(said.contains(cause) && said.contains("file0"), "{said}");
    }
}

#[test]
fn a_short_snap_length_is_named() {
    let frames =
        usual_play().iter().map(|one| (one.micros, ip_packet(one)[..40].to_vec())).collect();
    let said = import_files(&[&pcap(101, &frames, false, false)], &[]).unwrap_err().to_string();
    assert!(said.contains("23 UDP datagrams were cut short"), "{said}");
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(300))]

    #[test]
    fn a_damaged_file_is_imported_or_refused(
        next_generation: bool,
        framing in 1..21usize,
        damage in prop::collection::vec((0..900usize, any::<u8>()), 1..6),
    ) {
        let (_, frames) = &framings(&usual_play()[..8])[framing];
        let mut file =
            if next_generation { pcapng(1, frames, false) } else { pcap(1, frames, false, false) };
        damage.into_iter().for_each(|(at, byte)| {
            let at = at % file.len();
            file[at] = byte;
        });
        match import_files(&[&file], &[]) {
            Ok(found) => prop_assert!(found.datagrams.len() <= 8 && !found.holds("s3cr3t")),
            Err(error) => prop_assert!(!matches!(error, ImportError::Session(_)), "{error}"),
        }
    }
}
