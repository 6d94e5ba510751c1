//! Captures as people take them: on any link, compressed, lossy, or with one direction missing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use acreplay_testkit::frames::{Frames, aclog_packets, pcap, wrapped};
use serde_json::json;

use crate::sandbox::Sandbox;

/// The academy's client asked for five packets again, and its servers refused (RejectRetransmit).
const LOST_BY_RETAIL: usize = 5;

fn packets_of(name: &str) -> Option<Frames> {
    let path = acreplay_testkit::shared(&format!("captures/{name}.pcap"))?;
    Some(aclog_packets(&std::fs::read(path).unwrap()))
}

fn raw_ip(packets: &Frames) -> Vec<u8> {
    pcap(101, packets, false, false)
}

impl Sandbox {
    /// Imports a file as `s.acr`, without a run, and returns the warnings.
    fn import_bytes(&self, file: &[u8]) -> String {
        std::fs::write(self.path("in.dat"), file).unwrap();
        self.ok(&["import", "in.dat", "-o", "s.acr", "--no-run", "--force"]).stderr
    }
}

fn from_client(packet: &[u8]) -> bool {
    packet[20..22] == 12_345u16.to_be_bytes()
}

/// Joins each run of datagrams with the same time and addresses, as a network card may.
fn coalesced(packets: &Frames) -> Frames {
    let runs = packets.chunk_by(|a, b| a.0 == b.0 && a.1[12..24] == b.1[12..24]);
    let join = |run: &[(u64, Vec<u8>)]| {
        let mut packet = run[0].1[..28].to_vec();
        run.iter().for_each(|(_, one)| packet.extend(&one[28..]));
        let length = packet.len() as u16;
        packet[2..4].copy_from_slice(&length.to_be_bytes());
        packet[24..26].copy_from_slice(&(length - 20).to_be_bytes());
        (run[0].0, packet)
    };
    runs.map(join).collect()
}

/// windowsserverdocs 6696, msquic 4955, PcapPlusPlus 1969, gopacket 85.
#[test]
fn the_academy_has_one_digest_through_every_link_type_and_compression() {
    let Some(packets) = packets_of("retail-academy") else { return };
    let sandbox = Sandbox::with_capture("retail-academy").unwrap();
    let digest = sandbox.json(&["info", "s.acr"])["runs"][0]["digest"].clone();
    assert!(digest.is_string());

    let plain = raw_ip(&packets);
    let warnings = sandbox.import_bytes(&plain);
    let mut xz = lzma_rust2::XzWriter::new(vec![], lzma_rust2::XzOptions::with_preset(0)).unwrap();
    let mut lz4 = lz4_flex::frame::FrameEncoder::new(Vec::new());
    xz.write_all(&plain).and_then(|()| lz4.write_all(&plain)).unwrap();
    let joined = coalesced(&packets);
    assert!(joined.len() < packets.len());
    let behind_nat = packets.iter().flat_map(|(time, packet)| {
        let mut copy = packet.clone();
        copy[if from_client(packet) { 12 } else { 16 }] = 172;
        [(*time, packet.clone()), (*time, copy)]
    });
    let others = [
        ("zstd", zstd::encode_all(&plain[..], 1).unwrap()),
        ("xz", xz.finish().unwrap()),
        ("lz4", lz4.finish().unwrap()),
        ("coalesced", raw_ip(&joined)),
        ("both sides of a NAT", raw_ip(&behind_nat.collect())),
    ];
    let links = wrapped(&packets).into_iter();
    let links =
        links.map(|(name, link_type, frames)| (name, pcap(link_type, &frames, false, false)));
    for (name, file) in links.chain(others) {
        assert_eq!(sandbox.import_bytes(&file), warnings, "{name}");
        assert_eq!(sandbox.json(&["replay", "s.acr"])["digest"], digest, "{name}");
    }
}

/// The addresses and the number of a keyed packet. Only those use up a number in this capture.
fn numbered(packet: &[u8]) -> Option<(&[u8], &[u8])> {
    (packet[32] & 2 != 0).then(|| (&packet[12..24], &packet[28..32]))
}

#[test]
fn dropping_one_packet_in_20_is_reported_exactly() {
    let Some(packets) = packets_of("retail-academy") else { return };
    // Nothing shows that the first or the last packet of a connection is missing, so those stay.
    let mut ends = BTreeMap::new();
    for (place, (_, packet)) in packets.iter().enumerate() {
        if let Some((addresses, _)) = numbered(packet) {
            ends.entry(addresses).or_insert([place; 2])[1] = place;
        }
    }
    let ends: BTreeSet<usize> = ends.into_values().flatten().collect();
    let kept = packets.iter().enumerate().filter(|(at, _)| at % 20 != 19 || ends.contains(at));
    let kept: Frames = kept.map(|(_, packet)| packet.clone()).collect();
    let [client, server] = [true, false].map(|client| {
        let count = |packets: &Frames| {
            let sent = packets.iter().filter(|(_, packet)| from_client(packet) == client);
            sent.filter_map(|(_, packet)| numbered(packet)).collect::<BTreeSet<_>>().len()
        };
        count(&packets) - count(&kept)
    });
    assert!(client > 100 && server > 100, "{client}, {server}");
    let server = server + LOST_BY_RETAIL;

    let sandbox = Sandbox::new();
    let words = format!("{client} from the client, {server} from the server");
    for said in [sandbox.import_bytes(&raw_ip(&kept)), sandbox.ok(&["replay", "s.acr"]).stderr] {
        assert!(said.contains("packets were lost") && said.contains(&words), "{said}");
    }
    let lost = json!({"client": client, "server": server});
    assert_eq!(sandbox.json(&["info", "s.acr"])["lost_packets"], lost);
    let why = sandbox.ok(&["why", "s.acr", "--at", "15m", "--object", "0x8FFFFFFF"]).stdout;
    assert!(why.contains("were lost") && why.contains("could be the cause"), "{why}");

    // Release 0.1.0 stored no count.
    let db = rusqlite::Connection::open(sandbox.path("s.acr")).unwrap();
    db.execute("UPDATE session SET outcome = json_remove(outcome, '$.losses')", []).unwrap();
    drop(db);
    assert_eq!(sandbox.json(&["info", "s.acr"])["lost_packets"], lost);
}

#[test]
fn what_a_trim_leaves_out_is_not_lost() {
    let Some(sandbox) = Sandbox::with_capture("retail-academy") else { return };
    sandbox.ok(&["trim", "s.acr", "--range", "15m..16m", "-o", "cut.acr"]);
    for (session, server) in [("s.acr", LOST_BY_RETAIL), ("cut.acr", 0)] {
        let info = sandbox.json(&["info", session]);
        assert_eq!(info["lost_packets"], json!({"client": 0, "server": server}), "{session}");
        assert_eq!(info["runs"][0]["model_version"], acreplay_sim::MODEL_VERSION);
        let said = sandbox.ok(&["replay", session]).stderr;
        assert_eq!(said.contains("warning"), server > 0, "{said}");
    }
}

#[test]
fn replay_repeats_what_import_found_wrong() {
    let Some(mut packets) = packets_of("ace-loopback-login") else { return };
    packets.retain(|(_, packet)| !from_client(packet));
    let sandbox = Sandbox::new();
    let warnings = sandbox.import_bytes(&raw_ip(&packets));
    assert!(warnings.contains("one direction only, from the server"), "{warnings}");
    assert!(sandbox.ok(&["replay", "s.acr"]).stderr.contains(&warnings));
}
