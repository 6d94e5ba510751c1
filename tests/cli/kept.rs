//! Files that a release stored. Nothing under `tests/kept` may ever be changed or made again.
//!
//! The session is the scenario beside it, with a saved picture, an observed run, and a run on a few
//! packed records of the built-in world.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn format_1() -> Sandbox {
    copy_of("format-1")
}

fn copy_of(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for file in acreplay_testkit::workspace().join("tests/kept").join(folder).read_dir().unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), sandbox.path("").join(file.file_name())).unwrap();
    }
    sandbox
}

/// rerun 6410: old recordings stop opening.
#[test]
fn a_format_1_session_opens_whole() {
    let sandbox = format_1();
    let counts = json!({
        "ok": true, "datagrams": 75, "clock_syncs": 6, "runs": 3, "events": 1688,
        "packed_records": 140, "pictures": 1, "damage": [], "datagrams_with_secrets": [],
    });
    assert_eq!(sandbox.json(&["verify", "steps.acr"]), counts);
    let info = sandbox.json(&["info", "steps.acr"]);
    assert_eq!((&info["format_version"], &info["duration_s"]), (&json!(1), &json!(12.0)));
    assert_eq!(info["checksums"], json!({ "good": 75, "bad": 0, "unverifiable": 0 }));

    // Typed into the probe file and the CSV that were attached.
    let observed = sandbox.json(&["stats", "steps.acr", "--run", "probe"]);
    assert_eq!(observed["hooks"], json!({ "CallPESHook::Execute": 3, "GameSky::Draw": 2 }));
    let times = sandbox.json(&["sql", "steps.acr", "select sum(ms) as sum from frame_times"]);
    assert_eq!(times[0]["sum"], 16.0 + 17.0);

    // Its settings and packed content are still understood, so only the model version differs.
    let replayed = sandbox.json(&["replay", "steps.acr"]);
    let reason = replayed["stored_run_reason"].as_str().unwrap();
    assert!(reason.contains("model version 1") && !reason.contains(';'), "{reason}");
    assert_eq!((&replayed["settings"]["seed"], &replayed["frames"]), (&json!(7), &json!(721)));
    sandbox.ok(&["compact", "steps.acr"]);
    assert_eq!(sandbox.json(&["verify", "steps.acr"]), counts);
}

#[test]
fn a_format_1_scenario_and_its_expectations_are_read_whole() {
    let ran = format_1().run(&["check", "steps.scenario.toml", "--json"]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(
        (&report["errors"], &report["fixtures"][0]["expectations"]),
        (&json!(0), &json!(24))
    );
}

/// The stored run is from a release build on x86-64 Linux. When a correction to the model touches
/// this traffic, this test needs a newer session beside that one.
#[test]
fn this_build_gives_the_kept_digest_in_any_locale_and_time_zone() {
    let sandbox = copy_of("model-3");
    let kept = sandbox.json(&["info", "steps.acr"])["runs"][0]["digest"].clone();
    assert!(kept.is_string());
    for (locale, zone) in [("C", "UTC"), ("de_DE.UTF-8", "Asia/Kathmandu"), ("tr_TR.UTF-8", "EST")]
    {
        let mut replay = sandbox.command(&["replay", "steps.acr", "--json"]);
        let output = replay.env("LC_ALL", locale).env("TZ", zone).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["digest"], kept, "{locale}");
    }
}
