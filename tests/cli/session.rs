//! `scenario`, `info`, `verify` and `compact`.

use std::fs;

use acreplay_db::{Micros, NewSession, Sender, SessionWriter, Source, UnixMicros};
use serde_json::json;

use crate::sandbox::Sandbox;

const SCENARIO: &str = "length = '40s'\nplayer.position = { landblock = 0xA9B4, x = 9, y = 9 }\n";

fn with_session() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("a.scenario.toml"), SCENARIO).unwrap();
    sandbox.ok(&["scenario", "a.scenario.toml", "-o", "a.acr"]);
    sandbox
}

#[test]
fn info_describes_a_scenarios_session() {
    let sandbox = with_session();
    let info = sandbox.json(&["info", "a.acr"]);
    assert_eq!((&info["format_version"], &info["duration_s"]), (&json!(1), &json!(40.0)));
    assert_eq!((&info["frames"], &info["source"]), (&json!(2401), &json!("scenario")));
    // The server's at 0, 20 and 40 s; the client's every 4 s and once more at the end.
    assert_eq!(info["clock_syncs"], json!({ "client": 11, "server": 3 }));
    let checksums = json!({ "good": info["datagrams_stored"], "bad": 0, "unverifiable": 0 });
    assert_eq!(info["checksums"], checksums);
    assert!(sandbox.ok(&["info", "a.acr"]).stdout.contains("40.00 s, 2401 frames"));
}

#[test]
fn a_scenario_that_fails_leaves_nothing_and_replaces_nothing() {
    let sandbox = with_session();
    let before = fs::read(sandbox.path("a.acr")).unwrap();
    assert!(sandbox.refused(&["scenario", "a.scenario.toml", "-o", "a.acr"]).contains("--force"));
    fs::write(sandbox.path("b.toml"), format!("{SCENARIO}[[step]]\nat = 9\ndo = 'log_in'"))
        .unwrap();
    for output in ["a.acr", "b.acr"] {
        let said = sandbox.refused(&["scenario", "b.toml", "-o", output, "--force"]);
        assert!(said.contains("b.toml:3: the player is logged in"), "{said}");
    }
    assert_eq!(fs::read(sandbox.path("a.acr")).unwrap(), before);
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn what_is_not_a_session_is_refused_and_never_created() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("notes.txt"), SCENARIO).unwrap();
    for command in ["info", "verify", "compact"] {
        assert!(sandbox.refused(&[command, "gone.acr"]).contains("gone.acr"));
        assert!(sandbox.refused(&[command, "notes.txt"]).contains("notes.txt: not a session"));
    }
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn verify_exits_1_for_a_flipped_byte_and_for_a_cut_file() {
    let sandbox = with_session();
    assert_eq!(sandbox.json(&["verify", "a.acr"])["ok"], true);
    let mut bytes = fs::read(sandbox.path("a.acr")).unwrap();
    fs::write(sandbox.path("cut.acr"), &bytes[..bytes.len() / 2]).unwrap();
    // Every zstd frame, because some may be stale copies in SQLite's free space.
    for offset in 0..bytes.len() {
        if bytes[offset..].starts_with(&[0x28, 0xB5, 0x2F, 0xFD]) {
            bytes[offset] ^= 1;
        }
    }
    fs::write(sandbox.path("flipped.acr"), bytes).unwrap();
    for (file, part) in [("flipped.acr", "chunk "), ("cut.acr", "the file is damaged")] {
        let ran = sandbox.run(&["verify", file]);
        assert!(ran.code == 1 && ran.stdout.starts_with(part), "{ran:#?}");
    }
}

#[test]
fn compact_waits_for_a_recording_to_stop_and_then_finishes_it() {
    let sandbox = Sandbox::new();
    let new = NewSession::new(Source::Live, UnixMicros(0));
    let mut writer = SessionWriter::create_live(sandbox.path("live.acr"), &new).unwrap();
    let address = "127.0.0.1:9000".parse().unwrap();
    writer.datagram(Micros(500_000), Sender::Client, address, address, b"hello").unwrap();
    writer.flush().unwrap();
    assert!(sandbox.ok(&["info", "live.acr"]).stdout.contains("unfinished"));
    assert!(sandbox.refused(&["compact", "live.acr"]).contains("another program is using"));
    drop(writer);

    assert_eq!(sandbox.json(&["compact", "live.acr"])["was_finished"], false);
    let info = sandbox.json(&["info", "live.acr"]);
    assert_eq!((&info["finished"], &info["datagrams_stored"]), (&json!(true), &json!(1)));
    assert_eq!(info["messages"], json!({ "client": 0, "server": 0 }));
    sandbox.ok(&["verify", "live.acr"]);
}

#[test]
fn replacing_a_crashed_recording_does_not_inherit_its_log() {
    let sandbox = with_session();
    let new = NewSession::new(Source::Live, UnixMicros(0));
    let mut writer = SessionWriter::create_live(sandbox.path("live.acr"), &new).unwrap();
    writer.set_origin(UnixMicros(1)).unwrap();
    fs::copy(sandbox.path("live.acr"), sandbox.path("a.acr")).unwrap();
    fs::copy(sandbox.path("live.acr-wal"), sandbox.path("a.acr-wal")).unwrap();
    sandbox.ok(&["scenario", "a.scenario.toml", "-o", "a.acr", "--force"]);
    assert_eq!(sandbox.json(&["info", "a.acr"])["source"], "scenario");
}
