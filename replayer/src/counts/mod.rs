//! A run's hook counts, whether it was modelled or observed, and the test of two counts.

mod series;

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_content::RecordId;
use acreplay_db::{HookSpan, Run, Session};
use acreplay_sim::FrameNumber;

pub use self::series::{CountSpan, Series};
use crate::{Dispatch, Dispatches, Function, Replay, Result};

/// The script and the owner behind some calls. Either may be unknown.
type Caller = (Option<RecordId>, Option<String>);

/// How often a run called each hook. A hook that the run did not measure is unknown, never 0.
#[derive(Clone, Debug)]
pub struct Counts {
    /// In the run's own order.
    hooks: Vec<String>,
    calls: BTreeMap<String, BTreeMap<Caller, Series>>,
    frames: Range<u64>,
}

impl Counts {
    /// Counts everything, also what a client called after the last datagram.
    #[doc(hidden)]
    pub const ALL_FRAMES: Range<u64> = 0..u64::MAX;

    fn new(hooks: Vec<String>, frames: Range<u64>) -> Self {
        let calls = hooks.iter().map(|hook| (hook.clone(), BTreeMap::new())).collect();
        Self { hooks, calls, frames }
    }

    /// The calls of a stored run on `frames`, and those that have no time.
    #[doc(hidden)]
    pub fn of_stored(session: &Session, run: &Run, frames: Range<u64>) -> Result<Self> {
        let mut counts = Self::new(run.hooks.iter().map(|it| it.0.clone()).collect(), frames);
        for span in session.hook_spans(run.id) {
            counts.add(span?);
        }
        Ok(counts)
    }

    /// The calls on `frames` of a replay that has not begun. It is left at its end.
    #[doc(hidden)]
    pub fn of_replay(replay: &mut Replay, frames: Range<u64>) -> Result<Self> {
        let mut counts = Self::new(Function::all().map(|it| it.to_string()).collect(), frames);
        let mut dispatches = Dispatches::default();
        let mut add = |dispatch: Dispatch| counts.add(dispatch.stored());
        while let Some(events) = replay.step()? {
            events.iter().flat_map(|event| dispatches.of(event)).for_each(&mut add);
        }
        dispatches.open_until(FrameNumber(replay.simulation().frames())).for_each(add);
        Ok(counts)
    }

    fn add(&mut self, span: HookSpan) {
        let (timed, total) = (CountSpan::of_stored(&span), span.total());
        let Some(callers) = self.calls.get_mut(&span.hook) else { return };
        let series = callers.entry((span.script.map(RecordId), span.owner)).or_default();
        match timed {
            Some(timed) => series.add(timed.within(&self.frames)),
            None => series.add_untimed(total),
        }
    }

    /// The hooks that were measured, such as `CPhysicsObj::CallPES`.
    pub fn hooks(&self) -> impl Iterator<Item = &str> {
        self.hooks.iter().map(String::as_str)
    }

    /// How often a hook was called, or `None` if the run did not measure it.
    pub fn total(&self, hook: &str) -> Option<u64> {
        Some(self.series(hook)?.total())
    }

    /// A hook's calls for each script that is known to have led to some.
    pub fn by_script(&self, hook: &str) -> BTreeMap<RecordId, u64> {
        self.grouped(hook, |(script, _)| *script)
    }

    /// A hook's calls for each object, static or sky object that is known to have made some.
    pub fn by_owner(&self, hook: &str) -> BTreeMap<String, u64> {
        self.grouped(hook, |(_, owner)| owner.clone())
    }

    fn grouped<K: Ord>(&self, hook: &str, key: impl Fn(&Caller) -> Option<K>) -> BTreeMap<K, u64> {
        let mut groups = BTreeMap::new();
        for (key, series) in self.callers(hook).filter_map(|it| Some((key(it.0)?, it.1))) {
            let sum: &mut u64 = groups.entry(key).or_default();
            *sum = sum.saturating_add(series.total());
        }
        groups
    }

    /// A hook's calls, for each script and owner.
    #[doc(hidden)]
    pub fn callers(&self, hook: &str) -> impl Iterator<Item = (&Caller, &Series)> {
        self.calls.get(hook).into_iter().flatten()
    }

    /// All the calls of a hook, or `None` if the run did not measure it.
    #[doc(hidden)]
    pub fn series(&self, hook: &str) -> Option<Series> {
        let mut all = Series::default();
        self.calls.get(hook)?.values().for_each(|series| all.add_part(series, &self.frames));
        Some(all)
    }
}

/// A count in one run and in another.
#[derive(Clone, Copy, Debug)]
pub struct CountPair(pub u64, pub u64);

impl CountPair {
    /// CallPES delays are random, so two honest runs of a client differ by about this much.
    pub const USUAL_TOLERANCE: f64 = 0.1;

    /// Whether the second is within `tolerance`, a share from 0 to 1, of the first.
    pub fn is_within(self, tolerance: f64) -> bool {
        // As a quotient, so that 7 in 100 is within 7%, which it is not as a product.
        self.0 == self.1 || self.0.abs_diff(self.1) as f64 / self.0 as f64 <= tolerance
    }

    /// The change in percent of the first. `None` when that is 0 and the second is not.
    pub fn percent(self) -> Option<f64> {
        let percent = (self.1 as f64 - self.0 as f64) * 100.0 / self.0.max(1) as f64;
        (self.0 > 0 || self.1 == 0).then_some(percent)
    }
}
