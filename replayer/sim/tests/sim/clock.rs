use acreplay_content::{DayGroup, Hour, Season};
use acreplay_protocol::Sender;
use acreplay_sim::{
    FrameNumber, Payload, Rules, Settings, Simulation, TimeOverride, parse_seconds,
};

use crate::records::*;
use crate::rig::*;
use crate::wire::*;

fn twenty_groups(settings: Settings) -> Rig {
    let mut region = region(vec![DayGroup::default(); 20]);
    region.year_suffix = "P.Y.".into();
    let hour = |begin, night, name: &str| Hour { begin, night, name: name.into() };
    region.hours = vec![hour(0.0, true, "Darktide"), hour(0.4375, false, "Morntide-and-Half")];
    let month = |first_day, name: &str| Season { first_day, name: name.into() };
    region.seasons = vec![month(0, "Morningthaw"), month(30, "Solclaim")];
    Rig::new(vec![region.into()], settings)
}

fn fraction(rig: &Rig) -> f32 {
    rig.sim.sky().unwrap().day_fraction
}

#[test]
fn frames_are_sixtieths_of_a_second() {
    for (micros, frame) in [(0, 0), (1, 1), (16_666, 1), (16_667, 2), (1_000_000, 60)] {
        assert_eq!(FrameNumber::at_micros(micros), FrameNumber(frame), "{micros}");
    }
    assert_eq!(FrameNumber(11_430).clock(), "3m10.50s");
    assert_eq!(FrameNumber(216_060).clock(), "1h00m01.00s");
    assert_eq!(parse_seconds("3m10.50s"), Some(190.5));
}

#[test]
fn time_zero_is_morningthaw_first_of_year_ten() {
    let mut rig = twenty_groups(Settings::default());
    let sky = rig.sync(0.0).step().sim.sky().unwrap();
    close(sky.day_fraction, 0.4724);
    assert_eq!(sky.date.to_string(), "Morntide-and-Half, Morningthaw 1, 10 P.Y.");
    assert!(!sky.date.night);

    let sky = rig.sync(4020.0).step().sim.sky().unwrap();
    assert_eq!((sky.day, sky.day_fraction, sky.date.night), (1, 0.0, true));
    let sky = rig.sync(time_at(360 + 31, 0.0)).step().sim.sky().unwrap();
    assert_eq!(sky.date.to_string(), "Darktide, Solclaim 2, 11 P.Y.");
}

#[test]
fn day_groups_are_the_published_retail_ones() {
    let mut rig = twenty_groups(Settings::default());
    rig.sync(time_at(39755, 0.5)).log_in(home()).run_to(1);
    rig.sync(time_at(39756, 0.5)).run_to(3);
    rig.sync(302_951_982.696).run_to(5);
    assert_eq!(rig.list("day_group", &["day", "group"]), ["39755 10", "39756 19", "39757 7"]);
    close(fraction(&rig), 0.9505);
}

#[test]
fn midnight_changes_the_day_group_without_a_message() {
    let mut rig = twenty_groups(Settings::default());
    rig.sync(time_at(39757, 0.0) - 10.0).log_in(home()).run_to(700);
    assert_eq!(rig.list("day_group", &["frame", "group"]), ["0 19", "600 7"]);
    assert_eq!(rig.chain("day_group"), ["day_group", "clock_sync"]);
}

#[test]
fn the_clock_runs_at_its_rate_and_not_at_the_tick_size() {
    for (rate, expected) in [(1.0, 1010.0), (3.0, 1030.0)] {
        let mut rig = twenty_groups(settings(|it| it.clock_rate = rate));
        assert_eq!(rig.sync(1000.0).run_to(600).sim.sky().unwrap().server_time, expected);
    }
}

/// ACE 3619: server time rolls back.
#[test]
fn a_rollback_moves_the_sky_by_the_rules_and_never_the_scripts() {
    for (rule_set, decision, expected) in
        [(Rules::Acdream, "followed", 0.25), (Rules::Retail, "ignored_behind", 0.5)]
    {
        let records = vec![figure(), script(1, &[(1.0, call(1, 0.0))])];
        let mut rig = Rig::at_home(records, rules(rule_set));
        rig.send(play(PLAYER, 1)).run_to(89).sync(time_at(DAY, 0.25)).run_to(180);
        assert_eq!(rig.list("clock_sync", &["decision"]), ["set", decision]);
        assert_eq!(rig.list("clock_sync", &["correction"])[1], "-1906.5");
        close(fraction(&rig), expected);
        assert_eq!(rig.frames_of("call_pes"), [60, 120, 180]);
    }
}

#[test]
fn the_clients_estimate_serves_only_until_the_server_speaks() {
    let mut rig = Rig::new(vec![], Settings::default());
    assert!(rig.step().sim.sky().is_none());
    rig.input(Sender::Client, Payload::Time(100.0)).step();
    assert_eq!(rig.sim.sky().unwrap().server_time, 100.0);
    rig.sync(200.0).input(Sender::Client, Payload::Time(900.0)).sync(-1.0).step();
    assert_eq!(rig.sim.sky().unwrap().server_time, 200.0);
    assert_eq!(rig.list("clock_sync", &["decision"]), ["set", "followed", "ignored_invalid"]);
}

#[test]
fn the_override_lasts_until_the_next_sync() {
    let time = TimeOverride { frame: FrameNumber(10), fraction: 0.75 };
    let mut rig = Rig::at_home(vec![], settings(|it| it.override_time = Some(time)));
    close(fraction(rig.run_to(9)), 0.5);
    assert_eq!(fraction(rig.run_to(100)), 0.75);
    close(fraction(rig.sync(time_at(DAY, 0.5)).step()), 0.5);
    assert_eq!(rig.list("time_override", &["frame", "fraction"]), ["10 0.75", "101 null"]);
}

#[test]
fn the_pin_outranks_sync_and_override_while_the_date_advances() {
    let mut rig = twenty_groups(settings(|it| {
        it.override_time = Some(TimeOverride { frame: FrameNumber(0), fraction: 0.75 });
        (it.pin_time, it.pin_day_group) = (Some(0.25), Some(3));
    }));
    assert_eq!(fraction(rig.sync(time_at(DAY, 0.5)).step()), 0.25);
    let sky = rig.sync(time_at(DAY + 1, 0.9)).step().sim.sky().unwrap();
    assert_eq!((sky.day, sky.day_fraction, sky.day_group), (DAY + 1, 0.25, 3));
}

#[test]
fn impossible_settings_are_refused() {
    type Change = fn(&mut Settings);
    let cases: [(Change, &str); 6] = [
        (|it| it.pin_time = Some(1.0), "not a day fraction"),
        (|it| it.pin_time = Some(f32::NAN), "not a day fraction"),
        (|it| it.pin_day_group = Some(1), "the content has 1"),
        (|it| it.near_radius = 9, "larger than the far radius"),
        (|it| it.far_radius = 200, "limit of 32"),
        (|it| it.clock_rate = -1.0, "clock rate"),
    ];
    for (change, expected) in cases {
        let content = acreplay_content::Content::from_records([]);
        let error = Simulation::new(content, settings(change)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
