use serde_json::{Value, json};

use super::{scenario, storm};
use crate::sandbox::Sandbox;

const CAST: &str = r#"
[[object]]
name = "Pack"
position = { x = 90, y = 80 }
[[object]]
name = "Coin"
setup = "figure"
container = "Pack"
[[object]]
name = "Stranger"
setup = 0x02000001
position = { x = 92, y = 80 }
[[object]]
name = "Guard captain"
guid = 0x80000099
setup = "figure"
position = { x = 94, y = 80 }
at_login = false
[[step]]
at = 30
object = "Guard captain"
do = "play"
type = "HealthUpRed"
[[step]]
at = 60
object = "Guard"
do = "state"
set = ["hidden"]
[[step]]
at = 120
object = "Guard captain"
do = "create"
[[step]]
at = 180
object = "Guard"
do = "delete"
[[step]]
at = 240
do = "teleport"
portal_space = 10
to = { cell = 0x01900100, x = 96, y = 60 }
[[step]]
at = 360
do = "teleport"
portal_space = 10
to = { landblock = 0xB5B4, x = 96, y = 96 }
[[step]]
at = "39s"
do = "log_off"
"#;

fn why(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.json(&[&["why", "s.acr"], flags].concat())
}

fn kinds(answer: &Value) -> Vec<&str> {
    answer["chain"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect()
}

#[test]
fn each_decision_is_named_with_the_message_behind_it() {
    let sandbox = scenario(CAST);
    for (object, at, rules, decision, message) in [
        ("guard", "59", "acdream", "drawn", Some("CreateObject")),
        ("0x80000001", "60", "acdream", "hidden", Some("SetState")),
        ("0x80000001", "180", "acdream", "deleted", Some("DeleteObject")),
        ("Pack", "0", "acdream", "no_mesh", Some("CreateObject")),
        ("Coin", "0", "acdream", "in_container", Some("CreateObject")),
        ("Stranger", "0", "acdream", "unresolved", Some("CreateObject")),
        ("captain", "119", "acdream", "created_later", Some("CreateObject")),
        ("captain", "300", "acdream", "collapsed", Some("UpdatePosition")),
        ("captain", "400", "acdream", "block_not_near", Some("UpdatePosition")),
        ("captain", "35s", "retail", "forgotten", Some("UpdatePosition")),
        ("captain", "end", "acdream", "logged_off", Some("LogOff")),
        ("0x8000abcd", "0", "acdream", "never_created", None),
    ] {
        let answer = why(&sandbox, &["--object", object, "--at", at, "--rules", rules]);
        assert_eq!(answer["decision"], decision, "{answer:#}");
        assert_eq!(answer["drawn"], decision == "drawn");
        let sent = answer["packet"]["message"].as_str().and_then(|it| it.split(' ').nth(1));
        assert_eq!(sent, message, "{answer:#}");
    }
    let held = "A message for it is held until 0x80000099 is created";
    let told = |at| sandbox.ok(&["why", "s.acr", "--object", "captain", "--at", at]).stdout;
    assert_eq!(["29", "30", "120"].map(|at| told(at).contains(held)), [false, true, false]);
    assert!(told("30").contains("it is created only later, at frame 120 (2.00s)"));
}

#[test]
fn a_question_that_has_no_answer_says_why() {
    let sandbox = scenario(CAST);
    for (flags, said) in [
        (&["--at", "0", "--object", "dragon"][..], "no object has \"dragon\""),
        (&["--at", "0", "--object", "a"], "0x80000099 \"Guard captain\""),
        (&["--event", "0"], "has no event 0"),
        (&["--at", "0", "--pixel", "1280,0"], "outside a picture of 1280x720"),
        (&["--object", "Guard"], "--at"),
    ] {
        let refusal = sandbox.refused(&[&["why", "s.acr"], flags].concat());
        assert!(refusal.contains(said), "{refusal}");
    }
}

#[test]
fn a_loop_folds_into_one_link_that_accounts_for_every_event() {
    let sandbox = storm();
    let query = "with recursive chain(id, cause) as (
        select id, cause from events where id = (select max(id) from events where kind = 'call_pes')
        union all select e.id, e.cause from events e join chain on e.id = chain.cause)
        select max(id) as id, count(*) as length from chain";
    let found = &sandbox.json(&["sql", "s.acr", query])[0];
    let answer = why(&sandbox, &["--event", &found["id"].to_string()]);
    let links = answer["chain"].as_array().unwrap();
    assert!(kinds(&answer).contains(&"repeats") && links.len() < 20, "{answer:#}");
    let events = links.iter().map(|link| link["events"].as_u64().unwrap_or(1));
    assert_eq!(json!(events.sum::<u64>()), found["length"]);
    assert!(links.windows(2).all(|pair| pair[0]["cause"] == pair[1]["id"]));
    assert_eq!(links.last().unwrap()["datagram"], answer["packet"]["datagram"]);
}

#[test]
fn a_pixel_goes_back_to_its_packet() {
    let sandbox = scenario("");
    let args = ["why", "s.acr", "--at", "10", "--size", "64x64", "--pixel", "32,32", "--json"];
    let look = |camera| sandbox.run(&[&args[..], &["--camera", camera]].concat());
    // From 2 m east of the guard, at the height of its chest.
    let at_guard = look("98,80,21.2,270,0");
    if at_guard.stderr.contains("adapter") {
        return acreplay_testkit::skip("there is no graphics adapter");
    }
    let answer: Value = serde_json::from_str(&at_guard.stdout).unwrap();
    assert_eq!(answer["packet"]["fields"]["guid"], "0x80000001", "{answer:#}");
    assert_eq!(kinds(&answer), ["entity_built", "object_created", "message"]);
    for (camera, first) in
        [("98,70,22,0,-85", "block_tier"), ("98,70,22,0,85", "sky_object_created")]
    {
        let answer: Value = serde_json::from_str(&look(camera).stdout).unwrap();
        assert_eq!(kinds(&answer)[0], first, "{answer:#}");
        assert!(answer["packet"]["datagram"].is_u64());
    }
}
