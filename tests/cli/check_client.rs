//! `check -- CLIENT`, with the example client.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use serde_json::Value;

use crate::example::{SCENARIO, example_client};
use crate::sandbox::Sandbox;

fn fixture(sandbox: &Sandbox, name: &str, scenario: &str, expectations: &str) {
    std::fs::create_dir_all(sandbox.path("ci")).unwrap();
    std::fs::write(sandbox.path(&format!("ci/{name}.scenario.toml")), scenario).unwrap();
    std::fs::write(sandbox.path(&format!("ci/{name}.expect.toml")), expectations).unwrap();
}

fn check(sandbox: &Sandbox, flags: &str, client: &[&str]) -> (i32, Value) {
    let words = "check ci --json".split(' ').chain(flags.split_whitespace()).chain(["--"]);
    let ran = sandbox.run(&Vec::from_iter(words.chain(client.iter().copied())));
    (ran.code, serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:#?}")))
}

fn found(report: &Value, fixture: usize) -> Vec<&str> {
    let failures = report["fixtures"][fixture]["failures"].as_array().unwrap();
    failures.iter().map(|it| it["found"].as_str().unwrap()).collect()
}

/// The scenario and the expectations of the manual's page.
fn from_manual(sandbox: &Sandbox) {
    let blocks = include_str!("../../docs/your-client.md").split("```toml\n").skip(1);
    let blocks = Vec::from_iter(blocks.map(|it| it.split("```").next().unwrap()));
    fixture(sandbox, "teleport", blocks[0], &blocks[1..].join("\n"));
}

#[test]
fn the_manuals_fixture_passes_and_fails_with_its_pictures() {
    let (Some(client), true) = (example_client(), crate::lockstep::can_draw_with(&[])) else {
        return;
    };
    let sandbox = Sandbox::new();
    from_manual(&sandbox);
    // No test depends on this machine's speed.
    let path = sandbox.path("ci/teleport.expect.toml");
    std::fs::write(
        &path,
        std::fs::read_to_string(&path)
            .unwrap()
            .replace("[[frame_times]]\np95 = \"at most 50ms\"", ""),
    )
    .unwrap();
    assert_eq!(check(&sandbox, "--lockstep --patience 1s --bless", &[&client]).0, 0);
    assert_eq!(check(&sandbox, "", &[]).1["passed"], 1);

    let (code, report) = check(
        &sandbox,
        "--lockstep --patience 1s --junit r.xml",
        &[&client, "--fault=lost-objects"],
    );
    let found = found(&report, 0);
    assert!(
        code == 1 && found[0] == "not known" && found[1].contains("is missing in the client"),
        "{report:#}"
    );
    let pictures = report["fixtures"][0]["failures"][2]["pictures"].as_array().unwrap();
    assert!(
        pictures.len() == 3
            && pictures.iter().all(|it| sandbox.path(it.as_str().unwrap()).exists())
    );
    assert!(std::fs::read_to_string(sandbox.path("r.xml")).unwrap().contains("town.heat.png"));
    let kept = "check-failures/ci-teleport.scenario.toml/client.acr";
    assert_eq!(sandbox.run(&["diff", kept, "--run", "trial", "--no-pictures"]).code, 1);

    assert_eq!(check(&sandbox, "--lockstep --patience 1s", &[&client]).0, 0);
    assert!(!sandbox.path(kept).parent().unwrap().exists());
}

#[test]
fn what_could_not_be_measured_fails_and_says_why() {
    let (Some(client), sandbox) = (example_client(), Sandbox::new()) else { return };
    let expected = "client = 'only'\n[hooks]\n'CreateParticleHook::Execute' = 3\n[[objects_agree]]\n\
                    [[image]]\nfile = 'a.png'\nat = 60\n[[frame_times]]\np50 = 1000";
    fixture(&sandbox, "a", SCENARIO, expected);
    let mute = ["env", "-u", "ACREPLAY_PROBE", &client, "--blind"];
    let (code, report) = check(&sandbox, "--lockstep", &mute);
    let causes =
        ["did not measure it", "sent no state probe", "never presented one", "gave no frame times"];
    assert!(code == 1 && found(&report, 0).len() == 4, "{report:#}");
    assert!(
        found(&report, 0).iter().zip(causes).all(|(found, cause)| found.contains(cause)),
        "{report:#}"
    );

    let report = check(&sandbox, "", &["false"]).1;
    assert!(
        found(&report, 0).iter().all(|it| it.contains("never entered the world")),
        "{report:#}"
    );
    let report = check(&sandbox, "--lockstep", &[&client, "--blind", "--fault=crash-on-script"]).1;
    assert_eq!(report["fixtures"][0]["crash"]["frame"], 420);
    let (code, report) = check(&sandbox, "", &[]);
    assert_eq!((code, &report["skipped"]), (1, &1.into()));
    assert_eq!(check(&sandbox, "", &["./no-such-client"]).0, 2);
}

#[test]
fn fixtures_run_side_by_side_in_real_time_and_can_be_blessed() {
    let (Some(client), sandbox) = (example_client(), Sandbox::new()) else { return };
    let short = SCENARIO.replace("length = \"8s\"", "length = \"2.5s\"");
    let short = short.split("    { at = \"3s\"").next().unwrap().to_owned() + "]";
    fixture(&sandbox, "counts", &short, "");
    fixture(&sandbox, "times", &short, "[[frame_times]]\np50 = 1");
    assert_eq!(check(&sandbox, "--lockstep --bless --shard 1/2", &[&client, "--blind"]).0, 0);
    let blessed = std::fs::read_to_string(sandbox.path("ci/counts.expect.toml")).unwrap();
    assert!(blessed.contains("is = 2") && blessed.contains("[[objects_agree]]"), "{blessed}");
    // It sleeps for a sixtieth of a second in each frame, so none takes under 1 ms.
    let (code, report) = check(&sandbox, "--runs 2", &[&client, "--blind"]);
    assert!(
        code == 1 && report["passed"] == 1 && found(&report, 1)[0].ends_with(" ms"),
        "{report:#}"
    );
}

#[test]
fn a_table_that_no_client_could_meet_is_refused() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        ("[[count]]\nclient = true\nevent = 'hook'\nis = 1", "a client has no events"),
        ("[[image]]\nclient = true\nfile = 'a.png'\nat = 1", "client = \"only\""),
        ("client = 'yes'\nframes = 1", "true, false or"),
        ("[[object]]\nname = 'Guard'\nby = 1", "expects nothing"),
        ("[[object]]\nname = 'Guard'\nknown = true", "say when"),
        ("[[frame_times]]\np95 = 'at least 3'", "the most milliseconds"),
        ("[[objects_agree]]\nignore = 'mising'", "missing"),
    ] {
        fixture(&sandbox, "a", SCENARIO, text);
        let (code, report) = check(&sandbox, "", &[]);
        assert!(
            code == 2 && report["fixtures"][0]["problem"].as_str().unwrap().contains(cause),
            "{report:#}"
        );
    }
}
