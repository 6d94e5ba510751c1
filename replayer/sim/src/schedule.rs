//! The actors, and when each next has something to do. One that has nothing costs nothing.

use std::collections::BTreeMap;
use std::ops::RangeBounds;
use std::slice;

use acreplay_content::RecordId;
use acreplay_protocol::Guid;
use glam::Vec2;
// Unlike the standard one, it tests for a single owner without a locked instruction.
use triomphe::Arc;

use crate::actor::{Actor, Context, Emitter};
use crate::agenda::Agenda;
use crate::objects::Track;
use crate::place::Place;
use crate::prefetch::prefetch;
use crate::{EventId, FrameNumber, Owner, Simulation};

/// Beyond this many metres from the player, an object does not move and its timed hooks wait.
pub(crate) const ACTIVE_DISTANCE: f32 = 96.0;

/// Past this, the agenda is cleared of the entries that no longer hold.
const ENTRIES_PER_ACTOR: usize = 4;
/// Up to about this many, to prefetch costs more than it saves.
const ACTORS_IN_CACHE: usize = 4000;

#[derive(Clone, Debug, Default)]
pub(crate) struct ActorSchedule {
    /// Each owner's place in `actors`, which an update reaches without a search.
    slots: BTreeMap<Owner, usize>,
    actors: Vec<Option<Scheduled>>,
    free_slots: Vec<usize>,
    agenda: Agenda,
    pub(crate) shared: Shared,
}

#[derive(Clone, Debug)]
struct Scheduled {
    actor: Arc<Actor>,
    wake: FrameNumber,
    whereabouts: Whereabouts,
}

/// Kept until the actor's object changes, since to look that up would miss the cache.
#[derive(Clone, Debug)]
enum Whereabouts {
    Unknown,
    Resting(Place),
    Moving(Arc<Track>),
}

/// What all actors write to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shared {
    pub(crate) emitters: usize,
    pub(crate) particles: usize,
    /// Actor updates so far, as a measure of the work done.
    pub(crate) updates: u64,
    /// UV units a second, by GfxObj.
    pub(crate) scrolling: BTreeMap<RecordId, Vec2>,
    /// DefaultScriptPart hooks of the actor being updated, which are for its children.
    pub(crate) part_scripts: Vec<(u32, EventId)>,
}

impl ActorSchedule {
    fn in_slot(&self, slot: usize) -> Option<&Actor> {
        self.actors[slot].as_ref().map(|scheduled| &*scheduled.actor)
    }

    pub(crate) fn get(&self, owner: Owner) -> Option<&Actor> {
        self.in_slot(*self.slots.get(&owner)?)
    }

    pub(crate) fn range(&self, owners: impl RangeBounds<Owner>) -> impl Iterator<Item = &Actor> {
        self.slots.range(owners).filter_map(|(_, slot)| self.in_slot(*slot))
    }

    pub(crate) fn add(&mut self, actor: Actor, now: FrameNumber) {
        let slot = *self.slots.entry(actor.owner).or_insert_with(|| {
            self.free_slots.pop().unwrap_or_else(|| {
                self.actors.push(None);
                self.actors.len() - 1
            })
        });
        self.actors[slot] = Some(Scheduled {
            actor: Arc::new(actor),
            wake: FrameNumber::NEVER,
            whereabouts: Whereabouts::Unknown,
        });
        self.wake_at(slot, now.update());
    }

    /// No actor is due before it.
    pub(crate) fn next_due(&self) -> Option<FrameNumber> {
        self.agenda.first_frame()
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Has an actor that waits for anything look again at its distance from the player.
    pub(crate) fn wake(&mut self, owner: Owner, now: FrameNumber) {
        if let Some(&slot) = self.slots.get(&owner) {
            self.wake_if_waiting(slot, now);
        }
    }

    pub(crate) fn wake_all(&mut self, now: FrameNumber) {
        (0..self.actors.len()).for_each(|slot| self.wake_if_waiting(slot, now));
    }

    fn wake_if_waiting(&mut self, slot: usize, now: FrameNumber) {
        if self.actors[slot].as_ref().is_some_and(|it| it.wake != FrameNumber::NEVER) {
            self.wake_at(slot, now.update());
        }
    }

    fn wake_at(&mut self, slot: usize, frame: FrameNumber) {
        let Some(scheduled) = self.actors[slot].as_mut().filter(|it| it.wake != frame) else {
            return;
        };
        scheduled.wake = frame;
        if frame != FrameNumber::NEVER {
            self.agenda.add(frame, scheduled.actor.owner, slot);
        }
        if self.agenda.len() > ENTRIES_PER_ACTOR * self.actors.len() {
            self.agenda = Agenda::default();
            for (slot, it) in self.actors.iter().enumerate() {
                if let Some(it) = it.as_ref().filter(|it| it.wake != FrameNumber::NEVER) {
                    self.agenda.add(it.wake, it.actor.owner, slot);
                }
            }
        }
    }

    /// Each pointer is followed a few actors after what it points to was asked for.
    fn prefetch_waiting(&self) {
        let slot = |ahead: usize| Some(self.agenda.waiting().get(ahead)?.slot);
        let scheduled = |ahead: usize| self.actors[slot(ahead)?].as_ref();
        if let Some(slot) = slot(7) {
            prefetch(&self.actors[slot..=slot]);
        }
        if let Some(Scheduled { actor, whereabouts, .. }) = scheduled(5) {
            prefetch(slice::from_ref(&**actor));
            if let Whereabouts::Moving(track) = whereabouts {
                prefetch(slice::from_ref(&**track));
            }
        }
        scheduled(3).inspect(|it| prefetch(it.actor.emitters()));
        if let Some(Scheduled { actor, wake, .. }) = scheduled(1) {
            actor.emitters().iter().filter(|it| it.due <= *wake).for_each(Emitter::prefetch);
        }
    }

    /// The next actor that is due. It then waits for nothing, until it is given a frame again.
    fn take_due(&mut self, now: FrameNumber) -> Option<(usize, Owner)> {
        loop {
            let (frame, entry) = self.agenda.next(now)?;
            let holds =
                |it: &&mut Scheduled| it.wake == frame && it.actor.owner.rank() == entry.rank;
            if let Some(scheduled) = self.actors[entry.slot].as_mut().filter(holds) {
                scheduled.wake = FrameNumber::NEVER;
                return Some((entry.slot, scheduled.actor.owner));
            }
        }
    }
}

impl Simulation {
    pub(crate) fn context(&mut self) -> Context<'_> {
        Context {
            journal: &mut self.journal,
            library: &mut self.library,
            shared: &mut self.schedule.shared,
            seed: self.settings.seed,
        }
    }

    /// Changes an actor, if there is one, and has it updated at the next chance.
    pub(crate) fn direct<T>(
        &mut self,
        owner: Owner,
        change: impl FnOnce(&mut Actor, &mut Context<'_>) -> T,
    ) -> Option<T> {
        let (next, slot) = (self.journal.now.update(), *self.schedule.slots.get(&owner)?);
        self.with_actor(slot, |actor, context| (change(actor, context), next))
    }

    fn with_actor<T>(
        &mut self,
        slot: usize,
        change: impl FnOnce(&mut Actor, &mut Context<'_>) -> (T, FrameNumber),
    ) -> Option<T> {
        let ActorSchedule { actors, shared, .. } = &mut self.schedule;
        let (journal, library, seed) = (&mut self.journal, &mut self.library, self.settings.seed);
        let actor = Arc::make_mut(&mut actors[slot].as_mut()?.actor);
        let (result, wake) = change(actor, &mut Context { journal, library, shared, seed });
        self.schedule.wake_at(slot, wake);
        Some(result)
    }

    /// Destroys an actor with its queue, timed hooks and emitters.
    pub(crate) fn dismiss(&mut self, owner: Owner, cause: EventId) {
        let Some(slot) = self.schedule.slots.remove(&owner) else { return };
        self.schedule.free_slots.push(slot);
        if let Some(Scheduled { actor, .. }) = self.schedule.actors[slot].take() {
            Arc::unwrap_or_clone(actor).end(&mut self.context(), cause);
        }
    }

    pub(crate) fn update_actors(&mut self) {
        let now = self.journal.now;
        let mut viewer = None;
        self.forget_whereabouts();
        while let Some((slot, owner)) = self.schedule.take_due(now) {
            if self.schedule.len() > ACTORS_IN_CACHE {
                self.schedule.prefetch_waiting();
            }
            let review = self.schedule.in_slot(slot).and_then(Actor::review);
            if let (Owner::Object(guid), true) = (owner, review.is_some_and(|due| due <= now)) {
                self.pursue(guid);
                self.forget_whereabouts();
            }
            let viewer = *viewer.get_or_insert_with(|| self.viewer_place().unwrap_or_default());
            let place = self.place_in_slot(slot, owner, &viewer).unwrap_or_default();
            self.schedule.shared.updates += 1;
            self.with_actor(slot, |actor, context| {
                let wake = actor.update(&place, place.distance(&viewer), context);
                ((), wake.max(now.next()).update())
            });
            for (part, cause) in std::mem::take(&mut self.schedule.shared.part_scripts) {
                for child in self.children_on_part(owner, part) {
                    self.direct(Owner::Object(child), |it, context| {
                        it.play_default(context, cause)
                    });
                }
            }
        }
    }

    /// Those of the objects that have changed.
    fn forget_whereabouts(&mut self) {
        for guid in self.objects.take_changed() {
            if let Some(&slot) = self.schedule.slots.get(&Owner::Object(guid)) {
                self.schedule.actors[slot]
                    .iter_mut()
                    .for_each(|it| it.whereabouts = Whereabouts::Unknown);
            }
        }
    }

    /// As `place_of`.
    fn place_in_slot(&mut self, slot: usize, owner: Owner, viewer: &Place) -> Option<Place> {
        let now = self.journal.now;
        let known = &mut self.schedule.actors[slot].as_mut()?.whereabouts;
        if let (Whereabouts::Unknown, Owner::Object(guid)) = (&*known, owner) {
            let object =
                self.objects.get(guid).filter(|it| it.cell.is_some() && it.parent.is_none());
            if let Some(track) = object.and_then(|it| it.track.clone()) {
                *known = Whereabouts::Moving(Arc::new(track));
            }
        }
        match known {
            Whereabouts::Resting(place) => Some(*place),
            Whereabouts::Moving(track) => {
                let place = track.seen_from(viewer, now);
                if track.is_still(now)
                    && place.is_same(&track.wire)
                    && track.at(now).is_same(&place)
                {
                    *known = Whereabouts::Resting(place);
                }
                Some(place)
            }
            Whereabouts::Unknown => self.place_of(owner, viewer),
        }
    }

    fn children_on_part(&self, owner: Owner, part: u32) -> Vec<Guid> {
        let (Owner::Object(guid), Some(actor)) = (owner, self.schedule.get(owner)) else {
            return Vec::new();
        };
        let on_part = |child: &Guid| {
            let held = self.objects.get(*child).and_then(|child| child.parent);
            let location = held.and_then(|held| actor.model.holding_location(held.location));
            location.is_some_and(|location| location.part as u32 == part)
        };
        self.objects.children(guid).filter(on_part).collect()
    }

    pub(crate) fn viewer_place(&self) -> Option<Place> {
        self.player.track.as_ref().map(|track| track.at(self.journal.now))
    }

    /// Where an owner is now, before any spin that its hooks have given it.
    pub(crate) fn place_of(&self, owner: Owner, viewer: &Place) -> Option<Place> {
        let now = self.journal.now;
        match owner {
            Owner::Sky(slot) => {
                Some(self.sky.slots.get(slot as usize)?.place(viewer, self.settings.rules))
            }
            Owner::Static { .. } => self.schedule.get(owner)?.fixed.as_deref().copied(),
            Owner::Object(guid) => {
                let object = self.objects.get(guid).filter(|object| object.cell.is_some())?;
                let Some(held) = object.parent else {
                    return Some(object.track.as_ref()?.seen_from(viewer, now));
                };
                // Having a cell, the object is at the end of a short chain of parents.
                let parent = Owner::Object(held.guid);
                let place = self.place_of(parent, viewer)?;
                let holder = self.schedule.get(parent);
                Some(holder.map_or(place, |holder| holder.holding(held.location, &place, now)))
            }
        }
    }
}
