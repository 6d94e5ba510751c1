//! An observed run, with whatever its client measured.

use std::collections::BTreeMap;

use acreplay_db::Run;
use acreplay_replayer::CountSpan;
use acreplay_sim::FrameNumber;
use serde_json::{Map, Value, json};

use super::counters::{Counters, PER_SECOND};
use super::writer::{Anchor, Trace, Track};
use crate::selection::COUNTER;
use crate::{Result, Selection};

/// Returns the run's description and totals.
pub(super) fn write(trace: &mut Trace<'_>, selection: &Selection, run: &Run) -> Result<Value> {
    let (session, frames) = (&selection.session, selection.frames());
    trace.process(&format!("{}: observed in {}", run.name, run.client), None)?;
    let mut totals: BTreeMap<&str, Option<u64>> =
        run.hooks.iter().map(|(hook, _)| (hook.as_str(), Some(0))).collect();
    let mut calls: BTreeMap<String, BTreeMap<u64, u64>> = BTreeMap::new();
    for span in session.hook_spans(run.id) {
        let span = span?;
        let Some(total) = totals.get_mut(span.hook.as_str()) else { continue };
        let Some(timed) = CountSpan::of_stored(&span) else {
            // Nothing tells how many of these fall in a range.
            *total = total.filter(|_| selection.range.is_none()).map(|it| it + span.total());
            continue;
        };
        for (second, count) in timed.within(&frames).by_period(0, FrameNumber::PER_SECOND) {
            *calls.entry(span.hook.clone()).or_default().entry(second).or_default() += count;
            *total = total.map(|total| total + count);
        }
    }

    let mut counters = Counters::new(selection.kinds.has(COUNTER));
    let start_of = |second: u64| {
        FrameNumber(second.saturating_mul(FrameNumber::PER_SECOND).clamp(frames.start, frames.end))
    };
    for (hook, seconds) in &calls {
        for (&second, &count) in seconds {
            counters.set(trace, (hook, PER_SECOND), start_of(second), count as f64)?;
            if !seconds.contains_key(&(second + 1)) {
                counters.set(trace, (hook, PER_SECOND), start_of(second + 1), 0.0)?;
            }
        }
    }
    for times in session.frame_times(run.id) {
        let times = times?;
        for (phase, micros) in times.values.iter().filter(|_| frames.contains(&times.frame)) {
            let counter = (&*format!("frame time: {phase}"), "ms");
            counters.set(trace, counter, FrameNumber(times.frame), *micros as f64 / 1000.0)?;
        }
    }

    // A log of totals alone would otherwise leave its process empty.
    let hooks: Map<_, _> =
        totals.into_iter().map(|(hook, it)| (hook.to_owned(), json!(it))).collect();
    trace.track(Track(1), "totals")?;
    let start = Anchor { track: Track(1), at: FrameNumber(frames.start).into() };
    trace.instant(("totals", "totals"), start, &hooks)?;
    Ok(
        json!({ "run": run.name, "source": run.source.name(), "client": run.client, "hooks": hooks }),
    )
}
