//! The stored runs, and what each measured.

use std::collections::BTreeMap;

use acreplay_content::RecordId;
use acreplay_db::Run;
use acreplay_replayer::{ContentOrigin, CountSpan};
use acreplay_sim::FrameNumber;

use super::{Cell, Column, EachRow, FILE, FRAME, Table, id, integer, real, text};
use crate::{Result, Selection};

pub(super) const RUN: Column = text("run", "The run's name");
const SOURCE: Column = text("source", "`modelled` or `observed`");
const HOOK: Column = text("hook", "Such as `CPhysicsObj::CallPES`");

pub(super) const RUNS: Table = Table {
    name: "runs",
    row: "a stored run",
    indexed: &[],
    read: runs,
    columns: &[
        RUN,
        integer("id", "From 1, in the order in which they were added"),
        SOURCE,
        text("client", "The client that it is an account of"),
        text("build", "That client's version"),
        text("content", "`built-in`, `dats`, `packed` or `unknown`"),
        integer("frames", "Its length; NULL if unknown"),
        id("digest", "NULL for an observed run"),
        text("settings", "A JSON object"),
        text("summary", "A JSON object"),
        integer("model_version", "Of the simulation that made it; NULL for an observed run"),
        text("content_caveat", "Says so if its counts are those of the built-in sky; else NULL"),
        FILE,
    ],
};

pub(super) const HOOK_COUNTS: Table = Table {
    name: "hook_counts",
    row: "a hook that a stored run measured, with its total over that whole run",
    indexed: &[],
    read: hook_counts,
    columns: &[
        RUN,
        SOURCE,
        HOOK,
        integer("count", "As `stats` gives it"),
        real("per_minute", "Over the run's frames; NULL if their number is unknown"),
        FILE,
    ],
};

pub(super) const HOOK_CALLS: Table = Table {
    name: "hook_calls",
    row: "the calls of one hook in one second, for one script and owner",
    indexed: &[],
    read: hook_calls,
    columns: &[
        RUN,
        integer("second", "Of the session, from 0; NULL for calls whose time is unknown"),
        HOOK,
        id("script", "The script or animation that led to them, or NULL"),
        id("owner", "The object, static or sky object, or NULL"),
        integer("count", "Never 0"),
        FILE,
    ],
};

pub(super) const FRAME_TIMES: Table = Table {
    name: "frame_times",
    row: "one phase of one frame that an observed client timed",
    indexed: &["frame"],
    read: frame_times,
    columns: &[
        RUN,
        FRAME,
        text("phase", "As the client names it"),
        real("ms", "How long it took"),
        FILE,
    ],
};

fn runs(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    let source = selection.session.facts()?.source;
    selection.session.runs()?.iter().try_for_each(|run| {
        each(&[
            Cell::text(&run.name),
            u64::from(run.id.number()).into(),
            run.source.name().into(),
            Cell::text(&run.client),
            Cell::text(&run.build),
            Cell::text(&run.content),
            run.frames.into(),
            run.digest.as_deref().into(),
            Cell::Text(serde_json::to_string(&run.settings)?),
            Cell::Text(serde_json::to_string(&run.summary)?),
            run.model_version().map(u64::from).into(),
            ContentOrigin::caveat_of(run, source).into(),
        ])
    })
}

fn hook_counts(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    let facts = selection.session.facts()?;
    for run in selection.session.runs()? {
        let frames = facts.frames_counted(&run).filter(|frames| *frames > 0);
        let Run { name, source, hooks, .. } = run;
        for (hook, count) in hooks {
            let rate = frames.map(|frames| acreplay_replayer::per_minute(count, frames)).into();
            each(&[Cell::text(&name), source.name().into(), Cell::Text(hook), count.into(), rate])?;
        }
    }
    Ok(())
}

fn hook_calls(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    for run in selection.session.runs()? {
        let mut calls = BTreeMap::new();
        for span in selection.session.hook_spans(run.id) {
            let span = span?;
            let untimed = span.first_frame.is_none() && selection.range.is_none();
            let timed = CountSpan::of_stored(&span).map(|it| it.within(&selection.frames()));
            let timed = timed.into_iter().flat_map(|it| it.by_period(0, FrameNumber::PER_SECOND));
            let timed = timed.map(|(second, count)| (Some(second), count));
            for (second, count) in timed.chain(untimed.then(|| (None, span.total()))) {
                let key = (second, span.hook.clone(), span.script, span.owner.clone());
                *calls.entry(key).or_insert(0u64) += count;
            }
        }
        for ((second, hook, script, owner), count) in calls.into_iter().filter(|it| it.1 > 0) {
            each(&[
                Cell::text(&run.name),
                second.into(),
                Cell::Text(hook),
                script.map(RecordId).map(Cell::text).into(),
                owner.map(Cell::Text).into(),
                count.into(),
            ])?;
        }
    }
    Ok(())
}

fn frame_times(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    for run in selection.session.runs()? {
        for times in selection.session.frame_times(run.id) {
            let times = times?;
            let selected = selection.frames().contains(&times.frame);
            for (phase, micros) in times.values.into_iter().filter(|_| selected) {
                let millis = micros as f64 / 1000.0;
                each(&[
                    Cell::text(&run.name),
                    times.frame.into(),
                    Cell::Text(phase),
                    millis.into(),
                ])?;
            }
        }
    }
    Ok(())
}
