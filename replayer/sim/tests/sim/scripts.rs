use acreplay_content::{HookKind, Record};
use acreplay_sim::{Limit, Settings};

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

const TICK: HookKind = HookKind::NoOp;

/// The player is asked for script 1 on frame 0.
pub(crate) fn playing(mut records: Vec<Record>) -> Rig {
    records.insert(0, figure());
    let mut rig = Rig::at_home(records, Settings::default());
    rig.send(play(PLAYER, 1));
    rig
}

#[test]
fn hooks_fire_by_time_on_even_frames_and_ties_keep_file_order() {
    let hooks = [(1.0, HookKind::AnimationDone), (0.01, TICK), (1.0, TICK), (0.1 + 0.2, TICK)];
    let mut rig = playing(vec![script(1, &hooks)]);
    let fired = ["2 NoOp", "18 NoOp", "60 AnimationDone", "60 NoOp"];
    assert_eq!(rig.run_to(100).list("hook", &["frame", "hook"]), fired);
}

#[test]
fn an_owners_scripts_never_overlap_and_duplicates_are_kept() {
    let mut rig = playing(vec![script(1, &[(0.0, TICK), (1.0, TICK)])]);
    rig.send(create(A, home(), |_| {})).run_to(9).send(play(PLAYER, 1)).send(play(A, 1));
    rig.run_to(200).send(play(PLAYER, 1)).run_to(300);
    let spans = ["0x50000001 0 60", "0x50000001 60 120", "0x8000000A 10 70", "0x50000001 202 262"];
    assert_eq!(rig.list("script_queued", &["owner", "start", "end"]), spans);
    assert_eq!(rig.frames_of("hook"), [0, 10, 60, 60, 70, 120, 202, 262]);
}

#[test]
fn a_loop_does_not_drift() {
    // 0.11 s is 6.6 frames, so rounding each lap to an update would give 450 laps.
    let mut rig = playing(vec![script(1, &[(0.11, call(1, 0.0))])]);
    assert_eq!(rig.run_to(3600).of_kind("call_pes").count(), 545);
}

#[test]
fn a_pause_is_an_upper_bound() {
    let delays = |seed| {
        let records = vec![figure(), script(1, &[(0.0, call(1, 1.0))])];
        let mut rig = Rig::at_home(records, settings(|it| it.seed = seed));
        rig.send(play(PLAYER, 1)).run_to(18_000);
        let delays: Vec<f64> =
            rig.of_kind("call_pes").map(|it| it["delay"].as_f64().unwrap()).collect();
        for (pair, delay) in rig.frames_of("call_pes").windows(2).zip(&delays) {
            let late = (pair[1] - pair[0]) as f64 - delay * 60.0;
            assert!((-0.001..=2.0).contains(&late), "{pair:?} for {delay}");
        }
        delays
    };
    let drawn = delays(0);
    assert!(drawn.iter().all(|delay| (0.0..1.0).contains(delay)));
    // Four standard errors of the mean of about 580 uniform draws.
    assert!((drawn.iter().sum::<f64>() / drawn.len() as f64 - 0.5).abs() < 0.048);
    assert_eq!(drawn, delays(0));
    assert_ne!(drawn, delays(1));
}

#[test]
fn a_table_gives_the_first_entry_that_reaches_the_intensity() {
    let mut records = vec![figure(), table(&[(0.0, 1), (0.5, 2), (1.0, 3)])];
    records.extend([1, 2, 3].map(|number| script(number, &[(0.0, TICK)])));
    let mut rig = Rig::at_home(records, Settings::default());
    for intensity in [0.0, 0.05, 0.5, 1.0, 1.5] {
        rig.send(play_type(PLAYER, 1, intensity));
    }
    rig.send(play_type(PLAYER, 2, 0.0)).step();
    assert_eq!(rig.list("hook", &["script"]), [1, 2, 2, 3].map(|it| script_id(it).to_string()));
    assert_eq!(rig.list("script_refused", &["reason"]), ["no_entry"; 2]);
}

#[test]
fn every_refusal_has_its_reason() {
    // The Setup's table is not the object's.
    let records = vec![
        setup(FIGURE, |it| it.default_script_table = TABLE),
        script(1, &[]),
        script(2, &[(0.0, TICK)]),
    ];
    let mut rig = Rig::at_home(records, Settings::default());
    rig.send(create(A, east(9), |it| it.physics.fields.script_table = None));
    rig.send(play_type(A, 1, 0.0)).send(play_type(PLAYER, 1, 0.0));
    rig.send(play(PLAYER, 1)).send(play(PLAYER, 9)).send(play(A, 2)).step();
    let reasons = ["no_table", "unresolved_table", "empty", "unresolved", "no_entity"];
    assert_eq!(rig.list("script_refused", &["reason"]), reasons);
}

#[test]
fn destroying_an_object_discards_all_that_it_runs() {
    let hooks = [(0.0, emit(0)), (0.0, call(1, 100.0)), (1.0, TICK)];
    let mut rig =
        Rig::at_home(vec![figure(), script(1, &hooks), info(|_| {})], Settings::default());
    rig.send(create(A, home(), |_| {})).send(play(A, 1)).step().send(delete(A, 0)).run_to(7000);
    assert_eq!(rig.frames_of("hook"), [0, 0]);
    assert_eq!(rig.list("scripts_discarded", &["scripts"]), ["2"]);
    assert_eq!((rig.sim.gauges().emitters, rig.sim.gauges().particles), (0, 0));
}

#[test]
fn beyond_96_metres_scripts_run_and_timed_hooks_wait() {
    let records = vec![figure(), script(1, &[(0.5, call(2, 0.1))]), script(2, &[(0.0, TICK)])];
    let mut rig = Rig::at_home(records, Settings::default());
    rig.send(create(A, beside_home(97.0, 0.0), |_| {})).send(play(A, 1)).run_to(599);
    rig.send(teleport(beside_home(2.0, 0.0), 1)).run_to(700);
    assert_eq!(rig.list("hook", &["frame", "hook"]), ["30 CallPES", "600 NoOp"]);
}

#[test]
fn runaway_scripts_hit_a_cap_and_the_replay_goes_on() {
    let cases = [
        (vec![(0.0, call(1, 0.0))], Limit::HooksPerUpdate),
        (vec![(0.5, call(1, 0.0)); 900], Limit::QueuedScripts),
        ([vec![(0.0, call(2, 1e6)); 600], vec![(0.5, call(1, 0.0))]].concat(), Limit::TimedHooks),
        (vec![(0.0, emit(0)); 300], Limit::OwnerEmitters),
    ];
    for (hooks, limit) in cases {
        let mut rig = playing(vec![script(1, &hooks), info(|_| {})]);
        let reached = rig.run_to(60).list("limit_reached", &["limit", "cap"]);
        assert_eq!(reached[0], format!("{} {}", limit.name(), limit.cap()));
    }
    let mut rig = playing(vec![script(1, &[(0.0, call(1, 0.0))])]);
    assert_eq!(rig.run_to(60).frames_of("hook"), [0; 1000]);
}
