//! The layouts of messages, against real captures.

use std::collections::BTreeSet;

use acreplay_protocol::kinds::{action, event, plain};
use acreplay_protocol::layout::is_confirmed;
use acreplay_protocol::{MessageKind, Sender};
use acreplay_replayer::fields::json;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn numbers(json: &Value, all: &mut BTreeSet<String>) {
    match json {
        Value::Array(items) => items.iter().for_each(|item| numbers(item, all)),
        Value::Object(members) => members.values().for_each(|member| numbers(member, all)),
        Value::Number(number) => _ = all.insert(format!("{}", number.as_f64().unwrap() as f32)),
        _ => {}
    }
}

fn numbers_of(fields: &[acreplay_protocol::layout::Field], all: &mut BTreeSet<String>) {
    use acreplay_protocol::layout::Value::*;
    for field in fields {
        match &field.value {
            Group(inner) | List(inner) => numbers_of(inner, all),
            Integer(number) => _ = all.insert((*number as f32).to_string()),
            Id(number) | Guid(number) => _ = all.insert((*number as f32).to_string()),
            Single(number) => _ = all.insert(number.to_string()),
            Double(number) => _ = all.insert((*number as f32).to_string()),
            _ => {}
        }
    }
}

#[test]
fn every_real_message_fits_its_layout_and_only_those_are_marked_confirmed() {
    let Some(folder) = acreplay_testkit::shared("captures") else { return };
    let (sandbox, mut seen, mut problems) = (Sandbox::new(), BTreeSet::new(), BTreeSet::new());
    for name in
        ["retail-academy", "ace-midplay-spells", "ace-split-1", "ace-split-2", "ace-loopback-login"]
    {
        let capture = folder.join(format!("{name}.pcap"));
        sandbox.ok(&["import", capture.to_str().unwrap(), "-o", name, "--no-run"]);
        let rows =
            sandbox.json(&["sql", name, "select name, fields, problem, bytes from messages"]);
        for row in rows.as_array().unwrap() {
            let digits = row["bytes"].as_str().unwrap();
            let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
            let bytes = Vec::from_iter((2..digits.len()).step_by(2).map(byte));
            let kind = MessageKind::of(&bytes).unwrap();
            if row["fields"].is_null() || !row["problem"].is_null() {
                problems.insert(format!("{name}: {kind}: {}", row["problem"]));
                continue;
            }
            seen.extend([kind, MessageKind::Plain(kind.opcode())]);
            // The replay's own decoder must have read no number that the layout lacks.
            let (mut replayed, mut laid_out) = (BTreeSet::new(), BTreeSet::from(["0".to_owned()]));
            numbers(&serde_json::from_str(row["fields"].as_str().unwrap()).unwrap(), &mut replayed);
            numbers_of(&acreplay_replayer::fields::dissect(&bytes).unwrap().fields, &mut laid_out);
            assert!(replayed.is_subset(&laid_out), "{row}");
        }
    }
    assert_eq!(problems, BTreeSet::new());
    let all = [plain::ALL, event::ALL, action::ALL].concat().into_iter().map(|(kind, _)| kind);
    assert_eq!(BTreeSet::from_iter(all.filter(|kind| is_confirmed(*kind))), seen);
}

#[test]
fn a_name_stands_beside_its_number() {
    let words = [0xF755, 0x8000_0001, 4, 1f32.to_bits()];
    let fields = json(Sender::Server, words.map(u32::to_le_bytes).as_flattened()).0.unwrap();
    let guid = "0x80000001";
    assert_eq!(
        fields,
        json!({"guid": guid, "script_type": 4, "script_type_name": "Launch", "intensity": 1.0})
    );
}

#[test]
fn a_password_that_was_stored_is_not_decoded() {
    let header = [0xF7B1u32, 1, 0x15].map(u32::to_le_bytes);
    let message = [header.as_flattened(), b"\x12\0@sudo passwd hushh"].concat();
    assert_eq!(json(Sender::Client, &message).0.unwrap()["text"], "@sudo passwd *****");
}

#[test]
fn objects_and_positions_say_where_something_stood() {
    let (sandbox, chase) =
        (Sandbox::new(), acreplay_testkit::workspace().join("fixtures/chase.scenario.toml"));
    sandbox.ok(&["scenario", chase.to_str().unwrap(), "-o", "s.acr"]);
    let query = |name: &str| {
        let query = format!(
            "select p.time_s, p.x, p.y, sender from objects o join positions p using (guid) \
             where name = '{name}' order by p.message desc limit 2"
        );
        sandbox.json(&["sql", "s.acr", &query])
    };
    let at = |time_s, y| json!({"time_s": time_s, "x": 96.0, "y": y, "sender": "server"});
    assert_eq!(query("Golem"), json!([at(12.0, 88.0), at(0.0, 76.0)]));
    assert!(
        query("Wanderer")
            .as_array()
            .unwrap()
            .iter()
            .any(|row| row["sender"] == "client" && row["x"] == 88.0)
    );
}
