//! Real captures against an independent decoder's counts, and public container samples.

use std::collections::{BTreeMap, BTreeSet};

use acreplay_protocol::{Checksum, Decoder, Flags, Guid, Header, Message, Sender};
use acreplay_recorder::{ImportError, route_of};
use acreplay_testkit::frames::aclog_packets;
use acreplay_testkit::shared;
use serde_json::{Value, json};

use crate::capture::{Imported, holds, import_paths};

fn tally(keys: impl IntoIterator<Item = String>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

/// ACE packs these into two bytes and retail into four, so no encoder gives the bytes of both.
fn has_id_with_two_forms(message: &Message) -> bool {
    let (appearance, icons) = match message {
        Message::ObjDescEvent(event) => (&event.appearance, [None; 3]),
        Message::CreateObject(object) | Message::UpdateObject(object) => {
            let fields = &object.weenie.fields;
            (
                &object.appearance,
                [Some(object.weenie.icon), fields.icon_overlay, fields.icon_underlay],
            )
        }
        _ => return false,
    };
    let mut ids = appearance.parts.iter().map(|part| part.model).chain(icons.into_iter().flatten());
    ids.any(|id| (0x4000..0x8000).contains(&(id.0 & 0xFF_FFFF)))
}

/// One sender's counts and messages, from the stored datagrams. Every message must round-trip.
fn direction(imported: &Imported, sender: Sender) -> (Value, Vec<Message>) {
    let mut decoder = Decoder::new();
    let (mut checksums, mut syncs, mut messages) = (Vec::new(), Vec::new(), Vec::new());
    for datagram in &imported.datagrams {
        let decoded = decoder.decode(route_of(datagram), &datagram.bytes);
        if route_of(datagram).sender != sender {
            continue;
        }
        assert_eq!(decoded.problems, []);
        let kind = if decoded.flags.has(Flags::KEYED) { "keyed" } else { "plain" };
        let state = if decoded.checksum == Checksum::Good { "ok" } else { "unverifiable" };
        checksums.push(format!("{kind}_{state}"));
        syncs.extend(decoded.time_sync);
        for raw in decoded.messages {
            let message = Message::decode(sender, &raw.bytes).unwrap();
            let encoded = message.encode();
            assert!(encoded == *raw.bytes || has_id_with_two_forms(&message), "{message:?}");
            assert_eq!(Message::decode(sender, &encoded).unwrap(), message);
            messages.push(message);
        }
    }
    assert_eq!(decoder.totals(), &imported.report.totals);
    let totals = decoder.totals().of(sender);
    let opcodes = totals
        .kinds
        .iter()
        .flat_map(|(kind, count)| std::iter::repeat_n(kind.opcode().to_string(), *count as usize));
    let counts = json!({
        "datagrams": totals.datagrams,
        "bytes": totals.bytes,
        "retransmits": totals.resends,
        "duplicate_fragments": totals.duplicate_fragments,
        "messages": totals.messages,
        "incomplete_messages": totals.incomplete_messages,
        "checksums": tally(checksums),
        "time_syncs": {"count": totals.time_syncs, "first": syncs.first(), "last": syncs.last()},
        "opcodes": tally(opcodes),
    });
    (counts, messages)
}

fn describe(imported: &Imported) -> Value {
    let (client, _) = direction(imported, Sender::Client);
    let (server, messages) = direction(imported, Sender::Server);
    let (mut player, mut by_id) = (None, 0);
    let (mut event_guids, mut created) = (BTreeSet::<Guid>::new(), BTreeSet::<Guid>::new());
    let (mut script_types, mut creates) = (Vec::new(), Vec::new());
    for message in messages {
        match message {
            Message::PlayerCreate(create) => player = Some(create.guid),
            Message::GameEvent(event) => event_guids.extend([event.guid]),
            Message::PlayScriptId(_) => by_id += 1,
            Message::PlayScriptType(play) => {
                script_types.push(format!("0x{:02X}", play.script_type))
            }
            Message::CreateObject(object) => {
                let physics = &object.physics.fields;
                created.insert(object.guid);
                creates.push(json!({
                    "guid": object.guid,
                    "name": object.weenie.name,
                    "setup": physics.setup,
                    "cell": physics.position.map(|position| position.cell),
                    "parent": physics.parent.map(|parent| parent.guid),
                    "container": object.weenie.fields.container,
                }));
            }
            _ => {}
        }
    }
    creates.sort_by_key(|create| create["guid"].to_string());
    json!({
        "duration_us": imported.facts.duration.0,
        "client_to_server": client,
        "server_to_client": server,
        "player_guid": player,
        "game_event_guids": event_guids,
        "distinct_created_guids": created.len(),
        "play_scripts": {
            "by_id_0xF754": by_id,
            "by_type_0xF755": script_types.len(),
            "types": tally(script_types),
        },
        "creates": creates,
    })
}

#[test]
fn every_capture_matches_its_expected_file_and_loses_its_credentials() {
    let Some(folder) = shared("captures") else { return };
    let (mut captures, mut secrets) = (0, 0);
    for entry in folder.join("expected").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let expected: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let capture = folder.join(path.file_name().unwrap()).with_extension("pcap");
        let imported = import_paths(&[&capture], &[]).unwrap();
        let found = describe(&imported);
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&found[field], value, "{field} of {}", capture.display());
        }
        assert_eq!(imported.report.warnings, [""; 0]);
        let original = std::fs::read(&capture).unwrap();
        for stand_in in ["acct", "s3cr"] {
            secrets += usize::from(holds(&original, stand_in));
            assert!(!imported.holds(stand_in), "{stand_in} in {}", capture.display());
        }
        captures += 1;
    }
    assert!(captures >= 5 && secrets >= 4, "{captures} captures, {secrets} secrets");
}

#[test]
fn redaction_changes_nothing_in_real_traffic_but_logins_checksums_and_masked_names() {
    for name in ["retail-academy", "ace-loopback-login", "ace-midplay-spells", "ace-split-2"] {
        let Some(path) = shared(&format!("captures/{name}.pcap")) else { return };
        let (file, imported) =
            (std::fs::read(&path).unwrap(), import_paths(&[&path], &[]).unwrap());
        for ((_, packet), stored) in aclog_packets(&file).iter().zip(&imported.datagrams) {
            let original = &packet[28..];
            let is_login = Header::parse(original).unwrap().flags.has(Flags::LOGIN_REQUEST);
            let mut pairs = original.iter().zip(&stored.bytes).enumerate();
            let only_masked = pairs
                .all(|(at, (was, is))| was == is || *is == b'*' || Header::CHECKSUM.contains(&at));
            assert!(is_login || only_masked, "datagram {} of {name}", stored.index);
        }
    }
}

#[test]
fn the_first_split_files_seeds_verify_the_second_in_either_order() {
    let Some(folder) = shared("captures") else { return };
    let [first, second] = ["ace-split-1.pcap", "ace-split-2.pcap"].map(|name| folder.join(name));
    let together = import_paths(&[&first, &second], &[]).unwrap();
    let checksums = together.facts.outcome.unwrap().totals.checksums;
    assert_eq!((checksums.good, checksums.bad, checksums.unverifiable), (103, 0, 0));
    assert_eq!(import_paths(&[&second, &first], &[]).unwrap().datagrams, together.datagrams);
}

#[test]
fn container_samples_are_read_to_their_end_and_hold_no_game() {
    let Some(folder) = shared("capture-formats") else { return };
    // Counted by walking each file's record lengths.
    for (name, holds) in [
        ("be-microsecond.pcap", 13),
        ("be-nanosecond.pcap", 10),
        ("bsd-null-udp.pcap", 18),
        ("le-nanosecond-sll.pcap", 3),
        ("modified-format.pcap", 1),
        ("ng-be-two-linktypes.pcapng", 5),
        ("ng-le-idb-options.pcapng", 4),
        ("ng-le-simple-packet-blocks.pcapng", 4),
        ("ng-multi-section-mixed-endian.pcapng", 8),
        ("raw-ipv4-udp.pcap", 1),
        ("raw-ipv6-udp.pcap", 1),
        ("sll-ipv6-udp.pcap", 25),
        ("sll2.pcap", 3),
        ("vlan.pcap", 26),
    ] {
        let error = import_paths(&[folder.join(name)], &[]).unwrap_err();
        assert!(matches!(error, ImportError::NoGameTraffic(_)), "{error}");
        let said = error.to_string();
        assert!(
            said.contains(&format!("holds {holds} packet")) && !said.contains("torn"),
            "{said}"
        );
        assert_eq!(said.contains("253 (Linux netlink)"), name == "be-microsecond.pcap", "{said}");
    }
}
