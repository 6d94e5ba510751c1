//! Measures expectations in another client's stored run. What it did not report is unknown.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::ops::Range;

use acreplay_db::{Run, RunSource, Session};
use acreplay_fixtures::typed::unknown;
use acreplay_protocol::Message;
use acreplay_replayer::state::{self, ClientStates};
use acreplay_replayer::{
    self as replayer, Counts, Landmarks, MomentRange, Percentiles, Replayer, Series, Traffic,
};
use acreplay_sim::{FrameNumber, Owner};

use super::Result;
use super::expectation::{Claim, Expectation, Scope};
use super::judge::{Miss, judge};
use super::measure::{Measured, Measurement};
use super::modelled::located;
use super::series::UNTIMED;
use super::subject::Subject;

const OWNERS_SHOWN: usize = 5;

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

/// Holds a run to anything but a picture. `model` finds landmarks and names.
pub(super) fn miss(
    session: &Session,
    run: &Run,
    expectation: &Expectation,
    model: impl FnOnce() -> Result<Replayer>,
) -> Result<Option<Miss>> {
    let no_probe = || Some(Miss::unknown("the client sent no state probe"));
    match &expectation.claim {
        Claim::Object(object) => {
            match ClientStates::stored(session, run).map_err(replayer::Error::from)? {
                Some(states) => object.judge(&model()?, Some(&states)),
                None => Ok(no_probe()),
            }
        }
        Claim::Agreement(options) => {
            let (model, mut options) = (model()?, options.clone());
            match located(model.frames_in(&expectation.scope.range))? {
                Ok(frames) => options.frames = Some(frames),
                Err(why) => return Ok(Some(Miss::unknown(&why))),
            }
            let Some(state) = state::compare(&model, (session, run), &options)? else {
                return Ok(no_probe());
            };
            let parting = state.difference.as_ref().map(|difference| {
                let found = difference.to_string().trim_end().to_owned();
                Miss::new(found, None).at(Some(difference.frame.0), "the first state that differs")
            });
            Ok(parting.or(state.obstacle().map(|why| Miss::unknown(&why))))
        }
        claim => Ok(judge(claim, &measure(session, run, expectation)?)),
    }
}

fn measure(session: &Session, run: &Run, expectation: &Expectation) -> Result<Measured> {
    // A client starts before its first datagram, so its first frame may be negative.
    let first = run.summary.get("first_frame").and_then(|frame| frame.as_i64()).unwrap_or(0);
    let start = first.max(0).unsigned_abs();
    let whole = run.frames.map(|frames| start..start.saturating_add(frames));
    let watched = run.frames.map(|frames| start..frames.saturating_add_signed(first));
    let part = match part(session, &expectation.scope, watched)? {
        Ok(part) => part,
        Err(why) => return Ok(Err(why)),
    };
    if let Claim::FrameTime(phase, index, _) = &expectation.claim {
        let phases =
            Percentiles::of_run(session, run, part.as_ref().unwrap_or(&Counts::ALL_FRAMES))?;
        let names = Vec::from_iter(phases.keys().map(String::as_str));
        return Ok(match phases.get(phase) {
            Some(times) => Ok(Measurement {
                gauge: Some(times.gated()[*index]),
                range: part,
                ..Measurement::default()
            }),
            None if names.is_empty() => Err(crate::bisect::NO_TIMES.to_owned()),
            None => Err(unknown("phase", phase, &names)),
        });
    }
    let (counts, mut all) = (Counts::of_stored(session, run, Counts::ALL_FRAMES)?, Vec::new());
    for subject in expectation.claim.subjects() {
        all.push(series(session, &counts, subject, part.as_ref())?);
    }
    let all: Result<_, _> = all.into_iter().collect();
    Ok(all.map(|series| Measurement { range: part.or(whole), series, ..Measurement::default() }))
}

/// The frames of the scope's range, all of which must have been watched. An end that is left out
/// is that of the run. `None` is the whole run.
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
        true => {
            located(Replayer::for_client(session.clone(), &scope.choices)?.frames_in(&scope.range))?
        }
        false => (scope.range)
            .resolve(&Landmarks::new(), &(FrameNumber(0)..FrameNumber(watched.end)))
            .map_err(|error| error.to_string()),
    };
    let (last, [start, end]) = (FrameNumber(session.facts()?.frames()), scope.range.bounds());
    Ok(frames.and_then(|frames| {
        let start = start.map_or(watched.start, |_| frames.start.0);
        let end = match end {
            Some(end) => end.fixed_frame().map_or(frames.end, |it| it.min(last).max(frames.end)).0,
            None => watched.end,
        };
        match watched.start <= start && start < end && end <= watched.end {
            true => Ok(Some(start..end)),
            false => Err(format!("the run watched only frames {watched:?}")),
        }
    }))
}

/// Why the run cannot tell the calls of the subject's owner, if it cannot. It can if it names that
/// owner, or others in the same way. A debugger's addresses look like guids, and are none.
fn unknown_owner(session: &Session, counts: &Counts, subject: &Subject) -> Result<Option<String>> {
    let Some(wanted) = &subject.owner else { return Ok(None) };
    let callers = counts.hooks().flat_map(|hook| counts.callers(hook));
    let names: BTreeSet<&str> = callers.filter_map(|((_, owner), _)| owner.as_deref()).collect();
    if names.iter().any(|name| name.eq_ignore_ascii_case(wanted)) {
        return Ok(None);
    }
    let ids: BTreeSet<Owner> = names.iter().filter_map(|name| name.parse().ok()).collect();
    let names_others = match subject.owner_id() {
        Some(Owner::Object(_)) => creates_any(session, &ids)?,
        Some(wanted) => ids.iter().any(|id| discriminant(id) == discriminant(&wanted)),
        None => false,
    };
    let some: Vec<&str> = names.iter().take(OWNERS_SHOWN).copied().collect();
    Ok((!names_others).then(|| match some.is_empty() {
        true => "the run names no owners".to_owned(),
        false => format!("the run names no owner `{wanted}`; it has {}", some.join(", ")),
    }))
}

/// Whether the server creates one of these objects in the session.
fn creates_any(session: &Session, owners: &BTreeSet<Owner>) -> Result<bool> {
    for arrival in Traffic::new(session) {
        let arrival = arrival?;
        for raw in &arrival.messages {
            if let Ok(Message::CreateObject(object)) = Message::decode(arrival.sender, &raw.bytes)
                && owners.contains(&Owner::Object(object.guid))
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn series(
    session: &Session,
    counts: &Counts,
    subject: &Subject,
    part: Option<&Range<u64>>,
) -> Result<Result<Series, String>> {
    let is_wanted = |hook: &&str| hook.eq_ignore_ascii_case(subject.counted.name());
    let hooks: Vec<&str> = counts.hooks().collect();
    if !hooks.iter().any(is_wanted) {
        let has = if hooks.is_empty() { "no hooks".to_owned() } else { hooks.join(", ") };
        return Ok(Err(format!("the run did not measure it; it has {has}")));
    }
    let mut series = Series::default();
    let callers = counts.hooks().filter(is_wanted).flat_map(|hook| counts.callers(hook));
    for ((script, owner), calls) in callers.filter(|(_, calls)| calls.total() > 0) {
        let same_script = subject.script().map(|wanted| script.map(|script| script == wanted));
        let owner = owner.as_ref();
        let same_owner = subject.owner.as_ref().map(|it| Some(owner?.eq_ignore_ascii_case(it)));
        match (same_script, same_owner) {
            (Some(None), _) => return Ok(Err("the run has calls without a script".to_owned())),
            (_, Some(None)) => return Ok(Err("the run has calls without an owner".to_owned())),
            (Some(Some(false)), _) | (_, Some(Some(false))) => {}
            _ if part.is_some() && calls.spans().is_none() => return Ok(Err(UNTIMED.to_owned())),
            _ => series.add_part(calls, part.unwrap_or(&Counts::ALL_FRAMES)),
        }
    }
    Ok(unknown_owner(session, counts, subject)?.map_or(Ok(series), Err))
}
