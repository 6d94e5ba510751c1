use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn the_demo_gives_the_counts_of_the_retail_trace() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&["demo", "--headless", "-o", "s.acr"]);
    let count = |hook: &str| report["hooks"][hook].as_u64().unwrap();
    assert_eq!((&report["frames"], &report["content"]), (&json!(24_576), &json!("built-in")));
    assert_eq!(count("GameSky::Draw"), 24_576);
    assert_eq!(count("GameSky::UseTime"), 12_288);
    assert_eq!(count("GameSky::CreateDeletePhysicsObjects"), 12_288);
    assert_eq!(count("CreateParticleHook::Execute"), 62);
    assert_eq!(count("CPhysicsObj::create_particle_emitter"), 62);
    assert_eq!(count("CPhysicsObj::CallPES"), count("CallPESHook::Execute"));
    assert!((335..=409).contains(&count("CPhysicsObj::CallPES")));
    let bursts = report["emitters"]["bursts"].as_array().unwrap().iter();
    let bursts: Vec<_> =
        bursts.map(|it| (it["number"].as_u64(), it["emitters"].as_u64().unwrap())).collect();
    assert_eq!(bursts, [(None, 15), (Some(1), 47)]);
    assert_eq!((&report["teleports"], &report["stored_run"]), (&json!(2), &json!("matches")));

    // The stored run and the events tell the same story.
    let stats = sandbox.json(&["stats", "s.acr"]);
    assert_eq!((&stats["hooks"], &stats["source"]), (&report["hooks"], &json!("modelled")));
    let per_minute = stats["rates"]["CPhysicsObj::CallPES"]["per_minute"].as_f64().unwrap();
    assert!((per_minute - count("CPhysicsObj::CallPES") as f64 * 3600.0 / 24_576.0).abs() < 1e-9);
    let events = sandbox.replayed_events(&["s.acr", "--kind", "call_pes,REHYDRATION"]);
    assert_eq!(
        events.iter().filter(|it| it["kind"] == "call_pes").count() as u64,
        count("CPhysicsObj::CallPES")
    );
    let rehydrated: Vec<_> = events.iter().filter(|it| it["decision"] == "rehydrated").collect();
    assert_eq!(json!(rehydrated.len()), report["rehydration"]["rehydrated"]);
    let fields: Vec<_> = rehydrated[0].as_object().unwrap().keys().collect();
    assert_eq!(fields, ["id", "frame", "kind", "cause", "guid", "landblock", "decision"]);
    assert_eq!(rehydrated.last().unwrap()["landblock"], "0xA9B4FFFF");
}

#[test]
fn without_a_terminal_the_demo_prints_its_summary_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok(&["demo"]).stdout.contains("62, 15 at load, 47 in burst:1"));
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);

    assert!(sandbox.refused(&["demo", "-o", "away/s.acr"]).contains("there is no folder away"));
    std::fs::write(sandbox.path("s.acr"), "mine").unwrap();
    assert!(sandbox.refused(&["demo", "-o", "s.acr"]).contains("--force"));
    assert!(
        sandbox
            .refused(&["demo", "-o", "s.acr", "--force", "--pin-time", "7"])
            .contains("day fraction")
    );
    assert_eq!(std::fs::read(sandbox.path("s.acr")).unwrap(), b"mine");
}

#[test]
fn moments_and_ranges() {
    let teleport = "\n[[step]]\nat = \"20s\"\ndo = \"teleport\"\nto = { x = 10, y = 10 }\n";
    let sandbox = Sandbox::with_scenario(&format!("{}{teleport}", super::SPELL));
    // The rain's two sounds call each other every 2.8 s, which is 168 frames.
    let cases: [(&str, &[u64]); 7] = [
        ("168..336", &[168]),
        ("..169", &[168]),
        ("2.8S..8.4s", &[168, 336]),
        ("teleport:1..arrival:1", &[1344]),
        ("teleport:1-3s..teleport:1+1", &[1176]),
        ("end-2s..", &[3528]),
        ("55s..1h", &[3360, 3528]),
    ];
    for (range, expected) in cases {
        let events = sandbox.replayed_events(&["s.acr", "--kind", "call_pes", "--range", range]);
        let mut frames: Vec<_> = events.iter().map(|it| it["frame"].as_u64().unwrap()).collect();
        frames.dedup();
        assert_eq!(frames, expected, "{range}");
    }
    let refusals = [
        ("teleport:2..", "there is no teleport:2; the session has 1"),
        ("teleport:0..", "counted from 1"),
        ("2m..", "2m is frame 7200, and the session has frames 0..3600"),
        ("1s-2s..", "is frame -60"),
        ("5..5", "empty range"),
        ("90s", "not a range"),
        ("99999999999999999999999h..", "the session has frames"),
    ];
    for (range, expected) in refusals {
        let said = sandbox.refused(&["events", "s.acr", "--range", range]);
        assert!(said.contains(expected), "{range}: {said}");
    }
    assert!(sandbox.refused(&["events", "s.acr", "--kind", "rehydrate"]).contains("rehydration"));
}

#[test]
fn a_name_cannot_control_the_terminal() {
    let sandbox = Sandbox::with_scenario(&super::SPELL.replace("Wanderer", r"a\u001b[2J\u009d\nb"));
    for format in [&[][..], &["--json"]] {
        let listed =
            sandbox.ok(&[&["events", "s.acr", "--kind", "object_created"], format].concat()).stdout;
        assert!(!listed.contains(['\u{1b}', '\u{9d}']), "{listed:?}");
        assert!(listed.lines().last().unwrap().contains("[2J"), "{listed:?}");
    }
    let created = sandbox.replayed_events(&["s.acr", "--kind", "object_created"]);
    assert_eq!(created[0]["name"], "a\u{1b}[2J\u{9d}\nb");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with_scenario(super::SPELL);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command(&["events", "s.acr"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
