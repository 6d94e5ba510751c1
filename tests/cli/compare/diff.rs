//! What `diff` compares, and what it refuses.

use acreplay_compare::diff::{Differences, Side};
use acreplay_db::Session;
use serde_json::{Value, json};

use super::world::{self, Fault};
use super::{CREATE_PARTICLE, PLAYER, SCENARIO, recorded, recorded_with_pictures, words};
use crate::sandbox::Sandbox;

fn with_step(step: &str) -> String {
    SCENARIO.replace("step = [", &format!("step = [ {{ {step} }},"))
}

fn stored(sandbox: &Sandbox, name: &str) -> Side {
    let session = Session::open(sandbox.path(name)).unwrap();
    let run = session.runs().unwrap().remove(0);
    Side::stored(session, run).unwrap()
}

#[test]
fn one_extra_event_is_one_difference_though_it_shifts_every_id() {
    let sandbox = recorded();
    sandbox.record("b.acr", &with_step(r#"at = 240, do = "sound", type = 1"#));
    let diff = sandbox.differences("s.acr b.acr");
    let difference = &diff["difference"];
    assert_eq!((&diff["first_frame"], &difference["a"]["event"]), (&json!(240), &Value::Null));
    assert_eq!(difference["b"]["event"]["kind"], "sound");
    assert_eq!(difference["b"]["causes"][0]["kind"], "message");

    let all = Differences::new(&stored(&sandbox, "s.acr"), &stored(&sandbox, "b.acr"));
    assert_eq!(all.map(|it| it.unwrap().frame.0).collect::<Vec<_>>(), [240]);
}

#[test]
fn state_that_no_event_carries_is_placed_to_the_frame_if_both_sides_replay() {
    let sandbox = Sandbox::new();
    for (name, x) in [("a.acr", 97), ("b.acr", 98)] {
        let step = format!(r#"at = 200, do = "move", force = true, to = {{ x = {x}, y = 76 }}"#);
        sandbox.record(name, &with_step(&step));
    }
    let diff = sandbox.differences("a.acr b.acr");
    assert_eq!(
        json!([diff["first_frame"], diff["subsystem"], diff["entity"]]),
        json!([200, "objects", PLAYER])
    );
    assert!(diff["difference"]["b"]["state"].as_str().unwrap().contains("at [98, 76, "));

    let first = Differences::new(&stored(&sandbox, "a.acr"), &stored(&sandbox, "b.acr")).next();
    let place = first.unwrap().unwrap().place();
    assert_eq!(place, "a frame from 0 to 420 (7.00s), in objects");
}

#[test]
fn a_run_whose_dats_are_gone_is_compared_as_it_is_stored() {
    let sandbox = recorded();
    world::write(&sandbox.path("dats"), &[Fault::Timing]);
    sandbox.ok(&words("scenario s.toml -o b.acr --dats dats"));
    let diff = sandbox.differences("s.acr b.acr");
    assert_eq!((&diff["first_frame"], &diff["b"]["content"]), (&json!(240), &json!("dats")));
    assert_eq!(diff["difference"]["b"]["causes"][0]["kind"], "message");
    assert!(sandbox.refused(&words("diff s.acr b.acr --at 0")).contains("cannot draw b.acr"));
    assert!(sandbox.refused(&words("diff b.acr")).contains("pass --dats DIR"));
}

#[test]
fn a_longer_session_differs_where_the_shorter_ends() {
    let sandbox = recorded();
    sandbox.record("b.acr", &SCENARIO.replace("7s", "9s"));
    sandbox.record("c.acr", &SCENARIO.replace("7s", "8s"));
    let diff = sandbox.differences("c.acr b.acr");
    assert_eq!(
        (&diff["first_frame"], &diff["difference"]["evidence"]),
        (&json!(481), &json!("length"))
    );
    assert!(diff["counts"].as_array().unwrap().iter().all(|count| count["passes"] == true));
}

#[test]
fn settings_given_with_two_sessions_replay_both() {
    let sandbox = recorded();
    sandbox.ok(&words("scenario s.toml -o b.acr --seed 5"));
    assert_eq!(sandbox.differences("s.acr b.acr")["setup"], json!(["seed was 0 and is 5"]));
    sandbox.ok(&words("diff s.acr b.acr --seed 7"));
}

#[test]
fn observed_runs_are_compared_by_the_counts_that_both_measured() {
    let sandbox = recorded();
    for (file, count) in [("a", 100), ("b", 107), ("c", 111)] {
        let probe = json!({"hook": CREATE_PARTICLE, "count": count});
        std::fs::write(sandbox.path(file), format!("{probe}\n{}", json!({"hook": file}))).unwrap();
        sandbox.ok(&["attach", "s.acr", "--probe", file, "--name", file]);
    }
    for (flags, code) in [
        ("--against b", 0),
        ("--against c", 1),
        ("--against b --count-tolerance 7%", 0),
        ("--against b --count-tolerance 6.9", 1),
        ("--against c --hook createparticle", 1),
        ("--against c --hook a", 2),
        ("--against c --hook nonesuch", 2),
    ] {
        let ran = sandbox.run(&words(&format!("diff s.acr --run a {flags}")));
        assert_eq!(ran.code, code, "{flags}: {ran:#?}");
    }
    let diff = sandbox.differences("s.acr --run a --against c");
    assert_eq!((&diff["first_frame"], &diff["counts"][1]["b"]), (&Value::Null, &Value::Null));
}

#[test]
fn saved_pictures_outlast_another_save_and_a_compaction_and_are_verified() {
    let Some(sandbox) = recorded_with_pictures() else { return };
    let again = sandbox.draw("render s.acr --at 30 --size 160x90 --save -o a.png").unwrap();
    assert!(again.stdout.contains("Saved 1 picture in the session, with run \"modelled\""));
    sandbox.ok(&words("replay s.acr --save"));
    sandbox.ok(&words("compact s.acr"));
    assert_eq!(sandbox.json(&words("info s.acr"))["runs"][0]["pictures"], 3);
    assert_eq!(sandbox.json(&words("diff s.acr"))["pictures"].as_array().unwrap().len(), 3);

    let file = rusqlite::Connection::open(sandbox.path("s.acr")).unwrap();
    file.execute("UPDATE pictures SET checksum = 0 WHERE name LIKE 'frame 210 %'", []).unwrap();
    let damage = "picture \"frame 210 follow 160x90 faithful\" is damaged";
    let verified = sandbox.run(&words("verify s.acr"));
    assert!(
        verified.code != 0 && format!("{}{}", verified.stdout, verified.stderr).contains(damage)
    );
    assert!(sandbox.refused(&words("diff s.acr")).contains(damage));
}

#[test]
fn pictures_of_another_time_or_weather_are_not_compared() {
    let Some(sandbox) = recorded_with_pictures() else { return };
    for (flags, why) in [
        ("--pin-time 0.9", "and is pinned to 0.9"),
        ("--pin-day-group 3", "the weather was day group 0 and is day group 3"),
    ] {
        let picture = &sandbox.differences(&format!("s.acr {flags}"))["pictures"][0];
        assert!(picture["not_comparable"].as_str().unwrap().contains(why), "{picture}");
        assert_eq!(picture["regions"], Value::Null);
        assert_eq!(
            sandbox.run(&words(&format!("bisect s.acr {flags} --judge pictures"))).code,
            125
        );
    }
}

#[test]
fn bad_usage_names_its_cause() {
    let sandbox = recorded();
    for (line, cause) in [
        ("diff s.acr --run other", "no run called \"other\"; it has [\"modelled\"]"),
        ("diff s.acr gone.acr", "gone.acr"),
        ("diff s.acr --html s.toml", "s.toml exists; pass --force"),
        ("diff s.acr --region sky", "NAME=X,Y,WIDTHxHEIGHT"),
        ("diff s.acr --ignore 0,0,0x5", "X,Y,WIDTHxHEIGHT"),
        ("diff s.acr --ignore gone.png", "gone.png: cannot be read"),
        ("diff s.acr --pixel-share NaN", "from 0 to 100"),
        ("render s.acr --at 0", "--output"),
    ] {
        let said = sandbox.refused(&words(line));
        assert!(said.contains(cause), "{line}: {said}");
    }
}
