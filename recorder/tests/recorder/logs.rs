//! Other clients' logs, as observed runs.

use acreplay_db::{
    FrameValues, HookSpan, Micros, NewRun, NewSession, Outcome, Run, RunSource, Sender, Session,
    SessionWriter, Source, UnixMicros,
};
use acreplay_recorder::{LogKind, Logs, cdb_script};
use proptest::prelude::*;

struct Attached {
    run: Run,
    spans: Vec<HookSpan>,
    frame_times: Vec<FrameValues>,
    warnings: String,
}

/// To a session of one minute that began on 8 April 2020 at 13:48:40 UTC.
fn attach(kind: LogKind, file: impl AsRef<[u8]>, offset: Option<f64>) -> Result<Attached, String> {
    let folder = tempfile::tempdir().unwrap();
    let (path, log) = (folder.path().join("s.acr"), folder.path().join("log"));
    let new = NewSession::new(Source::Live, UnixMicros(1_586_353_720_000_000));
    let (mut writer, at) =
        (SessionWriter::create(&path, &new).unwrap(), ([127, 0, 0, 1], 1).into());
    writer.datagram(Micros(60_000_000), Sender::Client, at, at, b"").unwrap();
    writer.finish(&Outcome::default()).unwrap();
    std::fs::write(&log, file).unwrap();
    let session = Session::open(path).unwrap();
    let mut logs = Logs::new(session.facts().unwrap(), offset);
    logs.read(kind, &log).map_err(|error| error.to_string())?;
    let id = logs.store(&session, NewRun::new("run", RunSource::Observed)).unwrap();
    assert_eq!(session.verify().unwrap().damage, [""; 0]);
    Ok(Attached {
        run: session.runs().unwrap().remove(0),
        spans: session.hook_spans(id).map(Result::unwrap).collect(),
        frame_times: session.frame_times(id).map(Result::unwrap).collect(),
        warnings: logs.warnings().join("\n"),
    })
}

impl Attached {
    fn count(&self, hook: &str) -> Option<u64> {
        self.run.hooks.iter().find(|(name, _)| name == hook).map(|(_, count)| *count)
    }

    fn frames_of(&self, hook: &str) -> Vec<u64> {
        let spans = self.spans.iter().filter(|span| span.hook == hook);
        let calls = spans.flat_map(|span| {
            (0..span.total()).filter_map(|n| Some(span.first_frame? + n / span.count * span.stride))
        });
        let mut frames: Vec<_> = calls.collect();
        frames.sort_unstable();
        frames
    }
}

#[test]
fn an_acdream_log_gives_the_hooks_of_its_scripts_and_no_others() {
    let log = "loading\r\n\
        [pes] enqueue script=0x330007DB owner=0xF0000004 start=12,5166 depth=1\r\n\
        [pes] enqueue script=0x330007DC owner=0xF0000004 start=40.0 depth=2\r\n\
        [pes] fire script=0x330007db owner=0xF0000004 hook=CreateParticle\r\n\
        [pes] missing/empty script=0x33000001 owner=0x000F4241\r\n\
        [pes] fire script=0x330007DB owner=0xF0000004 hook=CreatePar";
    let found = attach(LogKind::Acdream, log, Some(-2.0)).unwrap();
    assert_eq!(found.frames_of("CreateParticleHook::Execute"), [631]);
    let [HookSpan { script, owner, .. }] = &found.spans[..] else { panic!("{:?}", found.spans) };
    assert_eq!((*script, owner.as_deref()), (Some(0x3300_07DB), Some("0xF0000004")));
    assert_eq!(found.count("CallPESHook::Execute"), Some(0));
    assert_eq!((found.count("GameSky::Draw"), found.count("CPhysicsObj::CallPES")), (None, None));
    assert!(found.warnings.contains("line 6: the file ends inside it"), "{}", found.warnings);
}

#[test]
fn frame_times_are_read_by_column_name() {
    let own = "frame,timestamp_ms,timestamp_utc,cpu_us,gpu_us,alloc_bytes\n\
        0,500.000,2020-04-08T13:48:42.0000000Z,16667,-1,9\n\
        1,550.000,2020-04-08T13:48:42.0500000Z,50000,700,9\n";
    let saved =
        "Frames\r\n\r\nGPU_us;Timestamp ms;\"cpu_us\";\r\n;2000,0;16667;\r\n;;;\r\n700;2050;50000";
    let times = |frame, values: &[(&str, u64)]| FrameValues {
        frame,
        values: values.iter().map(|(phase, micros)| (phase.to_string(), *micros)).collect(),
    };
    for file in [own, saved] {
        let mut found = attach(LogKind::Acdream, file, None).unwrap();
        found.frame_times[1].values.sort();
        let expected =
            [times(120, &[("frame", 16667)]), times(123, &[("frame", 50000), ("gpu", 700)])];
        assert_eq!((&found.frame_times[..], found.run.hooks.len()), (&expected[..], 0));
    }
}

#[test]
fn a_cdb_log_counts_records_and_not_the_echo_of_the_script() {
    let echo: String = cdb_script().lines().map(|line| format!("0:000> {line}\r\n")).collect();
    let log = format!(
        "Opened log file 'acreplay-cdb.log'\r\n{echo}\
         0 e Disable Clear 00526ec0 0001 (0001) 0:**** acclient!CreateParticleHook::Execute \
         \".printf \\\"ACR1 CreateParticleHook::Execute f=%u\\\"\"\r\n\
         1 eu 0001 (0001) (acclient!GameSky::UseTime) \".printf \\\"ACR1 GameSky::UseTime f=%u\"\r\n\
         Debugger (not debuggee) time: Wed Apr  8 15:48:48.950 2020 (UTC + 2:00)\r\n\
         ACR1 GameSky::Draw f=0\r\n\
         Debugger (not debuggee) time: Wed Apr  8 15:48:50.000 2020 (UTC + 2:00)\r\n\
         ACR1 GameSky::Draw f=1\r\n\
         ACR1 CallPES f=2 this=*** ERROR: Symbol file could not be found\r\n\
         0a1b2c3d pes=330007db\r\n\
         ACR1 CPhysicsObj::CallPES f=2 this=0a1b2c3d pes=3300"
    );
    let utf16: Vec<u8> =
        format!("\u{FEFF}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [log.as_bytes(), &utf16] {
        let found = attach(LogKind::Cdb, file, None).unwrap();
        assert_eq!(found.frames_of("GameSky::Draw"), [537, 600]);
        assert_eq!(found.frames_of("CPhysicsObj::CallPES"), [601]);
        assert_eq!(found.spans.last().unwrap().script, Some(0x3300_07DB));
        assert_eq!(found.count("CreateParticleHook::Execute"), Some(0));
        assert_eq!((found.count("GameSky::UseTime"), found.run.hooks.len()), (None, 3));
    }
    assert!(attach(LogKind::Cdb, echo, None).err().unwrap().contains("no breakpoint was bound"));
}

#[test]
fn totals_are_read_as_people_type_them() {
    for line in [
        "GameSky::Draw   = 24,576  (60Hz render rate)",
        "gamesky::draw: 24.576",
        "- acclient!GameSky::Draw\t24 576",
        "| `GameSky::Draw` | 24576 |",
        "\"GameSky::Draw\",\"24,576\"",
    ] {
        let notes = format!("Trace of 30 April\n{line}\n`GameSky::UseTime` at `0x005075b0`\n");
        let found = attach(LogKind::Totals, notes, None).unwrap();
        assert_eq!(found.run.hooks, [("GameSky::Draw".to_owned(), 24_576)], "{line}");
        assert_eq!((found.run.frames, found.spans[0].first_frame), (None, None));
    }
}

#[test]
fn every_total_is_counted_whatever_stands_around_it() {
    let expected = [("GameSky::Draw".to_owned(), 24_576), ("CPhysicsObj::CallPES".to_owned(), 372)];
    for file in [
        "function,calls,seconds\nGameSky::Draw,24576,410\nCPhysicsObj::CallPES,372,410\n",
        "Seconds;Hook;Count;\n410;GameSky::Draw;24.576;\n410;CallPES;372;\n410;UseTime;;\n",
        "| Function | Rate | Calls |\n|---|---|---|\n| `Draw` | 60 | 24,576 |\n| CallPES | 0.9 | 372 |\n",
        "function       calls  seconds\nGameSky::Draw  24576  410\nCallPES        372    410\n",
        "Total calls\nGameSky::Draw(int) = 24,576\nCPhysicsObj::CallPES() = 372 (1:1 with CallPESHook)\n",
        "GameSky::Draw = 24,576, CallPES = 372\n",
        "retail: GameSky::Draw:24576; acclient!CPhysicsObj::CallPES: 372 calls in 410 s\n",
    ] {
        let found = attach(LogKind::Totals, file, None).unwrap();
        assert_eq!((&found.run.hooks[..], &*found.warnings), (&expected[..], ""), "{file}");
    }
}

#[test]
fn a_line_that_may_hold_a_total_and_is_not_counted_is_named() {
    for line in
        ["Emitters = 62", "Emitters,62", "CallPES fired 372 times", "372 CallPES", "CallPES: 24.5"]
    {
        let found = attach(LogKind::Totals, format!("A::b = 1\n{line}\n"), None).unwrap();
        assert!(found.warnings.contains("line 2: "), "{line}: {}", found.warnings);
        assert_eq!(found.run.hooks.len(), 1);
    }
    let found = attach(LogKind::Totals, "CallPES;372;410\n", None).unwrap();
    assert_eq!(found.count("CPhysicsObj::CallPES"), Some(372));
    assert!(found.warnings.contains("line 1: it has several numbers"), "{}", found.warnings);
}

#[test]
fn a_count_in_a_table_may_be_a_decimal_unless_that_has_lost_digits() {
    let read = |cell| attach(LogKind::Totals, format!("function,calls\nCallPES,{cell}\n"), None);
    for cell in ["372.0", "3.72E+02"] {
        assert_eq!(read(cell).unwrap().count("CPhysicsObj::CallPES"), Some(372));
    }
    assert!(read("3.72E+05").is_err() && read("372.5").is_err());
}

#[test]
fn a_probe_has_keys_in_any_letter_case_and_unknown_ones_are_named() {
    let pascal = r#"{"Hook":"a","T":5.0,"Count":40,"Script":"0x330007DB","Owner":null}"#;
    let found = attach(LogKind::Probe, pascal, None).unwrap();
    assert_eq!((found.frames_of("a"), &*found.warnings), (vec![300; 40], ""));
    assert_eq!(found.spans[0].script, Some(0x3300_07DB));
    let unknown = "{\"hook\":\"a\"}\n{\"hook\":\"a\",\"time\":5.0,\"counts\":40}\n";
    let said = attach(LogKind::Probe, unknown, None).unwrap().warnings;
    assert!(said.contains(r#"line 2: unknown keys are ignored: "counts", "time""#), "{said}");
}

#[test]
fn only_the_first_sky_pass_of_a_frame_counts_as_a_draw() {
    let script = cdb_script();
    let draw = script.lines().find(|line| line.contains("!GameSky::Draw")).unwrap();
    assert!(
        draw.contains("\".if (poi(@esp+4) == 0) { ") && draw.ends_with("+ 1 }; gc\""),
        "{draw}"
    );
    let log = "ACR1 GameSky::Draw f=0 pass=0\nACR1 GameSky::Draw f=1 pass=1\nACR1 GameSky::Draw f=1 pass=0\n";
    let found = attach(LogKind::Cdb, log, None).unwrap();
    assert_eq!((found.frames_of("GameSky::Draw"), &*found.warnings), (vec![0, 1], ""));
    let earlier = attach(LogKind::Cdb, "ACR1 GameSky::Draw f=0\n", None).unwrap();
    assert!(earlier.warnings.contains("twice the number of frames"), "{}", earlier.warnings);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (kind, file, said) in [
        (LogKind::Totals, "\nA::b = 24.5\n", "line 2: \"24.5\" is not a whole number"),
        (LogKind::Totals, "A::b = 1\nA::b = 2\n", "line 2: A::b is 2 here and 1 on line 1"),
        (LogKind::Totals, "A::b,372,410\n", "line 1: \"372,410\" may be one number or two"),
        (LogKind::Totals, "A::b 372 383\n", "line 1: \"372 383\" may be one number or two"),
        (LogKind::Totals, "hook,calls\nA::b,372,410\n", "line 2: it has 3 cells for 2 columns"),
        (LogKind::Totals, "A::b = 0.908\n", "line 1: \"0.908\" is not a whole number"),
        (LogKind::Totals, "A::b = 1.908 per second\n", "line 1: \"1.908 per second\" is not"),
        (LogKind::Totals, "A::b: 150/min\n", "line 1: \"150/min\" is not"),
        (LogKind::Probe, r#"{"hook":"a","count":1,"Count":2}"#, "line 1: duplicate field `count`"),
        (LogKind::Probe, "{\"hook\":\"a\"}\r{\"t\":1}\r", "line 2: missing field `hook`"),
        (LogKind::Probe, "{\"hook\":\"a\",\"t\":1e300}", "line 1: a time of 1e300 s"),
        (LogKind::Probe, "{\"hook\":\"a\",\"count\":18446744073709551615}", "over the limit"),
        (LogKind::Acdream, "frame;cpu_us\n1;16.667\n", "line 2: cpu_us is \"16.667\""),
        (LogKind::Acdream, "frame,cpu_us\n1,16,667\n", "line 2: it has 3 cells for 2 columns"),
        (LogKind::Acdream, "hello\n", "ACDREAM_DUMP_PLAYSCRIPT"),
        (LogKind::Cdb, " \n", "it is empty"),
    ] {
        let error = attach(kind, file, None).err().unwrap();
        assert!(error.contains(said), "{error}");
    }
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(40))]

    #[test]
    fn spans_give_back_every_probe(probes in prop::collection::vec((0..12u64, 1..3u64), 1..30)) {
        let line = |(frame, count): &(u64, u64)| {
            format!("{{\"frame\": {frame}, \"hook\": \"a\", \"count\": {count}}}\n")
        };
        let found = attach(LogKind::Probe, probes.iter().map(line).collect::<String>(), Some(1.0));
        let calls = probes.iter().flat_map(|&(frame, count)| vec![frame + 60; count as usize]);
        let mut expected: Vec<_> = calls.collect();
        expected.sort_unstable();
        prop_assert_eq!(found.unwrap().frames_of("a"), expected);
    }
}
