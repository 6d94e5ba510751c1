use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use acreplay_db::Session;
use acreplay_replayer::index::{Index, Indexer};
use acreplay_replayer::{Choices, Function, Replayer};
use serde_json::{Value, json};

use super::{read_json, scenario, storm};
use crate::sandbox::Sandbox;

fn trace(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.ok(&[&["export", "s.acr", "--format", "chrome", "-o", "t", "--force"], flags].concat());
    read_json(sandbox, "t")
}

fn phase<'a>(trace: &'a Value, ph: &str) -> Vec<&'a Value> {
    trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == ph).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The area under a rate, in which a part of a second counts as a whole one.
fn calls(trace: &Value, pid: u64, hook: &str) -> Value {
    let mut samples = phase(trace, "C");
    samples.retain(|it| it["pid"] == pid && it["name"] == hook);
    let areas = samples.windows(2).map(|pair| {
        let [from, to] = [pair[0], pair[1]].map(|it| number(&it["ts"]) / 1e6);
        number(&pair[0]["args"]["per second"]) * (to.ceil() - from.floor())
    });
    json!(areas.sum::<f64>() as u64)
}

#[test]
fn totals_agree_across_stats_sql_trace_and_the_index_of_the_tui() {
    let sandbox = storm();
    let (stats, trace) = (sandbox.json(&["stats", "s.acr"]), trace(&sandbox, &[]));
    assert_eq!(stats["hooks"]["GameSky::Draw"], 24_576);
    assert_eq!(trace["otherData"]["runs"][0]["hooks"], stats["hooks"]);
    let query = "select hook, count,
        (select ifnull(sum(count), 0) from hook_calls c where c.hook = t.hook) as calls,
        (select count(*) from events where details ->> 'hook' || 'Hook::Execute' = t.hook) as events
        from hook_counts t";
    let (rows, steps) = (sandbox.json(&["sql", "s.acr", query]), phase(&trace, "X"));
    assert_eq!(rows.as_array().unwrap().len(), stats["hooks"].as_object().unwrap().len());
    for row in rows.as_array().unwrap() {
        let hook = row["hook"].as_str().unwrap();
        let total = &stats["hooks"][hook];
        assert_eq!([&row["count"], &row["calls"], &calls(&trace, 1, hook)], [total; 3], "{hook}");
        if let Some(name) = hook.strip_suffix("Hook::Execute") {
            let slices = json!(steps.iter().filter(|it| it["args"]["hook"] == name).count());
            assert_eq!([&row["events"], &slices], [total; 2], "{hook}");
        }
    }
    let session = Session::open(sandbox.path("s.acr")).unwrap();
    let replayer = Replayer::new(session, &Choices::default()).unwrap();
    let mut index = Index::new(&replayer);
    Indexer::new(&replayer).for_each(|batch| index.extend(batch));
    for function in Function::all() {
        assert_eq!(stats["hooks"][function.to_string()], index.count(function, &index.window()));
    }
    let part = self::trace(&sandbox, &["--range", "90..1000"]);
    assert_eq!(calls(&part, 1, "GameSky::Draw"), 910);
    assert_eq!(calls(&part, 1, "GameSky::UseTime"), 455);
}

/// perfetto 4280: overlapping slices display wrongly.
#[test]
fn slices_never_overlap_arrows_hit_them_and_counters_only_change() {
    let sandbox = storm();
    let trace = trace(&sandbox, &["--range", "burst:1..burst:1+10s"]);
    let start = number(&trace["otherData"]["first_frame"]);
    let mut burst = phase(&trace, "b");
    burst.retain(|it| it["cat"] == "emitter");
    burst.retain(|it| (start..start + 30.0).contains(&number(&it["args"]["frame"])));
    assert_eq!(BTreeSet::from_iter(burst.iter().map(|it| it["id2"]["local"].as_str())).len(), 47);
    let [begun, ended] =
        ["b", "e"].map(|ph| Vec::from_iter(phase(&trace, ph).iter().map(|it| &it["id2"])));
    assert_eq!(begun, ended);

    let instants = phase(&trace, "i");
    assert_eq!(
        BTreeSet::from_iter(instants.iter().map(|it| it["ts"].to_string())).len(),
        instants.len()
    );

    let (steps, mut free_from) = (phase(&trace, "X"), BTreeMap::new());
    let extent = |it: &Value| number(&it["ts"])..number(&it["ts"]) + number(&it["dur"]);
    for step in &steps {
        let free = free_from.insert(step["tid"].as_u64(), extent(step).end);
        assert!(free.is_none_or(|free| free <= extent(step).start), "{step}");
    }
    let kind_at = |end: &Value| {
        let holds =
            |it: &&&Value| it["tid"] == end["tid"] && extent(it).contains(&number(&end["ts"]));
        steps.iter().find(holds).unwrap()["cat"].as_str().unwrap()
    };
    let arrows = phase(&trace, "s").into_iter().zip(phase(&trace, "f"));
    let arrows = BTreeSet::from_iter(arrows.map(|(from, to)| (kind_at(from), kind_at(to))));
    assert!(arrows.contains(&("script_queued", "hook")), "{arrows:?}");
    assert!(arrows.contains(&("hook", "emitter_created")), "{arrows:?}");

    let mut latest = BTreeMap::new();
    for sample in phase(&trace, "C") {
        assert_ne!(latest.insert(sample["name"].as_str(), &sample["args"]), Some(&sample["args"]));
    }
}

#[test]
fn a_teleport_that_never_completes_is_an_open_span() {
    let step = |at, space| {
        format!(
            "[[step]]\nat = {at}\ndo = 'teleport'\nportal_space = {space}\nto = {{ x = 9, y = 9 }}\n"
        )
    };
    let sandbox = scenario(&(step(60, "60") + &step(180, "'forever'")));
    let trace = trace(&sandbox, &["--kind", "teleport"]);
    let times = |ph| Vec::from_iter(phase(&trace, ph).iter().map(|it| number(&it["ts"]) / 1e6));
    assert_eq!((times("b"), times("e"), times("C")), (vec![1.0, 3.0], vec![2.0], vec![]));
    assert!(phase(&trace, "i").iter().any(|it| it["name"] == "teleport_stuck"));
}

#[test]
fn an_observed_run_is_a_process_of_its_own() {
    let sandbox = scenario("");
    let probe = [(70, 2), (100, 3), (400, 4)].map(|(frame, count)| {
        json!({"frame": frame, "hook": "CPhysicsObj::CallPES", "count": count}).to_string()
    });
    fs::write(sandbox.path("probe.jsonl"), probe.join("\n")).unwrap();
    sandbox.ok(&["attach", "s.acr", "--probe", "probe.jsonl"]);
    assert_eq!(calls(&trace(&sandbox, &[]), 2, "CPhysicsObj::CallPES"), 9);
    assert_eq!(calls(&trace(&sandbox, &["--range", "80.."]), 2, "CPhysicsObj::CallPES"), 7);
}

#[test]
fn csv_goes_to_a_file_or_a_folder_and_replaces_nothing_unasked() {
    let sandbox = scenario("");
    let report = sandbox.json(&["export", "s.acr", "--format", "csv", "-o", "all"]);
    for file in report["files"].as_array().unwrap() {
        let text = fs::read_to_string(sandbox.path(file["file"].as_str().unwrap())).unwrap();
        let query = format!("select * from {}", file["table"].as_str().unwrap());
        assert!(text == sandbox.ok(&["sql", "s.acr", &query, "--csv"]).stdout, "{query}");
        assert_eq!(file["rows"], text.lines().count() - 1);
    }
    assert!(
        sandbox.refused(&["export", "s.acr", "--format", "csv", "-o", "all"]).contains("--force")
    );
    let onto_itself = ["export", "s.acr", "--format", "chrome", "-o", "./s.acr", "--force"];
    assert!(sandbox.refused(&onto_itself).contains("is an input"));
    sandbox.ok(&["export", "s.acr", "-o", "events.csv.gz"]);
    assert!(fs::read(sandbox.path("events.csv.gz")).unwrap().starts_with(&[0x1F, 0x8B]));
}

#[track_caller]
fn check_round_trip(sandbox: &Sandbox, flags: &[&str]) {
    sandbox.ok(&["export", "s.acr", "-o", "out.pcapng.gz"]);
    sandbox.ok(&["import", "out.pcapng.gz", "-o", "back.acr", "--no-run"]);
    let digest = |args: &[&str]| sandbox.json(args)["digest"].as_str().unwrap().to_owned();
    assert_eq!(digest(&["replay", "s.acr"]), digest(&[&["replay", "back.acr"], flags].concat()));
    let packets = |session| {
        sandbox
            .ok(&["sql", session, "select * from packets", "--csv"])
            .stdout
            .replace(&format!(",{session}"), "")
    };
    assert!(packets("s.acr") == packets("back.acr"));
}

#[test]
fn a_scenario_imports_back_given_its_land_and_settings() {
    let sandbox = scenario("");
    sandbox.ok(&["content", "export", "dats"]);
    check_round_trip(&sandbox, &["--dats", "dats", "--near-radius", "1", "--far-radius", "1"]);
}

#[test]
fn every_capture_imports_back_and_its_tables_hold_what_was_counted() {
    let Some(captures) = acreplay_testkit::shared("captures") else { return };
    for name in
        ["retail-academy", "ace-loopback-login", "ace-split-1", "ace-split-2", "ace-midplay-spells"]
    {
        let (sandbox, capture) = (Sandbox::new(), captures.join(format!("{name}.pcap")));
        sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "s.acr", "--no-run"]);
        check_round_trip(&sandbox, &[]);
        let info = sandbox.json(&["info", "s.acr"]);
        for (table, key) in
            [("packets", "datagrams"), ("messages", "messages"), ("clock_syncs", "clock_syncs")]
        {
            let count = |side| format!("count(*) filter (where sender = '{side}') as {side}");
            let query = format!("select {}, {} from {table}", count("client"), count("server"));
            assert_eq!(sandbox.json(&["sql", "s.acr", &query])[0], info[key], "{name} {table}");
        }
    }
}

/// perfetto 99: a trace too large to hold.
#[test]
fn an_hour_is_written_as_it_is_replayed() {
    struct Counted<'a>(&'a Cell<usize>);
    impl std::io::Write for Counted<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.set(self.0.get() + bytes.len());
            Ok(bytes.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let sandbox = Sandbox::new();
    let hour = "length = '1h'\nplayer = { position = { cell = 0x01250116, x = 0, y = 0 } }\n\
        step = [{ at = 1, every = '10s', do = 'play', script = 'heal' }]";
    acreplay_fixtures::Scenario::parse("hour", hour)
        .unwrap()
        .record(sandbox.path("s.acr"))
        .unwrap();
    let session = Session::open(sandbox.path("s.acr")).unwrap();
    let (written, mut halfway) = (Cell::new(0), None);
    acreplay_traces::write_chrome(&session.into(), &mut Counted(&written), |frames| {
        halfway = halfway.or((frames >= 108_000).then(|| written.get()));
    })
    .unwrap();
    // The same happens every ten seconds, so whatever is held back shows as a smaller share.
    assert!(
        (48..=51).contains(&(100 * halfway.unwrap() / written.get())),
        "{halfway:?} {written:?}"
    );
}
