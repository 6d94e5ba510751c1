//! `shrink`, with a command that looks for some events.

use serde_json::{Value, json};

use super::words;
use crate::sandbox::{Ran, Sandbox};

/// Forty barrels with scripts. One is hit by an Explode after a minute.
fn crowded() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut text = "length = '90s'\nsettings = { near_radius = 0, far_radius = 0 }\n\
                    player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }\n"
        .to_owned();
    for n in 0..40 {
        text +=
            &format!("[[object]]\nname = 'Barrel {n}'\nposition = {{ x = {}, y = 90 }}\n", 10 + n);
        text += &format!(
            "[[step]]\nat = '{}s'\nobject = 'Barrel {n}'\ndo = 'play'\ntype = 'HealthUpRed'\n",
            40 + n
        );
    }
    sandbox.record(
        "s.acr",
        &(text + "[[step]]\nat = '61s'\nobject = 'Barrel 29'\ndo = 'play'\nscript = 0x33000BAD\n"),
    );
    sandbox
}

fn shrink(sandbox: &Sandbox, flags: &str, script: &str) -> Ran {
    let line = format!("shrink s.acr -o small.acr --json{flags} -- sh -c");
    sandbox.run(&[&words(&line)[..], &[script, env!("CARGO_BIN_EXE_acreplay"), "{}"]].concat())
}

const HAS_SCRIPT: &str = "! \"$0\" events \"$1\" | grep -q 0x33000BAD";

#[test]
fn it_leaves_the_one_object_and_message_that_matter_and_can_be_served() {
    let sandbox = crowded();
    let ran = shrink(&sandbox, " --anonymize", HAS_SCRIPT);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:#?}"));
    assert_eq!(
        (&report["before"]["objects"], &report["after"]["objects"]),
        (&json!(41), &json!(2))
    );
    assert!(report["runs"].as_u64() < Some(60) && report["finished"] == true, "{report}");
    let info = sandbox.json(&words("info small.acr"));
    assert!(info["frames"].as_u64().unwrap() <= 180, "{info}");
    assert_eq!(info["lost_packets"], json!({ "client": 0, "server": 0 }));
    sandbox.ok(&words("verify small.acr"));
    let events = sandbox.ok(&words("events small.acr")).stdout;
    assert!(events.contains("0x33000BAD") && !events.contains("Barrel"), "{events}");
    assert_eq!(events.matches("PlayScript").count(), 1, "{events}");
    if let Some(client) = crate::example::example_client() {
        assert_eq!(sandbox.serve("small.acr --speed 10", &[&client, "--blind"]).0, 0);
    }
}

#[test]
fn a_failure_that_does_not_repeat_is_refused_and_nothing_is_written() {
    let sandbox = crowded();
    for (flags, script, cause) in [
        ("", "echo sound >&2", "ended with exit status: 0 on a copy"),
        ("", "exit 125", "exit status: 125"),
        ("", "test -e ran || { touch ran; exit 1; }", "does not repeat"),
        (" --time-limit 50ms", "sleep 60", "passed the --time-limit"),
    ] {
        let ran = shrink(&sandbox, flags, script);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:#?}");
        assert!(!sandbox.path("small.acr").exists());
    }
    assert!(sandbox.refused(&words("shrink s.acr -o small.acr -- false")).contains("has no {}"));
}

#[test]
fn an_interrupt_leaves_the_best_so_far() {
    let sandbox = crowded();
    // The fifth run is interrupted, and then claims to fail.
    let script = format!(
        "echo >> runs; if [ $(wc -l < runs) = 5 ]; then kill -INT $PPID; sleep 1; exit 1; fi; {HAS_SCRIPT}"
    );
    let report: Value = serde_json::from_str(&shrink(&sandbox, "", &script).stdout).unwrap();
    // The cut at 45 s loses the script, and the one at 67.5 s keeps it.
    assert_eq!(
        (&report["finished"], &report["runs"], &report["after"]["frames"]),
        (&json!(false), &json!(4), &json!(4050))
    );
    assert!(sandbox.ok(&words("events small.acr")).stdout.contains("0x33000BAD"));
}
