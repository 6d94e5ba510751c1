//! The model version, and what is said of counts and objects that only the model has.

use std::fmt::Write;

use acreplay_db::{NewRun, RunOutcome, RunSource, Session};
use acreplay_sim::MODEL_VERSION;
use serde_json::json;

use super::SPELL;
use crate::sandbox::Sandbox;

#[test]
fn the_fixtures_keep_their_digests_while_the_model_keeps_its_version() {
    let (sandbox, root) = (Sandbox::new(), acreplay_testkit::workspace());
    let mut files: Vec<_> = root.join("fixtures").read_dir().unwrap().flatten().collect();
    files.sort_by_key(|file| file.file_name());
    let mut digests = String::new();
    for file in files {
        let file_name = file.file_name().into_string().unwrap();
        let Some(name) = file_name.strip_suffix(".scenario.toml") else { continue };
        sandbox.ok(&["scenario", file.path().to_str().unwrap(), "-o", name]);
        for rules in ["acdream", "retail"] {
            let report = sandbox.json(&["replay", name, "--rules", rules]);
            writeln!(digests, "{name} {rules} {}", report["digest"].as_str().unwrap()).unwrap();
        }
    }
    let pins = format!("tests/digests/model-{MODEL_VERSION}.txt");
    assert!(
        std::fs::read_to_string(root.join(&pins))
            .is_ok_and(|pinned| pinned.lines().eq(digests.lines())),
        "The digests are not those in {pins}. If the simulation changed, raise MODEL_VERSION and \
         start a new file. Edit this one only if a scenario's traffic or the built-in world changed. \
         They are now:\n{digests}"
    );
}

/// Its newest run is from version 1, which stored no version and missed the spell.
fn with_version_1_run() -> Sandbox {
    let sandbox = Sandbox::with_scenario(SPELL);
    let scenario = acreplay_fixtures::Scenario::parse("spell", SPELL).unwrap();
    scenario.record(sandbox.path("old.acr")).unwrap();
    let [new, old] = ["s.acr", "old.acr"].map(|name| Session::open(sandbox.path(name)).unwrap());
    let mut run = new.runs().unwrap().remove(0);
    assert_eq!(run.model_version(), Some(MODEL_VERSION));
    run.summary.remove("model_version");
    let mut copy = NewRun::new("old", RunSource::Modelled);
    (copy.settings, copy.content) = (run.settings, run.content);
    let mut writer = old.add_run(copy).unwrap();
    for event in new.events(run.id).map(Result::unwrap).filter(|it| it.frame < 600) {
        writer.event(&event).unwrap();
    }
    writer.finish(&RunOutcome::new(run.frames, Some("0".repeat(16)), run.summary)).unwrap();
    sandbox
}

#[test]
fn replay_does_not_compare_a_run_of_another_model_version() {
    let sandbox = with_version_1_run();
    let report = sandbox.json(&["replay", "old.acr", "--save"]);
    assert_eq!(
        (&report["stored_run"], &report["model_version"]),
        (&json!("none"), &json!(MODEL_VERSION))
    );
    assert!(report["stored_run_reason"].as_str().unwrap().contains("model version 1"), "{report}");
    let again = sandbox.json(&["replay", "old.acr"]);
    assert_eq!(
        (&again["stored_run"], &again["stored_run_reason"]),
        (&json!("matches"), &json!(null))
    );
}

#[test]
fn diff_and_bisect_compare_across_model_versions_and_say_so_first() {
    let sandbox = with_version_1_run();
    let change = format!("model version was 1 and is {MODEL_VERSION}");
    let diff = sandbox.run(&["diff", "old.acr", "--no-pictures"]);
    let place = |words: &str| diff.stdout.find(words).unwrap();
    assert!(diff.code == 1 && place(&change) < place("First difference: frame 600"), "{diff:?}");
    let step = sandbox.run(&["bisect", "old.acr", "--judge", "events"]);
    let verdict = step.stdout.lines().last().unwrap();
    assert!(step.code == 1 && verdict.starts_with(&format!("bad: {change}")), "{step:?}");
}

#[test]
fn counts_of_the_built_in_sky_are_marked_wherever_they_are_shown() {
    let sandbox = Sandbox::with_scenario(SPELL);
    sandbox.ok(&["export", "s.acr", "--format", "pcapng", "-o", "real.pcapng"]);
    sandbox.ok(&["import", "real.pcapng", "-o", "real.acr"]);
    let commands: [&[&str]; 7] = [
        &["replay"],
        &["replay", "--json"],
        &["stats"],
        &["stats", "--json"],
        &["diff", "--no-pictures"],
        &["bisect"],
        &["sql", "select content_caveat from runs", "--json"],
    ];
    for command in commands {
        for (session, marked) in [("real.acr", true), ("s.acr", false)] {
            let shown = sandbox.ok(&[&[command[0], session], &command[1..]].concat()).stdout;
            assert_eq!(shown.contains("not the game's"), marked, "{command:?}: {shown}");
        }
    }
}

/// OpenAC 16 and 129: an object that the server forgot long ago is still drawn.
#[test]
fn why_says_when_the_server_has_forgotten_an_object() {
    let away_for = |seconds: u32| {
        let sandbox = Sandbox::with_scenario(&format!(
            r#"{SPELL}
            [[object]]
            name = "Corpse"
            setup = "figure"
            position = {{ x = 90, y = 80 }}
            [[step]]
            at = "15s"
            do = "teleport"
            to = {{ landblock = 0xACB4, x = 96, y = 96 }}
            [[step]]
            at = "{}s"
            do = "teleport"
            to = {{ landblock = 0xA9B4, x = 96, y = 76 }}"#,
            15 + seconds
        ));
        ["30s", "44s"].map(|at| {
            let why = sandbox.ok(&["why", "s.acr", "--at", at, "--object", "Corpse"]).stdout;
            assert!(why.contains("is drawn"), "{why}");
            why.contains("have forgotten it")
        })
    };
    assert_eq!([away_for(20), away_for(35)], [[false, false], [false, true]]);
}
