//! Captures with packets lost or seen twice, and captures that do not belong together.

use acreplay_db::{BySender, Gap, Micros};
use acreplay_protocol::Outbound;
use acreplay_recorder::ImportError;
use acreplay_testkit::shared;
use proptest::prelude::*;

use crate::capture::*;

const SECOND: i64 = 1_000_000;

#[test]
fn a_gap_is_dated_and_a_resend_fills_it() {
    let mut sent = usual_play();
    // The second round's sync, between the server's packets at 1.0 s and 1.6 s.
    let dropped = sent.remove(7);
    let losses = imported(&sent).facts.outcome.unwrap().losses.unwrap();
    let gap = Gap::new(Micros(1_000_000), Micros(1_600_000), 1);
    assert_eq!((losses.client, losses.server), (vec![], vec![gap]));

    let bytes = Outbound::resend(&dropped.bytes).unwrap();
    sent.push(Sent { micros: START + 5_000_000, bytes, ..dropped });
    assert_eq!(imported(&sent).facts.outcome.unwrap().losses, Some(Default::default()));
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(40))]

    #[test]
    fn exactly_the_dropped_packets_are_lost_in_any_order(
        order in Just((3..21).collect::<Vec<usize>>()).prop_shuffle(),
        dropped in 0..18usize,
    ) {
        let sent = usual_play();
        let kept = (0..3).chain(order[dropped..].iter().copied()).chain(21..23);
        let kept = kept.zip(&sent).map(|(at, slot)| Sent { micros: slot.micros, ..sent[at].clone() });
        let found = imported(&kept.collect::<Vec<_>>());
        let client = order[..dropped].iter().filter(|at| sent[**at].from == sent[0].from).count();
        let lost = BySender { client: client as u64, server: (dropped - client) as u64 };
        prop_assert_eq!(found.facts.outcome.unwrap().losses.unwrap().packets(), lost);
    }
}

/// gopacket 85, tcpdump 809: `tcpdump -i any` sees each datagram on the way in and on the way on.
#[test]
fn a_datagram_seen_under_two_addresses_counts_once() {
    let outside = usual_play();
    for (client, server) in [
        ("10.0.0.1:50000", "172.17.0.2:9000"),
        ("172.17.0.1:41234", "172.17.0.2:9100"),
        ("192.168.1.5:50000", "10.0.0.2:9000"),
    ] {
        let inside = short_play(client, server);
        // Each is seen first on its sender's side.
        let both = outside.iter().zip(&inside).flat_map(|(a, b)| {
            let (first, second) = if a.from == outside[0].from { (a, b) } else { (b, a) };
            [first.clone(), Sent { micros: second.micros + 40, ..second.clone() }]
        });
        let found = imported(&both.collect::<Vec<_>>());
        assert_eq!(found.report.captured_twice, 23, "{client} to {server}");
        assert_eq!(found.datagrams, imported(&outside).datagrams, "{client} to {server}");
    }
}

/// msquic 4955, quinn 1572: segmentation offload.
#[test]
fn a_coalesced_payload_is_split_into_its_packets() {
    let mut sent = usual_play();
    (sent[4].micros, sent[5].micros) = (sent[3].micros, sent[3].micros);
    let expected = imported(&sent).datagrams;
    let more: Vec<u8> = sent.drain(4..6).flat_map(|one| one.bytes).collect();
    sent[3].bytes.extend(more);
    let found = imported(&sent);
    assert_eq!((found.report.other_traffic(), found.datagrams), (0, expected));
}

#[test]
fn encrypted_wifi_is_named() {
    let frame = [&[0x88, 0x41][..], &[9; 100]].concat();
    let file = pcap(105, &vec![(START, frame)], false, false);
    let said = import_files(&[&file], &[]).unwrap_err().to_string();
    assert!(said.contains("1 encrypted Wi-Fi") && said.contains("decrypt"), "{said}");
}

#[test]
fn one_file_for_each_direction_is_one_play() {
    let sent = usual_play();
    let (up, down): (Vec<_>, _) = sent.iter().cloned().partition(|one| one.from == sent[0].from);
    assert!(imported(&up).report.warnings[0].contains("one direction only, from the client"));
    let both = import_files(&[&plain_pcap(&down), &plain_pcap(&up)], &[]).unwrap();
    assert_eq!((both.datagrams, both.report.warnings), (imported(&sent).datagrams, vec![]));
}

#[test]
fn files_are_merged_only_if_they_are_of_one_play() {
    let sent = usual_play();
    let elsewhere = short_play("10.0.0.1:50000", "10.9.9.9:9000");
    for (first, second, belong, what) in [
        (&sent[..12], sent[12..].to_vec(), true, "the next part"),
        (&sent[..8], later(&sent[16..], 600 * SECOND), true, "a later part"),
        (&sent[..], later(&sent, 20 * SECOND), true, "a new login straight after"),
        (&sent[..], later(&sent, 7200 * SECOND), false, "another evening"),
        (&sent[..12], later(&sent[12..], 9 * 86_400 * SECOND), false, "next week"),
        (&sent[..], later(&elsewhere, 20 * SECOND), false, "another server"),
    ] {
        match import_files(&[&plain_pcap(&second), &plain_pcap(first)], &[]) {
            Ok(_) => assert!(belong, "{what}"),
            Err(error) => assert!(!belong && matches!(error, ImportError::Unrelated(..)), "{what}"),
        }
    }
}

#[test]
fn only_the_two_split_samples_belong_together() {
    let Some(folder) = shared("captures") else { return };
    let names = ["ace-loopback-login", "ace-midplay-spells", "ace-split-1", "ace-split-2"];
    for (place, a) in names.iter().enumerate() {
        for b in &names[place + 1..] {
            let found = import_paths(&[a, b].map(|it| folder.join(format!("{it}.pcap"))), &[]);
            assert_eq!(found.is_ok(), *a == "ace-split-1", "{a} and {b}");
        }
    }
}
