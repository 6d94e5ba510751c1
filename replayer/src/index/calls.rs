//! The dispatches of each function, by script and by owner.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_content::RecordId;
use acreplay_sim::{Event, EventId, FrameNumber, Owner};

use crate::{Dispatch, Dispatches, Function};

/// The calls that one script or one owner accounts for, as the events that they come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Share<K> {
    pub of: K,
    pub events: Vec<EventId>,
}

/// Stays sorted by count, the largest first.
struct Ranking<K> {
    shares: Vec<Share<K>>,
    places: BTreeMap<K, usize>,
}

impl<K> Default for Ranking<K> {
    fn default() -> Self {
        Self { shares: Vec::new(), places: BTreeMap::new() }
    }
}

impl<K: Ord + Copy> Ranking<K> {
    fn add(&mut self, of: K, event: EventId) {
        let place = *self.places.entry(of).or_insert_with(|| {
            self.shares.push(Share { of, events: Vec::new() });
            self.shares.len() - 1
        });
        // A count grows by one, so it only has to pass those that were its equals.
        let count = self.shares[place].events.len();
        let ahead = self.shares.partition_point(|share| share.events.len() > count);
        self.shares.swap(place, ahead);
        self.places.extend([(self.shares[place].of, place), (of, ahead)]);
        self.shares[ahead].events.push(event);
    }
}

#[derive(Default)]
struct OfFunction {
    events: Vec<EventId>,
    /// The sky's calls, each span with the count of those before it.
    spans: Vec<(Dispatch, u64)>,
    scripts: Ranking<RecordId>,
    owners: Ranking<Owner>,
}

#[derive(Default)]
pub struct Calls {
    dispatches: Dispatches,
    functions: BTreeMap<Function, OfFunction>,
}

impl Calls {
    pub(super) fn observe(&mut self, event: &Event) {
        for dispatch in self.dispatches.of(event) {
            let of = self.functions.entry(dispatch.function).or_default();
            let Some(owner) = dispatch.owner else {
                let before = of.spans.last().map_or(0, |(span, before)| before + span.calls);
                of.spans.push((dispatch, before));
                continue;
            };
            of.events.push(event.id);
            of.owners.add(owner, event.id);
            if let Some(script) = dispatch.script {
                of.scripts.add(script, event.id);
            }
        }
    }

    /// One for each call. The sky's functions have none, since they run on every frame.
    pub fn events(&self, function: Function) -> &[EventId] {
        self.functions.get(&function).map_or(&[], |of| &of.events)
    }

    /// The largest first.
    pub fn by_script(&self, function: Function) -> &[Share<RecordId>] {
        self.functions.get(&function).map_or(&[], |of| &of.scripts.shares)
    }

    /// The largest first.
    pub fn by_owner(&self, function: Function) -> &[Share<Owner>] {
        self.functions.get(&function).map_or(&[], |of| &of.owners.shares)
    }

    pub(super) fn in_spans(&self, function: Function, frames: &Range<FrameNumber>) -> u64 {
        let spans = self.functions.get(&function).map_or(&[][..], |of| &of.spans);
        let before = |end: FrameNumber| {
            let begun = &spans[..spans.partition_point(|(span, _)| span.first < end)];
            begun.last().map_or(0, |(span, before)| before + span.calls_in(&(span.first..end)))
        };
        let open = self.dispatches.open_until(frames.end).filter(|it| it.function == function);
        let open: u64 = open.map(|span| span.calls_in(frames)).sum();
        before(frames.end).saturating_sub(before(frames.start)) + open
    }
}
