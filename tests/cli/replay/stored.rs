use acreplay_db::{FrameValues, HookSpan, NewRun, RunOutcome, RunSource, Session};
use serde_json::json;

use super::SPELL;
use crate::sandbox::Sandbox;

/// rr 3642: diverges on another machine.
#[test]
fn settings_default_to_the_newest_runs_and_other_ones_are_named() {
    let sandbox =
        Sandbox::with_scenario(&format!("{SPELL}\n[settings]\nseed = 7\npin_time = 0.1\n"));
    let first = sandbox.json(&["replay", "s.acr"]);
    assert_eq!((&first["settings"]["seed"], &first["stored_run"]), (&json!(7), &json!("matches")));

    let other = sandbox.ok(&["replay", "s.acr", "--seed", "8", "--pin-time", "none", "--save"]);
    assert!(
        other.stderr.contains("seed was 7 and is 8; pin_time was 0.1 and is null"),
        "{other:?}"
    );
    assert!(other.stdout.contains("none to compare with") && other.stdout.contains("modelled-2"));
    let newest = sandbox.json(&["replay", "s.acr"]);
    assert_eq!(
        (&newest["settings"]["seed"], &newest["stored_run"]),
        (&json!(8), &json!("matches"))
    );
    assert_ne!(newest["digests"]["emitters"], first["digests"]["emitters"]);
    assert_eq!(newest["digests"]["objects"], first["digests"]["objects"]);
    let older = sandbox.json(&["replay", "s.acr", "--seed", "7", "--pin-time", "0.1"]);
    assert_eq!((&older["digest"], &older["stored_run"]), (&first["digest"], &json!("matches")));
}

#[test]
fn a_stored_run_that_differs_is_exit_1_with_the_first_difference() {
    let sandbox = Sandbox::with_scenario(SPELL);
    // As another build might have stored it: the server's script request went missing.
    let session = Session::open(sandbox.path("s.acr")).unwrap();
    let run = session.runs().unwrap().remove(0);
    let mut new = NewRun::new("older", RunSource::Modelled);
    (new.settings, new.content) = (run.settings, run.content);
    let mut writer = session.add_run(new).unwrap();
    for event in
        session.events(run.id).map(Result::unwrap).filter(|it| !it.details.contains("\"request\""))
    {
        writer.event(&event).unwrap();
    }
    writer.finish(&RunOutcome::new(run.frames, Some("0".repeat(16)), run.summary)).unwrap();

    let ran = sandbox.run(&["replay", "s.acr", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, &report["stored_run"]), (1, &json!("differs")));
    assert_eq!(
        (&report["divergence"]["frame"], &report["divergence"]["subsystem"]),
        (&json!(600), &json!("scripts"))
    );
}

/// OpenTTD 15940: diverges only while debugging.
#[test]
fn tracing_changes_no_digest() {
    let sandbox = Sandbox::with_scenario(SPELL);
    let output = sandbox
        .command(&["replay", "s.acr", "--profile-trace", "own.json"])
        .env("RUST_LOG", "trace")
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("matches"));
    assert!(String::from_utf8(output.stderr).unwrap().contains("replay{frames=3600}"));
    assert!(
        std::fs::read_to_string(sandbox.path("own.json")).unwrap().contains(r#""name":"replay""#)
    );
}

/// rosbag2 395: useless without a sidecar file.
#[test]
fn a_session_copied_alone_to_a_read_only_folder_is_read_and_left_as_it_was() {
    let sandbox = Sandbox::with_scenario(SPELL);
    let (folder, copy) = (sandbox.path("shelf"), sandbox.path("shelf/s.acr"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::copy(sandbox.path("s.acr"), &copy).unwrap();
    let writable = [&copy, &folder].map(|path| {
        let before = std::fs::metadata(path).unwrap().permissions();
        let mut locked = before.clone();
        locked.set_readonly(true);
        std::fs::set_permissions(path, locked).unwrap();
        (path, before)
    });
    let modified = std::fs::metadata(&folder).unwrap().modified().unwrap();
    for command in ["info", "verify", "replay", "stats", "events"] {
        sandbox.ok(&[command, "shelf/s.acr"]);
    }
    sandbox.ok(&["why", "shelf/s.acr", "--event", "9"]);
    sandbox.ok(&["sql", "shelf/s.acr", "select count(*) from packets"]);
    sandbox.ok(&["export", "shelf/s.acr", "--format", "chrome", "-o", "trace.json"]);
    sandbox.ok(&["trim", "shelf/s.acr", "--range", "1s..2s", "-o", "cut.acr"]);
    // Permissions do not stop an administrator, so also see that no file came and went.
    assert_eq!(std::fs::metadata(&folder).unwrap().modified().unwrap(), modified);
    assert_eq!(std::fs::read(&copy).unwrap(), std::fs::read(sandbox.path("s.acr")).unwrap());
    writable.into_iter().for_each(|(path, before)| std::fs::set_permissions(path, before).unwrap());
}

#[test]
fn stats_puts_runs_side_by_side_and_never_takes_unknown_for_zero() {
    let sandbox = Sandbox::with_scenario(SPELL);
    let session = Session::open(sandbox.path("s.acr")).unwrap();
    let mut writer = session.add_run(NewRun::new("seen", RunSource::Observed)).unwrap();
    for (hook, count) in [("GameSky::Draw", 3960), ("GameSky::UseTime", 1619)] {
        let (hook, script, owner) = (hook.to_owned(), None, None);
        writer
            .hook_span(&HookSpan {
                hook,
                script,
                owner,
                first_frame: None,
                stride: 1,
                frames: 1,
                count,
            })
            .unwrap();
    }
    for frame in 1..=200 {
        writer
            .frame_time(&FrameValues { frame, values: vec![("frame".into(), frame * 1000)] })
            .unwrap();
    }
    writer.finish(&RunOutcome::new(None, None, Default::default())).unwrap();

    let newest = sandbox.json(&["stats", "s.acr"]);
    assert_eq!((&newest["run"], &newest["source"]), (&json!("seen"), &json!("observed")));
    let per_draw = json!({"per_minute": null, "per_1000_frames": 1_619_000.0 / 3960.0});
    assert_eq!(newest["rates"]["GameSky::UseTime"], per_draw);
    assert_eq!(newest["hooks"], json!({"GameSky::Draw": 3960, "GameSky::UseTime": 1619}));
    assert_eq!(
        newest["frame_times_ms"]["frame"],
        json!({"p50": 100.0, "p95": 190.0, "p99": 198.0, "worst": 200.0})
    );

    // 3,960 is exactly 10% above 3,600, and 1,619 just over 10% below 1,800.
    let table = sandbox.ok(&["stats", "s.acr", "--run", "modelled", "--by", "script"]).stdout;
    let row = |hook: &str| table.lines().find(|line| line.starts_with(hook)).unwrap().trim_end();
    assert!(row("GameSky::Draw").ends_with("+10.0%"), "{table}");
    assert!(row("GameSky::UseTime").ends_with("-10.1% !"), "{table}");
    assert!(row("CPhysicsObj::CallPES").ends_with("unknown"), "{table}");
    assert!(
        table
            .lines()
            .any(|line| line.starts_with("CreateParticleHook") && line.ends_with("15  0x3300F00E"))
    );
    assert!(
        sandbox
            .refused(&["stats", "s.acr", "--run", "sen"])
            .contains(r#"it has ["modelled", "seen"]"#)
    );
}
