//! `import`

use acreplay_testkit::shared;
use serde_json::json;

use crate::sandbox::Sandbox;

/// A sandbox with a copy of a sample, under a name that says nothing of its format.
fn with_capture(sample: &str) -> Option<Sandbox> {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("in.dat"), std::fs::read(shared(sample)?).unwrap()).unwrap();
    Some(sandbox)
}

const IMPORT: &[&str] = &["import", "in.dat", "-o", "s.acr", "--no-run"];

#[test]
fn import_reports_what_it_stored_and_replaces_only_with_force() {
    let Some(sandbox) = with_capture("captures/ace-loopback-login.pcap") else { return };
    let summary = sandbox.json(IMPORT);
    assert_eq!(summary["datagrams"], json!({"client": 21, "server": 30}));
    assert_eq!(summary["checksums"], json!({"good": 51, "bad": 0, "unverifiable": 0}));
    let creates = json!({
        "sender": "server", "opcode": "0xF745", "type": null, "name": "CreateObject", "count": 2,
    });
    assert!(summary["message_kinds"].as_array().unwrap().contains(&creates));

    assert!(sandbox.refused(IMPORT).contains("--force"));
    let ran = sandbox.ok(&[IMPORT, &["--force"]].concat());
    assert!(ran.stdout.contains("10 from the client, 25 from the server"), "{ran:?}");
    assert_eq!(ran.stderr, "");
    let said = sandbox.refused(&["import", "in.dat", "-o", "./in.dat", "--force"]);
    assert!(said.contains("is an input"), "{said}");
}

#[test]
fn a_refused_import_leaves_nothing_behind() {
    let Some(sandbox) = with_capture("captures/ace-split-1.pcap") else { return };
    let said = sandbox.refused(&[IMPORT, &["--client", "10.1.1.1"]].concat());
    assert!(said.contains("127.0.0.1:12345"), "{said}");
    assert!(sandbox.refused(&[IMPORT, &["missing.pcap"]].concat()).contains("missing.pcap"));
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_torn_capture_imports_with_a_warning() {
    let Some(sandbox) = with_capture("captures/ace-split-2.pcap") else { return };
    let whole = std::fs::read(sandbox.path("in.dat")).unwrap();
    std::fs::write(sandbox.path("in.dat"), &whole[..whole.len() - 5]).unwrap();
    let ran = sandbox.ok(IMPORT);
    assert!(ran.stderr.starts_with("warning: in.dat: torn at offset"), "{ran:?}");
    assert!(ran.stderr.contains("after 88 packets"), "{ran:?}");
}
