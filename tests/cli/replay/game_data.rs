use acreplay_content::world::{BuiltIn, id_named};
use acreplay_content::{Content, HookKind, PhysicsScript};
use serde_json::json;

use super::SPELL;
use crate::sandbox::Sandbox;

fn script(name: &str) -> PhysicsScript {
    let content = Content::new(BuiltIn::with_land());
    (*content.get::<PhysicsScript>(id_named(name).unwrap()).unwrap()).clone()
}

#[test]
fn the_demo_has_one_digest_built_in_exported_and_packed() {
    let sandbox = Sandbox::new();
    let built_in = sandbox.json(&["demo", "-o", "s.acr"]);
    sandbox.ok(&["content", "export", "dats"]);
    let exported = sandbox.json(&["replay", "s.acr", "--dats", "dats"]);
    assert!(
        sandbox.ok(&["pack", "s.acr", "--dats", "dats"]).stderr.contains("must not be published")
    );
    std::fs::remove_dir_all(sandbox.path("dats")).unwrap();
    let packed = sandbox.json(&["replay", "s.acr"]);
    for (report, content) in [(exported, "dats"), (packed, "packed")] {
        assert_eq!(
            (&report["content"], &report["stored_run"]),
            (&json!(content), &json!("matches"))
        );
        assert_eq!(report["digest"], built_in["digest"]);
    }
    sandbox.ok(&["verify", "s.acr"]);
}

#[test]
fn an_edited_script_changes_the_counts_as_worked_out() {
    let sandbox = Sandbox::new();
    let before = sandbox.json(&["demo", "-o", "s.acr"]);
    let mut wind = script("wind");
    let call =
        wind.hooks.iter_mut().find(|it| matches!(it.hook.kind, HookKind::CallPES { .. })).unwrap();
    assert_eq!(std::mem::replace(&mut call.seconds, 9.4), 4.7);
    sandbox.edited_dats("dats", [wind.into()]);

    // The storm lasts from frame 7,202 to 24,575, or 289.55 s: 61 laps of 4.7 s, and 30 of 9.4 s.
    let ran = sandbox.ok(&["replay", "s.acr", "--dats", "dats", "--save", "--json"]);
    let after: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    let calls =
        |report: &serde_json::Value| report["hooks"]["CPhysicsObj::CallPES"].as_u64().unwrap();
    assert_eq!(calls(&before) - calls(&after), 61 - 30);
    assert_eq!(after["digests"]["emitters"], before["digests"]["emitters"]);
    let named = format!("the content differs in portal record {}", id_named("wind").unwrap());
    assert!(ran.stderr.contains(&named), "{}", ran.stderr);

    // The newest run now needs those files.
    assert!(sandbox.refused(&["replay", "s.acr"]).contains("neither given nor packed"));
    assert_eq!(sandbox.json(&["replay", "s.acr", "--no-dats"])["digest"], before["digest"]);
    let from_environment =
        sandbox.command(&["replay", "s.acr"]).env("ACREPLAY_DATS", "dats").output().unwrap();
    assert!(String::from_utf8(from_environment.stdout).unwrap().contains("matches \"modelled-2\""));
}

#[test]
fn a_damaged_record_is_unresolved_and_the_rest_goes_on() {
    let sandbox = Sandbox::with_scenario(SPELL);
    let whole = sandbox.json(&["replay", "s.acr"]);
    let mut mist = script("mist");
    let marker = 1234.5678f64;
    mist.hooks[0].seconds = marker;
    sandbox.edited_dats("dats", [mist.into()]);
    let portal = sandbox.path("dats/client_portal.dat");
    let mut bytes = std::fs::read(&portal).unwrap();
    let time = bytes.windows(8).position(|it| it == marker.to_le_bytes()).unwrap();
    bytes[time + 8] = 99;
    std::fs::write(portal, bytes).unwrap();

    let report = sandbox.json(&["replay", "s.acr", "--dats", "dats"]);
    assert_eq!(report["damaged_records"], 1);
    assert_eq!(report["emitters"]["created"], whole["emitters"]["created"].as_u64().unwrap() - 15);
    assert_eq!(report["hooks"]["CPhysicsObj::CallPES"], whole["hooks"]["CPhysicsObj::CallPES"]);
    let events = sandbox.replayed_events(&["s.acr", "--dats", "dats", "--kind", "unresolved"]);
    let damage = events[0]["damage"].as_str().unwrap();
    for part in ["client_portal.dat", "0x3300F00E", "byte 16", "unknown hook type 99"] {
        assert!(damage.contains(part), "{damage}");
    }
}

#[test]
fn a_script_with_nearly_every_hook_that_calls_itself_replays() {
    let Some(dats) = acreplay_testkit::shared("dats/every-record") else { return };
    let sandbox =
        Sandbox::with_scenario(&SPELL.replace("type = \"Explode\"", "script = 0x33000001"));
    let report = sandbox.json(&["replay", "s.acr", "--dats", dats.to_str().unwrap()]);
    assert_eq!(report["script_requests"], json!({"total": 1, "unresolved": 0}));
    let fired = report["hooks"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, count)| name.ends_with("Hook::Execute") && **count != 0);
    // The file has hooks 1 to 25, other than 5.
    assert_eq!(fired.count(), 24, "{}", report["hooks"]);
}

#[test]
fn missing_game_data_is_named() {
    let sandbox = Sandbox::with_scenario(SPELL);
    assert!(sandbox.refused(&["replay", "s.acr", "--dats", "nowhere"]).contains("nowhere"));
    assert!(sandbox.refused(&["pack", "s.acr"]).contains("--dats DIR"));
    assert!(sandbox.refused(&["replay", "nothing.acr"]).contains("nothing.acr"));
    assert!(!sandbox.path("nothing.acr").exists());
}
