//! Measures expectations in another client's stored run. What it did not report is unknown.

use std::ops::Range;

use acreplay_db::{Run, RunSource, Session};
use acreplay_fixtures::typed::unknown;
use acreplay_replayer::{Landmarks, MomentRange, Replayer};
use acreplay_sim::FrameNumber;

use super::Result;
use super::expectation::{Expectation, Scope};
use super::measure::{Measured, Measurement};
use super::modelled::located;
use super::series::{Beat, Series, UNTIMED};
use super::subject::Subject;

/// The observed run with this name. `observed` is the newest, unless one is called that.
pub(super) fn find(session: &Session, name: &str) -> Result<Result<Run, String>> {
    let mut runs = session.runs()?;
    runs.retain(|run| run.source == RunSource::Observed);
    let named = runs.iter().find(|run| run.name == name);
    let newest = runs.last().filter(|_| name.eq_ignore_ascii_case("observed"));
    let names: Vec<&str> = runs.iter().map(|run| run.name.as_str()).collect();
    Ok(named.or(newest).cloned().ok_or_else(|| match names.is_empty() {
        true => "the session has no observed run; `attach` adds one".to_owned(),
        false => unknown("observed run", name, &names),
    }))
}

pub(super) fn measure(session: &Session, run: &Run, expectation: &Expectation) -> Result<Measured> {
    let first = run.summary.get("first_frame").and_then(|frame| frame.as_u64()).unwrap_or(0);
    let watched = run.frames.map(|frames| first..first.saturating_add(frames));
    let part = match part(session, &expectation.scope, watched.clone())? {
        Ok(part) => part,
        Err(why) => return Ok(Err(why)),
    };
    let mut all = Vec::new();
    for subject in expectation.claim.subjects() {
        all.push(series(session, run, subject, part.as_ref())?);
    }
    let all: Result<_, _> = all.into_iter().collect();
    Ok(all.map(|series| Measurement { range: part.or(watched), series, ..Measurement::default() }))
}

/// The frames of the scope's range. `None` is the whole run.
fn part(
    session: &Session,
    scope: &Scope,
    watched: Option<Range<u64>>,
) -> Result<Result<Option<Range<u64>>, String>> {
    if scope.range == MomentRange::default() {
        return Ok(Ok(None));
    }
    let Some(watched) = watched else { return Ok(Err(UNTIMED.to_owned())) };
    let frames = match scope.range.needs_landmarks() {
        true => located(Replayer::new(session.clone(), &scope.choices)?.frames_in(&scope.range))?,
        false => (scope.range)
            .resolve(&Landmarks::new(), &(FrameNumber(0)..FrameNumber(watched.end)))
            .map_err(|error| error.to_string()),
    };
    Ok(frames.and_then(|frames| {
        let part = frames.start.0.max(watched.start)..frames.end.0.min(watched.end);
        let outside = || format!("the run watched only frames {watched:?}");
        (!part.is_empty()).then_some(Some(part)).ok_or_else(outside)
    }))
}

fn series(
    session: &Session,
    run: &Run,
    subject: &Subject,
    part: Option<&Range<u64>>,
) -> Result<Result<Series, String>> {
    let name = subject.counted.name();
    let hooks: Vec<&str> = run.hooks.iter().map(|(hook, _)| hook.as_str()).collect();
    if !hooks.iter().any(|hook| hook.eq_ignore_ascii_case(name)) {
        return Ok(Err(format!("the run did not measure it; it has {}", hooks.join(", "))));
    }
    let (mut series, script) = (Series::default(), subject.script().map(|script| script.0));
    for span in session.hook_spans(run.id) {
        let span = span?;
        if !span.hook.eq_ignore_ascii_case(name) || span.total() == 0 {
            continue;
        }
        let same_script = script.map(|wanted| span.script.map(|script| script == wanted));
        let owner = span.owner.as_ref();
        let same_owner = subject.owner.as_ref().map(|it| Some(owner?.eq_ignore_ascii_case(it)));
        match (same_script, same_owner, span.first_frame) {
            (Some(None), ..) => return Ok(Err("the run has calls without a script".to_owned())),
            (_, Some(None), _) => return Ok(Err("the run has calls without an owner".to_owned())),
            (Some(Some(false)), ..) | (_, Some(Some(false)), _) => {}
            (.., None) if part.is_some() => return Ok(Err(UNTIMED.to_owned())),
            (.., None) => series.add_untimed(span.total()),
            (.., Some(first)) => series.add(
                Beat { first, stride: span.stride, frames: span.frames, count: span.count },
                part.unwrap_or(&(0..u64::MAX)),
            ),
        }
    }
    Ok(Ok(series))
}
