//! `doctor`

use acreplay_content::{
    Color, Frame, Iteration, Light, ParticleEmitterInfo, ParticleType, Record, RecordId, Setup,
};
use serde_json::{Value, json};

use crate::content::dats;
use crate::sandbox::Sandbox;

/// The exit code and what is said of the DATs. No form of the report may name their folder.
fn doctor(sandbox: &Sandbox) -> (i32, Value) {
    let folder = sandbox.path("dats");
    let args = ["doctor", "--dats", folder.to_str().unwrap(), "--json"];
    let [text, ran] = [sandbox.run(&args[..3]), sandbox.run(&args)];
    let private = folder.parent().unwrap().file_name().unwrap().to_str().unwrap();
    assert!(!format!("{text:?}{ran:?}").contains(private), "{text:?}");
    assert_eq!(text.code, ran.code);
    (ran.code, serde_json::from_str::<Value>(&ran.stdout).unwrap()["dats"].take())
}

/// What was found of something, and its cause.
fn found(report: &Value, subject: &str) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    let lines = findings.map(|it| format!("{} ({})", it["what"], it["cause"]).replace('"', ""));
    lines.filter(|line| line.contains(subject)).collect()
}

fn stored(record: impl Into<Record>) -> (u32, Vec<u8>) {
    let record = record.into();
    (record.key().id.0, record.encode().unwrap())
}

#[test]
fn the_machine_is_reported_without_dats() {
    let sandbox = Sandbox::new();
    let output = sandbox.command(&["doctor", "--json"]).env("PATH", "").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let parts = report["machine"].as_array().unwrap();
    let names = Vec::from_iter(parts.iter().map(|part| part["name"].as_str().unwrap()));
    assert_eq!(names, ["adapter", "display", "ffmpeg", "lockstep", "terminal graphics"]);
    assert_eq!([&parts[2]["works"], &parts[4]["works"]], [false, false]);
    assert_eq!((output.status.code(), &report["dats"]), (Some(0), &Value::Null));
}

#[test]
fn the_built_in_world_is_not_taken_for_the_game() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["content", "export", "dats"]);
    let (code, report) = doctor(&sandbox);
    assert_eq!((code, &report["facts_tried"]), (0, &json!(0)));
    assert_eq!((found(&report, "").len(), found(&report, "(other_data)").len()), (1, 1));
    let uses = report["not_modelled"].as_array().unwrap();
    assert!(
        uses.iter().any(|it| it["what"].to_string().contains("sound hooks") && it["uses"] != 0)
    );
}

#[test]
fn each_difference_has_its_likely_cause() {
    let color = Color::rgb(0xFAC800);
    let light = Light { frame: Frame::IDENTITY, color, intensity: 100.0, falloff: 6.0, cone: 0.0 };
    let lamp =
        Setup { id: RecordId(0x0200_0229), lights: [(0, light)].into(), ..Default::default() };
    let burst = ParticleEmitterInfo {
        id: RecordId(0x3200_09C4),
        particle_type: ParticleType::Explode,
        birthrate: 0.2,
        ..Default::default()
    };
    for (iteration, cause) in [(1900, "older"), (2072, "incomplete"), (2100, "patched")] {
        let portal = [stored(lamp.clone()), stored(burst), stored(Iteration::complete(iteration))];
        let (code, report) = doctor(&dats(&portal, &[stored(Iteration::complete(982))]));
        let lamp = "portal record 0x02000229: lights/*/falloff is 6.0, and 5 in retail";
        assert_eq!(found(&report, "0x02000229"), [format!("{lamp} ({cause})")]);
        assert_eq!(found(&report, "0x320009C4"), [""; 0]);
        assert_eq!(
            found(&report, "EnvCell"),
            ["EnvCell records: 0, and 734976 in retail (incomplete)"]
        );
        assert_eq!(code, 1);
    }
}

#[test]
fn files_that_cannot_be_used_are_findings() {
    let (code, report) = doctor(&Sandbox::new());
    assert_eq!((code, found(&report, "cannot be read").len()), (1, 1));

    let sandbox = dats(&[(0x0200_0001, vec![1, 0, 0, 2])], &[]);
    assert_eq!(found(&doctor(&sandbox).1, "(damaged)").len(), 1);
    std::fs::write(sandbox.path("dats/client_cell_1.dat"), "text").unwrap();
    let (code, report) = doctor(&sandbox);
    assert_eq!((code, &report["findings"][0]["file"]), (1, &json!("client_cell_1.dat")));
}
