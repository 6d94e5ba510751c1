use std::fs;

use acreplay_testkit::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use super::*;

fn span(hook: &str, first_frame: Option<u64>, frames: u64, count: u64) -> HookSpan {
    let hook = hook.to_owned();
    HookSpan { hook, script: None, owner: None, first_frame, stride: 2, frames, count }
}

#[test]
fn a_run_comes_back_whole_while_the_datagrams_are_being_read() {
    let place = Place::with(&[&datagrams(10)[..5], &datagrams(10)[5..]]);
    let session = place.open();
    let mut new = modelled();
    new.settings.insert("seed".to_owned(), json!(7));
    let mut writer = session.add_run(new.clone()).unwrap();
    let events: Vec<_> = (0..10).map(|id| event(id, &format!(r#"{{"n":{id}}}"#))).collect();
    for datagram in session.datagrams() {
        writer.event(&events[datagram.unwrap().index as usize]).unwrap();
    }
    let mut spans = [
        span("Draw", Some(0), 216_000, 1),
        span("Call", None, 1, 372),
        span("Draw", Some(9), 2, 3),
    ];
    (spans[1].script, spans[1].owner) = (Some(0x3300_07DB), Some("sky 4".to_owned()));
    writer.list_hook("Silent");
    spans.iter().for_each(|span| writer.hook_span(span).unwrap());
    let values = |frame, value| FrameValues { frame, values: vec![("sky".to_owned(), value)] };
    let (checkpoints, times) = ([values(0, u64::MAX), values(600, 1)], [values(1, 16_667)]);
    checkpoints.iter().for_each(|digests| writer.checkpoint(digests).unwrap());
    writer.frame_time(&times[0]).unwrap();
    let records = [
        RecordUse { file: ContentFile::Portal, id: 0x1300_0000, hash: Some(u64::MAX) },
        RecordUse { file: ContentFile::Cell, id: 0xA9B4_FFFF, hash: None },
    ];
    records.iter().for_each(|record| writer.record_used(record).unwrap());
    let outcome = RunOutcome::new(Some(601), Some("ab".to_owned()), new.settings.clone());
    let id = writer.finish(&outcome).unwrap();
    compact(&place.path, drop).unwrap();

    let run = session.runs().unwrap().remove(0);
    assert_eq!((run.id, &*run.name, run.source, run.events), (id, "model", new.source, 10));
    assert_eq!((run.frames, run.digest, run.summary), (Some(601), outcome.digest, outcome.summary));
    assert_eq!(run.settings, new.settings);
    let totals = [("Silent", 0), ("Draw", 216_006), ("Call", 372)];
    assert_eq!(run.hooks, totals.map(|(hook, total)| (hook.to_owned(), total)));
    assert_eq!(all(session.events(id)), events);
    assert_eq!(all(session.hook_spans(id)), spans);
    assert_eq!(all(session.checkpoints(id)), checkpoints);
    assert_eq!(all(session.frame_times(id)), times);
    assert_eq!(all(session.records_used(id)), records);
    assert_eq!(session.verify().unwrap().damage, [""; 0]);
    let plain = "SELECT count FROM hook_totals WHERE run = 1 AND hook = 'Call'";
    assert_eq!(place.sql().query_row(plain, [], |row| row.get(0)), Ok(372));
}

fn details() -> impl Strategy<Value = String> {
    let value = prop_oneof![
        any::<u64>().prop_map(|number| json!(number)),
        any::<i64>().prop_map(|number| json!(number)),
        any::<f64>().prop_map(|number| json!([number, { "a": null }])),
        any::<String>().prop_map(|text| json!(text)),
    ];
    let key = prop::sample::select(&["guid", "", "a\n\t\"b", "é"][..]);
    vec((key, value), 0..4).prop_map(|members| serde_json::Value::from_iter(members).to_string())
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn any_events_come_back_as_they_went_in(
        parts in vec((any::<u64>(), any::<Option<u64>>(), any::<String>(), details()), 0..20),
    ) {
        let events: Vec<_> = (parts.into_iter().zip(0..))
            .map(|((frame, cause, kind, details), n)| Event { id: n * n, frame, cause, kind, details })
            .collect();
        let place = Place::with(&[]);
        let mut writer = place.open().add_run(modelled()).unwrap();
        events.iter().for_each(|event| writer.event(event).unwrap());
        let id = writer.finish(&RunOutcome::default()).unwrap();
        prop_assert_eq!(all(place.open().events(id)), events);
    }
}

#[test]
fn events_carry_on_across_chunks() {
    let events: Vec<_> =
        (0..2500).map(|id| event(id, &format!(r#"{{"key {id}":{id}}}"#))).collect();
    let place = Place::with(&[]);
    let mut writer = place.open().add_run(modelled()).unwrap();
    events.iter().for_each(|event| writer.event(event).unwrap());
    let id = writer.finish(&RunOutcome::default()).unwrap();
    assert_eq!(place.sql().query_row("SELECT count(*) FROM chunks", [], |row| row.get(0)), Ok(3));
    assert_eq!(all(place.open().events(id)), events);
}

#[test]
fn an_abandoned_or_failed_run_leaves_the_file_as_it_was() {
    let place = Place::with(&[&datagrams(10)]);
    let before = fs::read(&place.path).unwrap();
    let mut writer = place.open().add_run(modelled()).unwrap();
    writer.event(&event(5, "{}")).unwrap();
    for bad in [event(5, "{}"), event(6, "[]"), event(6, "{} 1"), event(6, &" ".repeat(2 << 20))] {
        assert!(matches!(writer.event(&bad).unwrap_err().kind, ErrorKind::Unstorable(_)));
    }
    assert!(writer.hook_span(&span("Draw", None, u64::MAX, 2)).is_err());
    drop(writer);
    assert_eq!((fs::read(&place.path).unwrap(), place.files()), (before, 1));

    place.sql().execute_batch("DROP TABLE hook_totals").unwrap();
    assert!(place.open().add_run(modelled()).unwrap().finish(&RunOutcome::default()).is_err());
    assert_eq!(place.sql().query_row("SELECT count(*) FROM runs", [], |row| row.get(0)), Ok(0));
}

#[test]
fn two_runs_added_at_once_are_both_kept_under_different_names() {
    let place = Place::with(&[]);
    let writers = [0, 1].map(|_| place.open().add_run(modelled()).unwrap());
    std::thread::scope(|scope| {
        for writer in writers {
            scope.spawn(|| writer.finish(&RunOutcome::default()).unwrap());
        }
    });
    let runs = place.open().runs().unwrap();
    assert_eq!(runs.iter().map(|run| &*run.name).collect::<Vec<_>>(), ["model", "model-2"]);
    assert_eq!((runs[0].frames, &runs[0].digest), (None, &None));
}

#[test]
fn packed_records_are_found_by_file_and_id_from_any_thread() {
    use ContentFile::{Cell, Portal};
    let place = Place::with(&[]);
    let session = place.open();
    session
        .pack([(Cell, u32::MAX, &b"land"[..]), (Portal, u32::MAX, b"old"), (Portal, 1, b"")])
        .unwrap();
    session.pack([(Portal, u32::MAX, b"new")]).unwrap();
    assert_eq!(session.packed_ids().unwrap(), [(Portal, 1), (Portal, u32::MAX), (Cell, u32::MAX)]);
    let look_up = |file, id| {
        std::thread::scope(|scope| scope.spawn(|| session.packed_record(file, id)).join().unwrap())
    };
    assert_eq!(look_up(Portal, u32::MAX).unwrap().unwrap(), b"new");
    assert_eq!(look_up(Portal, 1).unwrap().unwrap(), b"");
    assert_eq!(look_up(Cell, 1).unwrap(), None);

    place.sql().execute_batch("UPDATE packed SET checksum = 0 WHERE key = 1").unwrap();
    let damage = session.verify().unwrap().damage;
    assert!(damage[0].starts_with("packed portal record 0x00000001 is damaged"), "{damage:?}");
}
