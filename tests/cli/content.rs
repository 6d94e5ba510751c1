//! Commands about game data.

use std::fs::{self, File};

use acreplay_content::{
    Dat, DatRole, DatWriter, HookKind, PhysicsScript, Record, RecordId, TimedHook,
};
use acreplay_testkit::shared;
use serde_json::json;

use crate::sandbox::Sandbox;

/// Writes `dats/` with these portal and cell records.
pub(crate) fn dats(portal: &[(u32, Vec<u8>)], cell: &[(u32, Vec<u8>)]) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("dats")).unwrap();
    for (role, records) in [(DatRole::Portal, portal), (DatRole::Cell, cell)] {
        let file = File::create(sandbox.path("dats").join(role.file_name())).unwrap();
        let mut writer = DatWriter::new(file, role).unwrap();
        for (id, bytes) in records {
            writer.add(RecordId(*id), bytes).unwrap();
        }
        writer.finish().unwrap();
    }
    sandbox
}

/// A script that calls itself, less its last `cut` bytes.
fn script(id: u32, cut: usize) -> (u32, Vec<u8>) {
    let hook = HookKind::CallPES { script: RecordId(id), pause: 2.8 }.into();
    let script = PhysicsScript { id: RecordId(id), hooks: vec![TimedHook { seconds: 0.5, hook }] };
    let bytes = Record::from(script).encode().unwrap();
    (id, bytes[..bytes.len() - cut].to_vec())
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn verify_passes_the_sample_dats() {
    for (name, records) in [("every-record", 91), ("disputed", 5)] {
        let Some(folder) = shared(&format!("dats/{name}")) else { return };
        let report =
            Sandbox::new().json(&["content", "verify", "--dats", folder.to_str().unwrap()]);
        assert_eq!((&report["decoded"], &report["failed"]), (&json!(records), &json!(0)));
    }
}

#[test]
fn verify_counts_each_type_and_places_each_failure() {
    let scripts = [script(0x3300_0001, 0), script(0x3300_0002, 1), script(0x3300_0003, 9)];
    let sandbox = dats(&[&scripts[..], &[(0x0A00_0001, vec![1])]].concat(), &[]);
    let ran = sandbox.run(&["content", "verify", "--dats", "dats", "--failures", "1"]);
    let lines: Vec<_> =
        ran.stdout.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect();
    assert_eq!(ran.code, 1);
    for expected in [
        "PhysicsScript 1 2 0",
        "0x0A waves 0 0 1",
        "Failures (1 of 2):",
        "client_portal.dat: record 0x33000002, at byte 28 of the record: \
         hooks[0].hook.CallPES.pause: the record is short: 4 bytes needed, 3 left",
    ] {
        assert!(lines.iter().any(|line| line == expected), "{expected} in {lines:#?}");
    }

    let mut command = sandbox.command(&["content", "verify", "--json"]);
    let output = command.env("ACREPLAY_DATS", "dats").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(report["failures"][1]["id"], "0x33000003");
    assert_eq!(report["failures"][1]["offset"], 20);
}

#[test]
fn verify_says_what_is_wrong_with_the_folder() {
    let sandbox = dats(&[], &[]);
    for (folder, reason) in [
        ("nowhere", "cannot read nowhere"),
        (".", "has no client_portal.dat"),
        ("dats/client_portal.dat", "give the folder"),
    ] {
        let said = sandbox.refused(&["content", "verify", "--dats", folder]);
        assert!(said.contains(reason), "{said}");
    }
    fs::remove_file(sandbox.path("dats/client_cell_1.dat")).unwrap();
    let ran = sandbox.ok(&["content", "verify", "--dats", "dats"]);
    assert!(ran.stderr.contains("has no client_cell_1.dat"));
}

#[test]
fn show_prints_a_record_for_people_and_for_scripts() {
    let sandbox = dats(&[script(0x3300_07DB, 0)], &[]);
    let args = ["content", "show", "0x330007db", "--dats", "dats"];
    let text = sandbox.ok(&args).stdout;
    assert!(text.starts_with("PhysicsScript 0x330007DB, 32 bytes"), "{text}");
    assert!(text.contains("at 0.5 s, CallPES {script: 0x330007DB, pause: 2.8}"), "{text}");
    let shown = sandbox.json(&args);
    assert_eq!(shown["type"], "PhysicsScript");
    assert_eq!(shown["record"]["hooks"][0]["hook"]["kind"]["CallPES"]["pause"], 2.8);
}

#[test]
fn show_gives_the_bytes_of_what_it_cannot_decode() {
    let shared_id = 0x0100_FFFF;
    let portal = [script(0x3300_0001, 1), (0x0A00_0001, vec![0xAB]), (shared_id, vec![1])];
    let sandbox = dats(&portal, &[(shared_id, vec![2])]);
    let show =
        |id, flags: &[&'static str]| [&["content", "show", id, "--dats", "dats"], flags].concat();
    assert!(sandbox.refused(&show("33000001", &[])).contains("at byte 28 of the record"));
    assert!(sandbox.refused(&show("33000002", &[])).contains("have no record 0x33000002"));
    assert!(sandbox.refused(&show("0A000001", &[])).contains("--hex"));
    assert_eq!(sandbox.json(&show("0A000001", &["--hex"]))["hex"], "AB");
    assert!(sandbox.ok(&show("0100FFFF", &["--hex"])).stderr.contains("pass --cell"));
    assert_eq!(sandbox.json(&show("0100FFFF", &["--hex", "--cell"]))["hex"], "02");
}

#[test]
fn the_export_verifies_and_holds_the_built_in_records() {
    let sandbox = Sandbox::new();
    let written = sandbox.json(&["content", "export", "new/world"]);
    let files = ["client_cell_1.dat", "client_local_English.dat", "client_portal.dat"];
    assert_eq!(names(&sandbox, "new/world"), files);
    let records = [0, 1].map(|file| written["files"][file]["records"].as_u64().unwrap());
    let report = sandbox.json(&["content", "verify", "--dats", "new/world"]);
    // Each file has an iteration record more, and the two rule tables are not decoded.
    assert_eq!(report["decoded"], records[0] + records[1]);
    assert_eq!(report["skipped"], 2);
    assert_eq!(
        sandbox.json(&["content", "show", "0x13000000"]),
        sandbox.json(&["content", "show", "0x13000000", "--dats", "new/world"])
    );
}

#[test]
fn the_export_has_what_clients_open_as_they_start() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["content", "export", "."]);
    let language = Dat::open(&sandbox.path("client_local_English.dat"), DatRole::Language).unwrap();
    assert!(language.read(RecordId::ITERATION).unwrap().is_some());
    assert_eq!(fs::read(sandbox.path("client_local_English.dat")).unwrap()[0x14C], 3);
    let portal = Dat::open(&sandbox.path("client_portal.dat"), DatRole::Portal).unwrap();
    let table = |id| portal.read(RecordId(id)).unwrap().unwrap();
    assert_eq!(table(0x0E00_0004), [4, 0, 0, 14, 0, 0, 32, 0]);
    assert_eq!(table(0x0E00_000E), [14, 0, 0, 14, 0, 0, 32, 0, 0, 0, 32, 0]);
}

#[test]
fn export_replaces_files_only_with_force() {
    let sandbox = Sandbox::new();
    let theirs = sandbox.path("CLIENT_CELL_1.DAT");
    fs::write(&theirs, "theirs").unwrap();
    assert!(sandbox.refused(&["content", "export", "."]).contains("--force"));
    assert_eq!(names(&sandbox, "."), ["CLIENT_CELL_1.DAT"]);
    assert_eq!(fs::read(&theirs).unwrap(), b"theirs");
    let language = sandbox.path("client_local_english.dat");
    fs::write(&language, "theirs").unwrap();
    sandbox.ok(&["content", "export", ".", "--force"]);
    let files = ["CLIENT_CELL_1.DAT", "client_local_english.dat", "client_portal.dat"];
    assert_eq!(names(&sandbox, "."), files);
    assert_eq!(fs::read(language).unwrap(), b"theirs");
    assert_ne!(fs::read(&theirs).unwrap(), b"theirs");
}
