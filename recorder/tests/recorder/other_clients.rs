//! Open-source clients bend the protocol's rules, and one writes captures of its own.

use acreplay_protocol::{Flags, FragmentHeader, Header, MessageId, PacketBuilder, Sender};

use crate::capture::*;

#[test]
fn gromnies_unkeyed_messages_and_unnumbered_syncs_all_count() {
    let mut play = Play::login("10.0.0.1:50000", "10.0.0.2:9000");
    for number in 1..=3 {
        let id = MessageId { number, upper: 0 };
        let fragment = FragmentHeader { id, count: 1, queue: 10, ..Default::default() };
        let message = PacketBuilder::new(Header { sequence: number + 1, ..Header::default() });
        let message = message.fragment(fragment, &0xF7C8u32.to_le_bytes());
        let sync = PacketBuilder::new(Header::default());
        for packet in [message, sync.optional(Flags::TIME_SYNC, &5f64.to_le_bytes())] {
            play.send(Sender::Client, packet.sign(0).unwrap());
        }
    }
    let client = imported(&play.sent).report.totals.client;
    assert_eq!((client.messages, client.time_syncs), (3, 3));
    assert_eq!((client.good_checksums, client.duplicate_packets), (8, 0));
}

#[test]
fn a_holtburger_capture_gives_what_the_pcap_gives() {
    let sent = short_play("127.0.0.1:65535", "10.0.0.2:9000");
    let mut file = Vec::new();
    for Sent { micros, from, to, bytes } in &sent {
        let outbound = from.ip().is_loopback();
        let server = if outbound { to } else { from }.to_string();
        file.push(outbound.into());
        file.extend((micros / 1000).to_le_bytes());
        file.extend((server.len() as u16).to_le_bytes().into_iter().chain(server.bytes()));
        file.extend((bytes.len() as u32).to_le_bytes().iter().chain(bytes));
    }
    assert_eq!(import_files(&[&file], &[]).unwrap().datagrams, imported(&sent).datagrams);
    let torn = import_files(&[&file[..file.len() - 1]], &[]).unwrap();
    assert_eq!(torn.datagrams.len(), sent.len() - 1);
    assert!(torn.report.warnings[0].contains("torn at offset"));
}
