//! A session that can be read at any frame, at a cost that does not grow with its length.
//!
//! An [`Indexer`] replays the session, usually on a thread of its own, and hands over a [`Batch`]
//! at a time. The [`Index`] that takes them in can be read between any two.

mod calls;
mod catalog;
mod indexer;
mod peaks;
mod snapshots;
#[cfg(test)]
mod tests;
mod wire;

use std::ops::Range;

use acreplay_db::Losses;
use acreplay_sim::{Digests, Event, EventId, EventKind, FrameNumber, Simulation};

pub use self::calls::{Calls, Share};
pub use self::catalog::{Catalog, KnownObject, Subject};
pub use self::indexer::{Batch, Indexer, Progress};
use self::peaks::Peaks;
use self::snapshots::Snapshots;
pub use self::wire::{Carried, Carrier, Item, Wire};
use crate::{Function, Landmarks, Replayer, RunFrame};

pub struct Index {
    window: Range<FrameNumber>,
    frames: u64,
    progress: Progress,
    events: Vec<Event>,
    /// For the frames on which they changed.
    digests: Vec<(FrameNumber, Digests)>,
    catalog: Catalog,
    calls: Calls,
    landmarks: Landmarks,
    wire: Wire,
    losses: Losses,
    emitters: Peaks,
    particles: Peaks,
    snapshots: Snapshots,
}

impl Index {
    /// Empty until it is given batches.
    pub fn new(replayer: &Replayer) -> Self {
        Self {
            window: replayer.window(),
            frames: 0,
            progress: Progress::Reading,
            events: Vec::new(),
            digests: Vec::new(),
            catalog: Catalog::default(),
            calls: Calls::default(),
            landmarks: Landmarks::new(),
            wire: Wire::default(),
            losses: Losses::default(),
            emitters: Peaks::default(),
            particles: Peaks::default(),
            snapshots: Snapshots::new(replayer.simulation()),
        }
    }

    /// Takes the next batch of an [`Indexer`] of the same replayer.
    pub fn extend(&mut self, batch: Batch) {
        for event in batch.frames.events {
            self.catalog.observe(&event);
            self.calls.observe(&event);
            self.landmarks.observe(&event);
            self.events.push(event);
        }
        batch.frames.arrivals.into_iter().for_each(|arrival| self.wire.add(arrival));
        for (frame, gauges) in batch.frames.gauges {
            self.emitters.set(frame, gauges.emitters);
            self.particles.set(frame, gauges.particles);
        }
        self.digests.extend(batch.frames.digests);
        self.frames = batch.frames_so_far;
        self.window.end = batch.end;
        self.progress = batch.progress;
        self.losses = batch.losses;
        if let Some(snapshot) = batch.snapshot {
            self.snapshots.offer(snapshot, batch.work);
        }
    }

    /// The frames to show, indexed or not. A recording's window grows.
    pub fn window(&self) -> Range<FrameNumber> {
        self.window.clone()
    }

    /// The part of the window that can be read so far.
    pub fn indexed(&self) -> Range<FrameNumber> {
        self.window.start..FrameNumber(self.frames).max(self.window.start)
    }

    /// How many frames are indexed, counting those before a trim's window.
    #[doc(hidden)]
    pub fn frames(&self) -> u64 {
        self.frames
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Brings a simulation of this session to `frame`, or to the last frame indexed. Returns how many
    /// frames that took to simulate.
    pub fn seek(&self, simulation: &mut Simulation, frame: FrameNumber) -> u64 {
        let frames = frame.next().0.min(self.frames);
        let snapshot = self.snapshots.latest_within(frames);
        if !(snapshot.frames()..=frames).contains(&simulation.frames()) {
            *simulation = snapshot.clone();
        }
        let from = simulation.frames();
        self.run(simulation, frames);
        frames - from
    }

    fn run(&self, simulation: &mut Simulation, frames: u64) {
        let mut items = self.wire.items();
        items = &items[items.partition_point(|item| item.frame.0 < simulation.frames())..];
        while simulation.frames() < frames {
            let due = items.iter().take_while(|item| item.frame.0 <= simulation.frames()).count();
            simulation.step(items[..due].iter().filter_map(Item::input));
            items = &items[due..];
        }
    }

    /// In order, so that the event with id n is at n - 1.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn event(&self, id: EventId) -> Option<&Event> {
        self.events.get(position(id)?)
    }

    pub fn events_in(&self, frames: &Range<FrameNumber>) -> &[Event] {
        let before = |frame| self.events.partition_point(|event| event.frame < frame);
        &self.events[before(frames.start.min(frames.end))..before(frames.end)]
    }

    /// The first frame from `frame` on that a comparison of runs need look at.
    #[doc(hidden)]
    pub fn next_change(&self, frame: FrameNumber) -> Option<FrameNumber> {
        self.digests.get(self.digests.partition_point(|it| it.0 < frame)).map(|it| it.0)
    }

    #[doc(hidden)]
    pub fn run_frame(&self, frame: FrameNumber) -> RunFrame<'_> {
        let so_far = &self.digests[..self.digests.partition_point(|it| it.0 <= frame)];
        let digests = so_far.last().map(|it| it.1).unwrap_or_default();
        RunFrame::Simulated(self.events_in(&(frame..frame.next())), digests)
    }

    /// Those of some events, given in order, that happen on these frames.
    pub fn within<'a>(&self, ids: &'a [EventId], frames: &Range<FrameNumber>) -> &'a [EventId] {
        let events = self.events_in(frames);
        let Some((first, last)) = events.first().zip(events.last()) else { return &[] };
        &ids[ids.partition_point(|id| *id < first.id)..ids.partition_point(|id| *id <= last.id)]
    }

    /// The place in [`Wire::items`] of what brought an event that starts a chain.
    pub fn item_of(&self, root: &Event) -> Option<usize> {
        let kind = |event: &Event| match event.kind {
            EventKind::Message { message, .. } => Some(message),
            _ => None,
        };
        // A datagram may complete several messages of one kind. Their events come in the same order.
        let before = self.events[..position(root.id)?].iter().rev();
        let before = before.take_while(|event| event.frame == root.frame);
        let twins = before.filter(|it| it.datagram == root.datagram && kind(it) == kind(root));
        let items = self.wire.items();
        let places = self.wire.of_datagram(root.datagram?);
        places.filter(|place| items[*place].kind() == kind(root)).take(twins.count() + 1).last()
    }

    /// How often a function is called on those of these frames that are indexed.
    pub fn count(&self, function: Function, frames: &Range<FrameNumber>) -> u64 {
        let frames = frames.start..frames.end.min(FrameNumber(self.frames));
        let single = self.within(self.calls.events(function), &frames).len() as u64;
        single + self.calls.in_spans(function, &frames)
    }

    /// The most that are alive on any of these frames.
    pub fn peak_emitters(&self, frames: &Range<FrameNumber>) -> usize {
        self.emitters.highest(frames)
    }

    pub fn peak_particles(&self, frames: &Range<FrameNumber>) -> usize {
        self.particles.highest(frames)
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn calls(&self) -> &Calls {
        &self.calls
    }

    pub fn landmarks(&self) -> &Landmarks {
        &self.landmarks
    }

    /// The packets found missing so far.
    pub fn losses(&self) -> &Losses {
        &self.losses
    }

    pub fn wire(&self) -> &Wire {
        &self.wire
    }
}

fn position(id: EventId) -> Option<usize> {
    usize::try_from(id.0.checked_sub(1)?).ok()
}
