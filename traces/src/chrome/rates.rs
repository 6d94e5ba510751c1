//! The replay's counters: calls and datagrams in each second, what is alive, and daylight.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::ops::Range;

use acreplay_db::{Datagram, Items, Session};
use acreplay_replayer::{Dispatch, Dispatches, Function, HookTotals};
use acreplay_sim::{FrameNumber, Simulation};

use super::counters::{Counters, PER_SECOND};
use super::writer::Trace;
use crate::Result;

/// Particles change on nearly every update, and would otherwise make up most of a trace.
const PARTICLE_SAMPLE_FRAMES: u64 = 6;
const DATAGRAMS: (&str, &str) = ("datagrams", PER_SECOND);

pub(super) struct Rates {
    range: Range<FrameNumber>,
    /// The part of the range that lies in the second being counted.
    second: Range<FrameNumber>,
    counters: Counters,
    dispatches: Dispatches,
    /// In that second, for each function that has been called in the range.
    calls: BTreeMap<Function, u64>,
    totals: HookTotals,
    datagrams: Peekable<Items<Datagram>>,
    /// Objects and emitters, as last written.
    alive: Option<[usize; 2]>,
}

fn second_from(start: FrameNumber, end: FrameNumber) -> Range<FrameNumber> {
    start..end.min(FrameNumber((start.0 + 1).next_multiple_of(FrameNumber::PER_SECOND)))
}

impl Rates {
    pub(super) fn new(session: &Session, range: &Range<FrameNumber>, written: bool) -> Self {
        Self {
            range: range.clone(),
            second: second_from(range.start, range.end),
            counters: Counters::new(written),
            dispatches: Dispatches::default(),
            calls: BTreeMap::new(),
            totals: HookTotals::default(),
            datagrams: session.datagrams().peekable(),
            alive: None,
        }
    }

    pub(super) fn frame(
        &mut self,
        trace: &mut Trace<'_>,
        frame: FrameNumber,
        simulation: &Simulation,
    ) -> Result<()> {
        for event in simulation.events() {
            self.dispatches.of(event).for_each(|dispatch| self.count(dispatch));
        }
        if frame >= self.range.start {
            self.sample(trace, frame, simulation)?;
        }
        if frame.next() == self.second.end {
            self.end_second(trace)?;
        }
        Ok(())
    }

    fn count(&mut self, dispatch: Dispatch) {
        let calls = dispatch.calls_in(&self.second);
        if calls > 0 {
            *self.calls.entry(dispatch.function).or_default() += calls;
            self.totals.add(dispatch.function, calls);
        }
    }

    fn sample(
        &mut self,
        trace: &mut Trace<'_>,
        frame: FrameNumber,
        simulation: &Simulation,
    ) -> Result<()> {
        let gauges = simulation.gauges();
        let mut set = |counter, value| self.counters.set(trace, counter, frame, value);
        let alive = Some([gauges.objects, gauges.emitters]);
        if std::mem::replace(&mut self.alive, alive) != alive {
            set(("objects", "known"), gauges.objects as f64)?;
            set(("emitters", "alive"), gauges.emitters as f64)?;
        }
        let is_first = frame == self.second.start;
        if is_first || frame.0.is_multiple_of(PARTICLE_SAMPLE_FRAMES) {
            set(("particles", "alive"), gauges.particles as f64)?;
        }
        if let Some(sky) = is_first.then(|| simulation.sky()).flatten() {
            let brightness = f64::from(sky.lighting.sun.length());
            set(("daylight", "from the sun"), (brightness * 1000.0).round() / 1000.0)?;
        }
        Ok(())
    }

    fn end_second(&mut self, trace: &mut Trace<'_>) -> Result<()> {
        let Range { start, end } = self.second;
        self.dispatches.open_until(end).for_each(|dispatch| self.count(dispatch));
        for (function, calls) in &mut self.calls {
            let counter = (&*function.to_string(), PER_SECOND);
            let is_new = *calls == self.totals.get(*function);
            if is_new && start > self.range.start {
                self.counters.set(trace, counter, self.range.start, 0.0)?;
            }
            self.counters.set(trace, counter, start, std::mem::take(calls) as f64)?;
        }
        let mut arrived = 0u32;
        while let Some(datagram) =
            self.datagrams.next_if(|it| it.as_ref().map_or(true, |it| it.time.frame() < end.0))
        {
            arrived += u32::from(datagram?.time.frame() >= start.0);
        }
        self.counters.set(trace, DATAGRAMS, start, arrived.into())?;
        self.second = second_from(end, self.range.end);
        Ok(())
    }

    /// Ends each rate at 0, so that its last second has a length. Returns the calls in the range.
    pub(super) fn finish(mut self, trace: &mut Trace<'_>) -> Result<HookTotals> {
        for function in self.calls.keys() {
            self.counters.set(trace, (&function.to_string(), PER_SECOND), self.range.end, 0.0)?;
        }
        self.counters.set(trace, DATAGRAMS, self.range.end, 0.0)?;
        Ok(self.totals)
    }
}
