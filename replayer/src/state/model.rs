//! What the model says of each object, on the frames around one of the client's states.

use std::collections::{BTreeMap, VecDeque};
use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::vec;

use acreplay_protocol::{CellId, Guid};
use acreplay_sim::{Change, EventKind, Owner, Presence, Simulation};
use glam::Vec3;

use crate::{Replay, Result};

/// An object that the model knows.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Known {
    pub(super) drawn: bool,
    /// `None` for what is held, or in a container.
    pub(super) place: Option<Place>,
}

/// Both points are relative to the landblock of `cell`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub(super) cell: CellId,
    /// The latest position from the wire.
    pub(super) reported: Vec3,
    /// Where its motion has taken it since.
    pub(super) shown: Vec3,
}

impl Known {
    pub(super) fn of(simulation: &Simulation, guid: Guid) -> Option<Self> {
        let view = simulation.object(guid)?;
        let place = view.cell.zip(view.position).filter(|_| view.parent.is_none());
        let place = place.map(|(cell, reported)| Place {
            cell,
            reported,
            shown: simulation.shown_position(guid).unwrap_or(reported),
        });
        Some(Self {
            drawn: matches!(view.presence, Presence::Drawn | Presence::Placeholder),
            place,
        })
    }
}

/// A value over time. It has the default before its first change.
#[derive(Default)]
pub(super) struct Changes<T>(VecDeque<(u64, T)>);

impl<T: Copy + Default + PartialEq> Changes<T> {
    fn set(&mut self, frame: u64, value: T) {
        if self.0.back().map(|(_, last)| *last).unwrap_or_default() != value {
            self.0.push_back((frame, value));
        }
    }

    fn count_until(&self, frame: u64) -> usize {
        self.0.partition_point(|(since, _)| *since <= frame)
    }

    pub(super) fn at(&self, frame: u64) -> T {
        self.count_until(frame).checked_sub(1).map(|last| self.0[last].1).unwrap_or_default()
    }

    /// Every value that it has on those frames, in order.
    pub(super) fn during(&self, frames: &RangeInclusive<u64>) -> impl Iterator<Item = T> + Clone {
        let later =
            self.0.range(self.count_until(*frames.start())..self.count_until(*frames.end()));
        std::iter::once(self.at(*frames.start())).chain(later.map(|(_, value)| *value))
    }

    /// False once it has the default from `frame` on.
    fn forget_before(&mut self, frame: u64) -> bool {
        self.0.drain(..self.count_until(frame).saturating_sub(1));
        self.0.iter().any(|(_, value)| *value != T::default())
    }
}

/// A replay that remembers its objects' recent past. It looks at an object when an event concerns
/// it, and at all objects on the frames of the client's states.
pub(super) struct Model {
    replay: Replay,
    /// The first frame that the client was served. Before it, no object counts as known.
    start: u64,
    state_frames: Peekable<vec::IntoIter<u64>>,
    pub(super) objects: BTreeMap<Guid, Changes<Option<Known>>>,
    pub(super) in_portal_space: Changes<bool>,
    pub(super) player: Changes<Option<Guid>>,
}

impl Model {
    pub(super) fn new(replay: Replay, start: u64, state_frames: Vec<u64>) -> Self {
        Self {
            replay,
            start,
            state_frames: state_frames.into_iter().peekable(),
            objects: BTreeMap::new(),
            in_portal_space: Changes::default(),
            player: Changes::default(),
        }
    }

    /// Makes these frames known, as far as the session goes. They must not go back.
    pub(super) fn cover(&mut self, frames: &RangeInclusive<u64>) -> Result<()> {
        while self.replay.simulation().frames() <= *frames.end() && self.replay.step()?.is_some() {
            let frame = self.replay.simulation().frames() - 1;
            let has_state = self.state_frames.next_if_eq(&frame).is_some();
            if frame >= self.start {
                self.look(frame, has_state || frame == self.start);
            }
        }
        self.objects.retain(|_, changes| changes.forget_before(*frames.start()));
        Ok(())
    }

    fn look(&mut self, frame: u64, at_all: bool) {
        let simulation = self.replay.simulation();
        self.in_portal_space.set(frame, simulation.in_portal_space());
        self.player.set(frame, simulation.player());
        let mut concerned = Vec::new();
        for event in simulation.events() {
            let guid = match (&event.kind, event.kind.owner()) {
                (EventKind::PlayerMoved { .. }, _) => simulation.player(),
                (_, Some(Owner::Object(guid))) => Some(guid),
                _ => None,
            };
            let Some(guid) = guid else { continue };
            // A client may have to load a new look before it can draw the object again.
            if let EventKind::EntityBuilt { .. }
            | EventKind::ObjectUpdated { change: Change::Appearance, .. } = event.kind
                && let Some(changes) = self.objects.get_mut(&guid)
            {
                changes.set(frame, changes.at(frame).map(|it| Known { drawn: false, ..it }));
            }
            concerned.push(guid);
        }
        if at_all {
            concerned.extend(simulation.objects().map(|object| object.guid));
        }
        concerned.sort_unstable();
        concerned.dedup();
        for guid in concerned {
            self.objects.entry(guid).or_default().set(frame, Known::of(simulation, guid));
        }
    }
}
