//! Expectation files, held to one small scenario whose numbers follow by arithmetic.

use std::fs;
use std::path::PathBuf;

use acreplay_db::{HookSpan, NewRun, RunOutcome, RunSource, Session};
use acreplay_fixtures::Scenario;
use acreplay_replayer::{Choices, Replayer, RunOptions};
use proptest::prelude::*;

use super::amount::{Amount, Unit};
use super::*;

/// 600 frames. The guard's `buff` makes one emitter, at frames 120, 240 and 360.
const SCENARIO: &str = r#"
length = 600
settings = { near_radius = 0, far_radius = 0 }
player = { position = { landblock = 0xB0B0, x = 96, y = 96 } }
object = [{ name = "Guard", setup = "figure", script_table = "spells", position = { x = 9, y = 9 } }]
step = [{ at = "2s", every = "2s", repeat = 3, object = "Guard", do = "play", script = "buff" }]
"#;

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(expectations: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::write(folder.path("a.scenario.toml"), SCENARIO).unwrap();
        fs::write(folder.path("a.expect.toml"), expectations).unwrap();
        folder
    }

    /// Puts a session in the place of the scenario.
    fn recorded(&self) -> Session {
        Scenario::read(self.path("a.scenario.toml")).unwrap().record(self.path("a.acr")).unwrap();
        fs::remove_file(self.path("a.scenario.toml")).unwrap();
        Session::open(self.path("a.acr")).unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, options: &Options) -> Outcome {
        run(&find(&[self.path("")]).unwrap(), options, || {}).unwrap().fixtures.remove(0)
    }

    fn check(&self) -> Outcome {
        self.run(&Options::default())
    }

    fn bless(&self) -> (Outcome, String) {
        let outcome = self.run(&Options { bless: true, ..Options::default() });
        (outcome, fs::read_to_string(self.path("a.expect.toml")).unwrap())
    }
}

/// Each case is an inline table, what it finds (empty if it holds), and the frame that differs.
type Case = (&'static str, &'static str, Option<u64>);

#[track_caller]
fn check_cases(section: &str, cases: &[Case], prepare: impl Fn(&Folder)) {
    let tables: Vec<String> = cases.iter().map(|(table, ..)| format!("{{ {table} }},\n")).collect();
    let folder = Folder::with(&format!("{section} = [\n{}]", tables.concat()));
    prepare(&folder);
    let outcome = folder.check();
    assert_eq!(outcome.problem, None);
    for (index, (table, found, frame)) in cases.iter().enumerate() {
        let failure = outcome.failures.iter().find(|failure| failure.line == index + 2);
        let seen = failure.map_or(("", None), |it| (&it.found, it.frame.map(|frame| frame.0)));
        assert_eq!(seen, (*found, *frame), "{table}");
    }
}

#[test]
fn counts() {
    let cases = [
        (r#"hook = "gamesky::usetime", is = 300"#, "", None),
        (r#"hook = "GameSky::UseTime", range = "1..5", is = 2"#, "", None),
        (r#"hook = "GameSky::Draw", is = "500 within 20%""#, "", None),
        (r#"hook = "GameSky::Draw", is = "500 within 99""#, "600", Some(599)),
        (r#"event = "emitter_created", owner = "guard", is = 3"#, "", None),
        (r#"event = "emitter_created", owner = 0x80000001, is = 1"#, "3", Some(240)),
        (r#"event = "emitter_created", owner = 0x50000001, is = 0"#, "", None),
        (r#"event = "emitter_created", is = "at least 4""#, "3", None),
        (r#"event = "emitter_created", range = "2s..4s", is = 1"#, "", None),
        (r#"event = "emitter_created", frames = ["2s", 240, 360]"#, "", None),
        (r#"event = "emitter_created", frames = [120, 238, 360]"#, "[120, 240, 360]", Some(238)),
        (r#"event = "emitter_created", frames = [120, 240]"#, "[120, 240, 360]", Some(360)),
        (r#"event = "emitter_created", first = "1s within 30""#, "120", Some(90)),
        (r#"event = "emitter_created", first = 130"#, "120", Some(120)),
        (r#"event = "call_pes", first = 130"#, "none", Some(130)),
        (r#"hook = "CreateParticleHook::Execute", script = 0x3300F000, is = 3"#, "", None),
        (r#"hook = "CreateParticleHook::Execute", script = 0x3300F001, is = 0"#, "", None),
        (r#"event = "block_tier", where = { landblock = 0xB0B0, to = "Near" }, is = 1"#, "", None),
        (r#"event = "block_tier", settings = { far_radius = 1 }, is = 9"#, "", None),
        (
            r#"event = "emitter_created", owner = "Gaurd", is = 0"#,
            "unknown: unknown object `Gaurd`; did you mean `Guard`?",
            None,
        ),
        (
            r#"event = "emitter_created", where = { blockin = true }, is = 0"#,
            "unknown: unknown field `blockin`; did you mean `blocking`?",
            None,
        ),
        (
            r#"event = "call_pes", range = "teleport:1..", is = 0"#,
            "unknown: there is no teleport:1; the session has 0 of those",
            None,
        ),
    ];
    check_cases("count", &cases, |_| {});
}

#[test]
fn rates_ratios_bursts_and_states() {
    let rates = [
        (r#"event = "emitter_created", per_minute = 18"#, "", None),
        (r#"event = "emitter_created", range = "..7s", per_second = 0.429"#, "", None),
        (r#"event = "emitter_created", per_1000_frames = "at most 4""#, "5.0", Some(360)),
    ];
    check_cases("rate", &rates, |_| {});
    let ratios = [
        (r#"of = "GameSky::Draw", to = "GameSky::UseTime", is = "2 to 1""#, "", None),
        (r#"of = "GameSky::Draw", to = "GameSky::UseTime", is = "1:1""#, "600 to 300", Some(1)),
        (
            r#"of = { event = "call_pes" }, to = { event = "call_pes" }, is = "1 to 1""#,
            "0 to 0",
            None,
        ),
    ];
    check_cases("ratio", &ratios, |_| {});
    let bursts = [
        (r#"hook = "GameSky::UseTime", range = "7..", is = 15, at = 8"#, "", None),
        ("is = 2", "1", Some(120)),
    ];
    check_cases("burst", &bursts, |_| {});
    // Noon, and 9 s of a day of 7620 s.
    let states = [
        (r#"at = "9s", day_fraction = 0.5012, objects = 2, near_blocks = 1"#, "", None),
        (r#"at = "9s", day_fraction = 0.5"#, "0.5012", Some(540)),
    ];
    check_cases("state", &states, |_| {});
}

#[test]
fn an_observed_run_answers_only_for_what_it_measured() {
    let cases = [
        (r#"run = "log", hook = "Own::Hook", is = 30"#, "", None),
        (r#"run = "observed", hook = "Own::Hook", range = "100..130", is = 9"#, "", None),
        (r#"run = "log", hook = "Own::Hook", is = 4"#, "30", Some(110)),
        (r#"run = "log", hook = "GameSky::Draw", is = 7"#, "", None),
        (r#"run = "modelled", hook = "GameSky::Draw", is = 600"#, "", None),
        (
            r#"run = "log", hook = "GameSky::Draw", range = "1s..", is = 7"#,
            "unknown: the run has totals without frames",
            None,
        ),
        (
            r#"run = "log", hook = "Own::Hook", script = 0x33000001, is = 0"#,
            "unknown: the run has calls without a script",
            None,
        ),
        (
            r#"run = "log", hook = "GameSky::UseTime", is = 0"#,
            "unknown: the run did not measure it; it has Own::Hook, GameSky::Draw",
            None,
        ),
        (
            r#"run = "logs", hook = "Own::Hook", is = 0"#,
            "unknown: unknown observed run `logs`; did you mean `log`?",
            None,
        ),
    ];
    check_cases("count", &cases, |folder| {
        let mut run = folder.recorded().add_run(NewRun::new("log", RunSource::Observed)).unwrap();
        for (hook, first_frame, frames, count) in
            [("Own::Hook", Some(100), 10, 3), ("GameSky::Draw", None, 1, 7)]
        {
            let (hook, script, owner) = (hook.to_owned(), None, None);
            let span = HookSpan { hook, script, owner, first_frame, stride: 10, frames, count };
            run.hook_span(&span).unwrap();
        }
        run.finish(&RunOutcome::new(Some(600), None, Default::default())).unwrap();
    });
}

/// Records the scenario with an observed run of 100 frames: one call on frame 10 for each owner.
fn observe(folder: &Folder, owners: &[Option<&str>]) {
    let mut run = folder.recorded().add_run(NewRun::new("log", RunSource::Observed)).unwrap();
    for owner in owners {
        let (hook, owner, first_frame) = ("H::h".to_owned(), owner.map(str::to_owned), Some(10));
        let span =
            HookSpan { hook, script: None, owner, first_frame, stride: 1, frames: 1, count: 1 };
        run.hook_span(&span).unwrap();
    }
    run.finish(&RunOutcome::new(Some(100), None, Default::default())).unwrap();
}

#[test]
fn an_observed_run_answers_only_for_owners_and_frames_that_it_can_tell() {
    const BY_NAME: &str = r#"run = "log", hook = "H::h", owner = "Guard", is = 0"#;
    const PLAYER: &str = r#"run = "log", hook = "H::h", owner = 0x50000001, is = 0"#;
    let cases = [
        (r#"run = "log", hook = "H::h", owner = 0x80000001, is = 1"#, "", None),
        (PLAYER, "", None),
        (BY_NAME, "unknown: the run names no owner `Guard`; it has 0x80000001", None),
        (
            r#"run = "log", hook = "H::h", owner = "sky:7", is = 0"#,
            "unknown: the run names no owner `sky:7`; it has 0x80000001",
            None,
        ),
        (r#"run = "log", hook = "H::h", range = "50..100", is = 0"#, "", None),
        (
            r#"run = "log", hook = "H::h", range = "50..200", is = 0"#,
            "unknown: the run watched only frames 0..100",
            None,
        ),
    ];
    check_cases("count", &cases, |folder| observe(folder, &[Some("0x80000001")]));
    // A debugger's address, which is no object of the session.
    let unknown = "unknown: the run names no owner `0x50000001`; it has 0x0A1B2C30";
    check_cases("count", &[(PLAYER, unknown, None)], |it| observe(it, &[Some("0x0A1B2C30")]));
    let unknown = "unknown: the run has calls without an owner";
    check_cases("count", &[(BY_NAME, unknown, None)], |folder| observe(folder, &[None]));
}

#[test]
fn blessing_a_session_expects_its_observed_run_too() {
    let folder = Folder::with("");
    observe(&folder, &[None, None]);
    let (outcome, text) = folder.bless();
    assert_eq!(outcome.status, Status::Blessed);
    assert!(text.contains("emitter_created = 3\n"), "{text}");
    assert!(text.ends_with("run = \"observed\"\nhook = \"H::h\"\nis = 2\n"), "{text}");
    assert_eq!(folder.check().status, Status::Passed);
}

#[test]
fn a_stored_run_gives_the_first_frame_that_differs() {
    let folder = Folder::with("[[state]]\nat = \"end\"\nday_fraction = 0.5013");
    let mut choices = Choices::default();
    (choices.near_radius, choices.far_radius) = (Some(0), Some(0));
    let mut save = RunOptions::default();
    save.save_as = Some("good".to_owned());
    Replayer::new(folder.recorded(), &choices).unwrap().run(&save, |_| {}).unwrap();
    assert_eq!(folder.check().status, Status::Passed);

    let mut options = Options::default();
    let frame = acreplay_sim::FrameNumber(200);
    options.choices.override_time =
        Some(Some(acreplay_sim::TimeOverride { frame, fraction: 0.25 }));
    let failure = folder.run(&options).failures.remove(0);
    assert_eq!(failure.frame, Some(frame));
    assert!(failure.command.ends_with("a.acr --at 200 --override-time 0.25@200"), "{failure:?}");
}

#[test]
fn mistakes_name_their_line_and_what_was_meant() {
    let cases = [
        ("frame = 1", "1: unknown key `frame`; did you mean `frames`?"),
        ("\n[[count]]\nevent = \"hook\"\niss = 1", "4: unknown key `iss`; did you mean `is`?"),
        ("[hooks]\nCallPES = 1", "2: unknown hook `CallPES`; "),
        ("[hooks]\nGameSky::Draw = 1", "a hook's name goes in quotes"),
        ("[events]\nemiter_created = 1", "did you mean `emitter_created`?"),
        ("[settings]\nrule = 1", "did you mean `rules`?"),
        ("[[rehydration]]\ndecision = \"rehydrate\"\nis = 0", "did you mean `rehydrated`?"),
        ("[[count]]\nevent = \"hook\"", "1: this expects nothing"),
        ("[[count]]\nis = 1", "name either a `hook` or an `event`"),
        ("frames = \"372 within\"", "is not an amount"),
        ("frames\u{A0}= 1", "in place of the U+00A0"),
        ("[[rehydration]]\ndecision = \"other_landblock\"\nis = 0", "for a loading block"),
        ("[[count]]\nevent = \"hook\"\nwhere = { cell = 0xA9B4 }\nis = 0", "`cell` is one cell"),
        ("frames = nan", "is not an amount"),
        ("frames = 1.5", "is not a whole number"),
        ("run = \"log\"\n[events]\nhook = 1", "3: an observed run has only hooks"),
        ("[[image]]\nat = 0\nfile = \"../a.png\"", "in this file's folder"),
        ("[[image]]\nat = 0\nfile = \"a.png\"\nshare = 1", "is a percentage"),
    ];
    for (text, message) in cases {
        let outcome = Folder::with(text).check();
        assert_eq!(outcome.status, Status::Error, "{text}");
        assert!(outcome.problem.as_ref().unwrap().contains(message), "{text}: {outcome:?}");
    }
}

#[test]
fn blessing_changes_only_the_values_that_do_not_hold() {
    let text = |[frames, draws, timeline]: [&str; 3]| {
        format!(
            "# Why.\r\nframes   = {frames} # All.\r\n[hooks]\r\n\"GameSky::Draw\" = {draws}\r\n\
             \"GameSky::UseTime\" = '290 ± 5%'\r\n[[count]]\r\nevent = \"emitter_created\"\r\n\
             frames = {timeline}\r\nis = \"at most 2\"\r\n"
        )
    };
    let folder = Folder::with(&text(["1", "\"100 within 10%\"", "[]"]));
    let (outcome, blessed) = folder.bless();
    assert_eq!(blessed, text(["600", "\"600 within 10%\"", "[120, 240, 360]"]));
    assert_eq!((outcome.status, outcome.blessed.len()), (Status::Failed, 3));
    assert_eq!(outcome.failures[0].expected, "at most 2");
}

#[test]
fn a_file_that_expects_nothing_fails_until_it_is_blessed() {
    let folder = Folder::with("# Kept.\n");
    assert_eq!(folder.check().status, Status::Failed);
    let (outcome, text) = folder.bless();
    assert_eq!(outcome.status, Status::Blessed);
    assert!(text.starts_with("# Kept.\n\n") && text.contains("emitter_created = 3\n"), "{text}");
    assert_eq!(folder.bless().0.status, Status::Passed);
    let (outcome, text) = Folder::with("[hooks]\n").bless();
    assert_eq!((outcome.status, text.as_str()), (Status::Failed, "[hooks]\n"));
}

#[test]
fn a_new_file_holds_without_the_flags_that_it_was_blessed_with() {
    let folder = Folder::with("");
    let mut options = Options { bless: true, ..Options::default() };
    (options.choices.pin_time, options.choices.pin_day_group) = (Some(Some(0.9)), Some(Some(7)));
    folder.run(&options);
    let (outcome, text) = folder.bless();
    assert_eq!(outcome.status, Status::Passed);
    assert!(text.contains("emitter_created = 65\n"), "{text}");
}

#[test]
fn shards_have_every_fixture_once_and_a_lone_expectation_file_fails() {
    let folder = Folder::with("frames = 600");
    fs::create_dir(folder.path("deep")).unwrap();
    for name in ["b.ACR", "deep/c.acr", "lone.expect.toml", ".hidden.acr", "notes.toml"] {
        fs::write(folder.path(name), "").unwrap();
    }
    let all = find(&[folder.path(""), folder.path("a.expect.toml")]).unwrap();
    assert_eq!(all.len(), 4);
    let mut dealt =
        ["1/3", "2/3", "3/3"].map(|it| it.parse::<Shard>().unwrap().of(all.clone())).concat();
    dealt.sort_by_key(|fixture| fixture.path.clone());
    assert_eq!(dealt, all);
    assert!(["0/2", "3/2", "1/0", "1"].iter().all(|shard| shard.parse::<Shard>().is_err()));
    let report = run(&all, &Options::default(), || {}).unwrap();
    assert_eq!((report.passed, report.failed), (1, 3));
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(200))]

    #[test]
    fn what_is_blessed_holds(found in 0.0..1e6f64, text in "[0-9]{1,3}(\\.[0-9]{1,4})?( within [0-9]%?)?") {
        let blessed = Amount::parse(&text, Unit::Decimals(1)).unwrap().blessed(found).unwrap();
        prop_assert!(Amount::parse(blessed.trim_matches('"'), Unit::Decimals(1)).unwrap().holds(found));
    }
}
