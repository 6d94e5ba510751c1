//! Emitters created close together.

use acreplay_sim::{Event, EventId, EventKind, FrameNumber};
use serde::Serialize;

/// A burst is this many emitters or more, created within [`WINDOW`] frames of the first.
const LEAST_EMITTERS: u64 = 5;
const WINDOW: u64 = FrameNumber::PER_SECOND / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Burst {
    /// From 1, as in `burst:1`. `None` for the emitters that come with the world when it first
    /// loads: they are its population, not a change in it.
    pub number: Option<u64>,
    pub frame: FrameNumber,
    pub emitters: u64,
    /// The creation of its first emitter.
    pub first: EventId,
}

#[derive(Clone, Debug, Default)]
pub struct BurstFinder {
    bursts: Vec<Burst>,
    /// It is also the last of `bursts` once it is large enough.
    group: Option<Burst>,
    world_loaded: Option<FrameNumber>,
}

impl BurstFinder {
    pub(crate) const fn new() -> Self {
        Self { bursts: Vec::new(), group: None, world_loaded: None }
    }

    pub(crate) fn observe(&mut self, event: &Event) {
        let frame = event.frame;
        match event.kind {
            EventKind::StreamCenter { .. } => self.world_loaded = self.world_loaded.or(Some(frame)),
            EventKind::EmitterCreated { .. } => self.add_emitter(frame, event.id),
            _ => {}
        }
    }

    fn add_emitter(&mut self, frame: FrameNumber, id: EventId) {
        let recent = |earlier: FrameNumber| frame.0 - earlier.0 < WINDOW;
        let mut group = self.group.filter(|group| recent(group.frame)).unwrap_or_else(|| {
            let numbered = self.bursts.last().and_then(|burst| burst.number).unwrap_or(0);
            let number = (!self.world_loaded.is_some_and(recent)).then_some(numbered + 1);
            Burst { number, frame, emitters: 0, first: id }
        });
        group.emitters += 1;
        self.group = Some(group);
        if group.emitters >= LEAST_EMITTERS {
            self.bursts.pop_if(|earlier| earlier.first == group.first);
            self.bursts.push(group);
        }
    }

    /// Those so far, in order. The last may still grow.
    pub(crate) fn bursts(&self) -> &[Burst] {
        &self.bursts
    }
}
