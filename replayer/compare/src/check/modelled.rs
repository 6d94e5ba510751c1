//! Measures any number of expectations in one replay.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use acreplay_fixtures::typed::unknown;
use acreplay_replayer::{self as replayer, CountSpan, Dispatch, Dispatches, Replayer, Series};
use acreplay_sim::{Event, EventKind, FrameNumber, Owner, Simulation};

use super::Result;
use super::expectation::{Claim, Expectation};
use super::measure::{Measured, Measurement};
use super::subject::{Counted, Subject};

pub(super) fn measure(replayer: &Replayer, expectations: &[&Expectation]) -> Result<Vec<Measured>> {
    if expectations.is_empty() {
        return Ok(Vec::new());
    }
    let mut watches = Vec::new();
    for expectation in expectations {
        watches.push(Watch::new(replayer, expectation)?);
    }
    let (mut replay, mut dispatches) = (replayer.start(), Dispatches::default());
    let mut names = BTreeSet::new();
    while replay.step()?.is_some() {
        let simulation = replay.simulation();
        for event in simulation.events() {
            if let EventKind::ObjectCreated { name, .. } = &event.kind {
                names.insert(name.clone());
            }
            counters(&mut watches).for_each(|counter| counter.event(event));
            for dispatch in dispatches.of(event) {
                counters(&mut watches).for_each(|counter| counter.dispatch(&dispatch));
            }
        }
        watches.iter_mut().flatten().for_each(|watch| watch.frame(simulation));
    }
    for dispatch in dispatches.open_until(FrameNumber(replayer.frames())) {
        counters(&mut watches).for_each(|counter| counter.dispatch(&dispatch));
    }
    let digest = replay.simulation().digests().to_string();
    Ok(watches.into_iter().map(|watch| watch?.finish(&digest, &names)).collect())
}

fn counters<'a, 'b>(
    watches: &'b mut [Result<Watch<'a>, String>],
) -> impl Iterator<Item = &'b mut Counter<'a>> {
    watches.iter_mut().flatten().flat_map(|watch| &mut watch.counters)
}

/// A landmark that is gone is a finding about the run, not a fault in the file.
pub(super) fn located<T>(found: replayer::Result<T>) -> Result<Result<T, String>> {
    match found {
        Err(replayer::Error::Moment { cause, .. }) => Ok(Err(cause.to_string())),
        other => Ok(Ok(other?)),
    }
}

struct Watch<'a> {
    claim: &'a Claim,
    range: Range<u64>,
    counters: Vec<Counter<'a>>,
    gauge: Option<f64>,
}

impl<'a> Watch<'a> {
    fn new(replayer: &Replayer, expectation: &'a Expectation) -> Result<Result<Self, String>> {
        let claim = &expectation.claim;
        let frames = located(match claim {
            Claim::State(moment, ..) => replayer.frame_at(moment).map(|frame| frame..frame.next()),
            _ => replayer.frames_in(&expectation.scope.range),
        })?;
        Ok(frames.map(|frames| {
            let range = frames.start.0..frames.end.0;
            let counters =
                claim.subjects().into_iter().map(|it| Counter::new(it, &range)).collect();
            Self { claim, range, counters, gauge: None }
        }))
    }

    fn frame(&mut self, simulation: &Simulation) {
        if simulation.frames() == self.range.end
            && let Claim::State(_, gauge, _) = self.claim
        {
            self.gauge = (gauge.read)(simulation);
        }
    }

    fn finish(self, digest: &str, names: &BTreeSet<Arc<str>>) -> Measured {
        let series = self.counters.into_iter().map(|counter| counter.finish(names));
        Ok(Measurement {
            range: Some(self.range),
            series: series.collect::<Result<_, _>>()?,
            gauge: self.gauge,
            digest: digest.to_owned(),
        })
    }
}

struct Counter<'a> {
    subject: &'a Subject,
    range: Range<u64>,
    /// The subject's owner, or the objects created so far under its name.
    owners: BTreeSet<Owner>,
    series: Series,
    problem: Option<String>,
}

impl<'a> Counter<'a> {
    fn new(subject: &'a Subject, range: &Range<u64>) -> Self {
        let owners = subject.owner_id().into_iter().collect();
        Self { subject, range: range.clone(), owners, series: Series::default(), problem: None }
    }

    fn is_owner(&self, owner: Option<Owner>) -> bool {
        self.subject.owner.is_none() || owner.is_some_and(|owner| self.owners.contains(&owner))
    }

    fn event(&mut self, event: &Event) {
        if let EventKind::ObjectCreated { guid, name, .. } = &event.kind
            && self.subject.owner.as_ref().is_some_and(|owner| owner.eq_ignore_ascii_case(name))
        {
            self.owners.insert(Owner::Object(*guid));
        }
        if !matches!(self.subject.counted, Counted::Event(kind) if kind == event.kind.name()) {
            return;
        }
        let fits = match self.subject.fields.is_empty() {
            true => Ok(true),
            false => self.subject.fits(&replayer::json_object(&event.kind)),
        };
        match fits {
            Ok(true) if self.is_owner(event.kind.owner()) => {
                let once = CountSpan { first: event.frame.0, stride: 1, frames: 1, count: 1 };
                self.series.add(once.within(&self.range));
            }
            Ok(_) => {}
            Err(problem) => self.problem = Some(problem),
        }
    }

    fn dispatch(&mut self, dispatch: &Dispatch) {
        let &Dispatch { function: called, script, owner, .. } = dispatch;
        if matches!(self.subject.counted, Counted::Hook { function, .. } if function == Some(called))
            && self.subject.script().is_none_or(|wanted| script == Some(wanted))
            && self.is_owner(owner)
        {
            self.series.add(CountSpan::from(dispatch).within(&self.range));
        }
    }

    fn finish(self, names: &BTreeSet<Arc<str>>) -> Result<Series, String> {
        if let Some(name) = self.subject.owner.as_ref().filter(|_| self.owners.is_empty()) {
            let names: Vec<&str> = names.iter().map(|name| &**name).collect();
            return Err(unknown("object", name, &names));
        }
        self.problem.map_or(Ok(self.series), Err)
    }
}
