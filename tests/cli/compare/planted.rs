//! Regressions planted in the content and the settings, which `diff` must name.

use serde_json::{Value, json};

use super::world::{self, Fault};
use super::{CREATE_PARTICLE, PLAYER, recorded, recorded_with_pictures};
use crate::sandbox::Sandbox;

#[track_caller]
fn planted(sandbox: &Sandbox, fault: Fault) -> Value {
    world::write(&sandbox.path("dats"), &[fault]);
    sandbox.differences("s.acr --dats dats")
}

fn place(diff: &Value) -> Value {
    json!([diff["first_frame"], diff["subsystem"], diff["entity"]])
}

/// For each picture, the regions that fail.
fn failing_regions(diff: &Value) -> Vec<Vec<&str>> {
    let pictures = diff["pictures"].as_array().unwrap().iter();
    let regions = pictures.map(|picture| picture["regions"].as_array().unwrap().iter());
    let failing = regions.map(|regions| regions.filter(|region| region["passes"] == false));
    failing.map(|regions| regions.map(|it| it["region"].as_str().unwrap()).collect()).collect()
}

#[test]
fn the_same_world_from_files_is_no_difference() {
    let Some(sandbox) = recorded_with_pictures() else { return };
    world::write(&sandbox.path("dats"), &[]);
    let diff = sandbox.json(&["diff", "s.acr", "--dats", "dats"]);
    assert_eq!((&diff["identical"], place(&diff)), (&json!(true), json!([null, null, null])));
    assert_eq!(failing_regions(&diff), [[""; 0]; 3]);
}

#[test]
fn a_scripts_timing() {
    let sandbox = recorded();
    let diff = planted(&sandbox, Fault::Timing);
    assert_eq!(place(&diff), json!([240, "scripts", PLAYER]));
    assert_eq!(diff["setup"], json!(["PhysicsScript 0x3300F002 differs"]));

    let text = sandbox.run(&["diff", "s.acr", "--dats", "dats"]).stdout;
    let order =
        ["0x3300F002 differs", "end was 330 and is 300", "because the server sends", "Counts"];
    assert!(order.map(|part| text.find(part).unwrap_or_else(|| panic!("{text}"))).is_sorted());
}

#[test]
fn a_lost_emitter() {
    let Some(sandbox) = recorded_with_pictures() else { return };
    let diff = planted(&sandbox, Fault::LostHook);
    assert_eq!(place(&diff), json!([340, "scripts", PLAYER]));
    assert_eq!(diff["difference"]["a"]["event"]["fields"]["hook"], "CreateParticle");
    assert_eq!(diff["difference"]["b"]["event"], Value::Null);
    let row =
        json!({"hook": CREATE_PARTICLE, "script": "0x3300F003", "a": 2, "b": 1, "passes": false});
    assert!(diff["counts"].as_array().unwrap().contains(&row), "{diff:#}");
    assert_eq!((&diff["region"], failing_regions(&diff)[1].len()), (&json!("effect"), 0));

    assert_eq!(place(&planted(&sandbox, Fault::LostRecord)), json!([340, "emitters", PLAYER]));
}

#[test]
fn a_fog_colour() {
    let Some(sandbox) = recorded_with_pictures() else { return };
    let diff = planted(&sandbox, Fault::RedFog);
    assert_eq!(place(&diff), json!([60, "sky", null]));
    let [dungeon, town, _] = &failing_regions(&diff)[..] else { panic!("{diff:#}") };
    assert!(dungeon.is_empty() && town.contains(&"terrain"), "{diff:#}");
}

#[test]
fn a_texture() {
    let Some(sandbox) = recorded_with_pictures() else { return };
    let diff = planted(&sandbox, Fault::Texture);
    assert_eq!((place(&diff), &diff["region"]), (json!([210, "render", null]), &json!("terrain")));
    assert_eq!((&diff["difference"], &failing_regions(&diff)[1]), (&Value::Null, &vec!["terrain"]));

    sandbox.ok(&["diff", "s.acr", "--dats", "dats", "--no-pictures"]);
    sandbox.ok(&["diff", "s.acr", "--dats", "dats", "--ignore", "0,30,160x60"]);
    let blind = sandbox.refused(&["diff", "s.acr", "--dats", "dats", "--ignore", "0,0,160x90"]);
    assert!(blind.contains("every pixel is ignored"), "{blind}");
}

#[test]
fn a_streaming_radius() {
    let diff = recorded().differences("s.acr --near-radius 0");
    assert_eq!(place(&diff), json!([60, "streaming", "0xA8B3FFFF"]));
    assert_eq!(diff["setup"], json!(["near_radius was 1 and is 0"]));
}
