//! A client's state probes, from a file, against the model.

use serde_json::{Value, json};

use super::words;
use crate::sandbox::Sandbox;

/// The guard is 0x80000001 and is there throughout. The crate is 0x80000002, from 5 s to 10 s.
const SCENARIO: &str = r#"
length = "20s"
player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }
object = [
    { name = "Guard", kind = "creature", setup = "figure", position = { x = 98, y = 102 } },
    { name = "Crate", setup = "barrel", position = { x = 93, y = 100 }, at_login = false },
]
step = [{ at = "5s", object = "Crate", do = "create" }, { at = "10s", object = "Crate", do = "delete" }]
"#;

fn guard() -> Value {
    json!({ "guid": "0x80000001", "drawn": true, "cell": "0xA9B40025", "x": 98, "y": 102 })
}

/// A client that sends a state each second, with the player and what `objects` gives.
fn attached(objects: impl Fn(u64) -> Vec<Value>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.record("s.acr", SCENARIO);
    let line = |second| {
        let player = json!({ "t": second, "objects": [{ "guid": 0x5000_0001 }], "more": true });
        format!("{player}\n{}\n", json!({ "objects": objects(second) }))
    };
    std::fs::write(sandbox.path("p.jsonl"), (0..=20).map(line).collect::<String>()).unwrap();
    sandbox.ok(&words("attach s.acr --probe p.jsonl"));
    sandbox
}

fn with_crate(seconds: std::ops::Range<u64>) -> impl Fn(u64) -> Vec<Value> {
    move |second| {
        let known = seconds.contains(&second).then(|| json!({ "guid": "0x80000002" }));
        [guard()].into_iter().chain(known).collect()
    }
}

/// The frame, the guid and the kind of the first difference.
fn parting(sandbox: &Sandbox, flags: &str) -> Option<(u64, String, String)> {
    let ran =
        sandbox.run(&words(&format!("diff s.acr --run modelled --against observed --json{flags}")));
    let diff: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    assert_eq!(ran.code, i32::from(diff["identical"] == false));
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    Some((
        diff["first_frame"].as_u64()?,
        text(&diff["entity"]),
        text(&diff["state"]["difference"]["kind"]),
    ))
}

#[test]
fn a_client_may_be_late_by_the_loading_time_and_no_more() {
    let at = |frame, kind: &str| Some((frame, "0x80000002".to_owned(), kind.to_owned()));
    assert_eq!(parting(&attached(with_crate(5..10)), ""), None);
    assert_eq!(parting(&attached(with_crate(7..12)), ""), None);
    assert_eq!(parting(&attached(with_crate(8..10)), ""), at(7 * 60, "missing"));
    assert_eq!(parting(&attached(with_crate(5..13)), ""), at(12 * 60, "extra"));
    assert_eq!(parting(&attached(with_crate(5..13)), " --loading-time 3s"), None);
    assert_eq!(parting(&attached(with_crate(6..10)), " --loading-time 0"), at(5 * 60, "missing"));
}

#[test]
fn an_object_that_is_misplaced_or_not_drawn_is_named_with_its_packet() {
    let changed = |key: &'static str, value: Value| {
        attached(move |second| {
            let mut objects = with_crate(5..10)(second);
            if second >= 15 {
                objects[0][key] = value.clone();
            }
            objects
        })
    };
    let at = |kind: &str| Some((15 * 60, "0x80000001".to_owned(), kind.to_owned()));
    assert_eq!(parting(&changed("drawn", json!(false)), ""), at("not_drawn"));
    assert_eq!(parting(&changed("drawn", Value::Null), ""), None);
    let moved = changed("x", json!(101));
    assert_eq!((parting(&moved, ""), parting(&moved, " --distance 3.5")), (at("misplaced"), None));
    let said = moved.run(&words("diff s.acr --run modelled --against observed")).stdout;
    for words in [
        "\"Guard\" is misplaced in the client, by 3.0 m",
        "at 101.0, 102.0, ?",
        "at 98.0, 102.0, 20.0",
        "CreateObject",
    ] {
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_stored_run_is_held_to_one_object() {
    let sandbox = attached(with_crate(7..10));
    for (table, found) in [
        ("name = 'crate'\nby = '7s'\nuntil = '9s'\nknown = true", ""),
        ("name = 'Crate'\nby = '6s'\nknown = true", "not known; it holds on frame 420"),
        ("name = 'Crate'\nby = '7s'\nuntil = '11s'\nknown = true", "not known"),
        (
            "name = 'Crate'\nby = '8s'\ndrawn = true",
            "unknown: the client's probes do not give `drawn`",
        ),
        ("name = 'Crat'\nby = '1s'\nknown = false", "unknown: unknown object"),
        ("guid = 0x80000001\nby = 'end'\ncell = 0xA9B40025", ""),
        ("name = 'Guard'\nby = 'end'\ncell = 0xA9B40026", "drawn, in 0xA9B40025"),
        // The same point, counted from the landblock to the west.
        ("name = 'Guard'\nby = 'end'\ncell = 0xA8B40001\nposition = { x = 290 }", ""),
        ("name = 'Guard'\nby = 'end'\nposition = { x = 99, y = 103 }\nwithin = 1.4", "drawn, in"),
        ("name = 'Guard'\nby = 'end'\nposition = { x = 99, y = 103 }\nwithin = 1.5", ""),
    ] {
        std::fs::write(
            sandbox.path("s.expect.toml"),
            format!("[[object]]\nrun = 'observed'\n{table}"),
        )
        .unwrap();
        let ran = sandbox.run(&words("check s.acr --json"));
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        let said = report["fixtures"][0]["failures"][0]["found"].as_str().unwrap_or_default();
        assert!(
            ran.code == i32::from(!found.is_empty()) && said.starts_with(found),
            "{table}: {ran:#?}"
        );
    }
}

#[test]
fn a_mistake_in_a_list_names_its_line() {
    let sandbox = attached(|_| Vec::new());
    for (text, cause) in [
        (r#"{"t": 1, "objects": [{"drawn": true}]}"#, "line 1: object 1: missing field `guid`"),
        (r#"{"objects": []}"#, "line 1: a list of objects needs its time"),
        (r#"{"t": 1, "objects": [{"guid": 1}, {"guid": 1}]}"#, "twice in one list"),
        (
            "{\"t\": 2, \"objects\": []}\n{\"t\": 1, \"objects\": []}",
            "line 2: a state of frame 60 follows",
        ),
    ] {
        std::fs::write(sandbox.path("bad.jsonl"), text).unwrap();
        let said = sandbox.refused(&words("attach s.acr --probe bad.jsonl"));
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn openacs_checkpoints_become_totals() {
    let sandbox = attached(|_| Vec::new());
    let line = |name, particles| {
        let resources = json!({ "particles": particles, "viewerCell": 7 });
        format!(
            "{}\n",
            json!({ "name": name, "timestampUtc": "2020-01-01T00:00:00Z", "resources": resources })
        )
    };
    std::fs::write(sandbox.path("c.jsonl"), line("town", 12) + &line("cave", 0)).unwrap();
    sandbox.ok(&words("attach s.acr --totals c.jsonl --name openac"));
    let runs = acreplay_db::Session::open(sandbox.path("s.acr")).unwrap().runs().unwrap();
    let totals = [("town::particles", 12), ("cave::particles", 0)]
        .map(|(name, count)| (name.to_owned(), count));
    assert_eq!(runs.last().unwrap().hooks, totals);
}
