//! `why`, `export`, `sql`, and acreplay's own trace.

mod collections;
mod export;
mod messages;
mod sql;
mod why;

use serde_json::Value;

use crate::sandbox::Sandbox;

const WORLD: &str = r#"
length = "40s"
[settings]
near_radius = 1
far_radius = 1
[player]
position = { landblock = 0xA9B4, x = 96, y = 76 }
[[object]]
name = "Guard"
guid = 0x80000001
kind = "creature"
setup = "figure"
script_table = "spells"
position = { x = 96, y = 80 }
"#;

/// Records `s.acr`: a guard in front of the player, and whatever `more` adds.
fn scenario(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("s.toml"), format!("{WORLD}{more}")).unwrap();
    sandbox.ok(&["scenario", "s.toml", "-o", "s.acr"]);
    sandbox
}

/// Records `s.acr` from the built-in storm.
fn storm() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["demo", "--headless", "-o", "s.acr"]);
    sandbox
}

fn read_json(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(sandbox.path(name)).unwrap()).unwrap()
}

#[test]
fn a_profile_trace_has_balanced_spans_and_only_the_tables_that_were_read() {
    let sandbox = scenario("");
    let query = "select count(*) from packets join messages using (datagram)";
    sandbox.ok(&["sql", "s.acr", query, "--profile-trace", "p.json"]);
    let trace = read_json(&sandbox, "p.json");
    let phase =
        |ph: &'static str| trace.as_array().unwrap().iter().filter(move |it| it["ph"] == ph);
    assert_eq!(phase("B").count(), phase("E").count());
    let tables = phase("B").filter_map(|it| it["args"]["table"].as_str());
    assert_eq!(Vec::from_iter(tables.map(|it| it.trim_matches('"'))), ["packets", "messages"]);
}

#[test]
fn rust_log_goes_to_stderr_and_leaves_the_result_alone() {
    let sandbox = scenario("");
    let args = ["sql", "s.acr", "select count(*) from events"];
    let (quiet, loud) =
        (sandbox.ok(&args), sandbox.command(&args).env("RUST_LOG", "info").output());
    let loud = loud.unwrap();
    assert_eq!((quiet.stdout.as_bytes(), quiet.stderr.as_str()), (&loud.stdout[..], ""));
    assert!(String::from_utf8(loud.stderr).unwrap().contains("read table"));
}

#[test]
fn the_manuals_walk_for_an_analyst_works() {
    let manual = include_str!("../../docs/traces.md");
    let (_, walk) = manual.split_once("## From a session to an answer").unwrap();
    let sandbox = Sandbox::new();
    let mut printed = Vec::new();
    for line in walk.split("```").nth(1).unwrap().lines().skip(1) {
        let mut parts = line.split('"');
        let words = parts.next().unwrap().split_whitespace().skip(1);
        printed.push(sandbox.ok(&words.chain(parts.next()).collect::<Vec<_>>()).stdout);
    }
    let rows: Vec<&str> = printed[1].lines().skip(2).flat_map(str::split_whitespace).collect();
    assert_eq!(rows, ["0", "15", "7202", "47"]);
    let read = |name| std::fs::read_to_string(sandbox.path(name)).unwrap();
    assert!(read("burst.json").contains("sky emitter"));
    assert!(read("counts.csv").contains("GameSky::Draw,24576,3600"));
}
