//! The actors, and when each next has something to do. One that has nothing costs nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeBounds;
use std::sync::Arc;

use acreplay_content::RecordId;
use acreplay_protocol::Guid;
use glam::Vec2;

use crate::actor::{Actor, Context};
use crate::place::Place;
use crate::{EventId, FrameNumber, Owner, Simulation};

/// Beyond this many metres from the player, an object does not move and its timed hooks wait.
pub(crate) const ACTIVE_DISTANCE: f32 = 96.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct ActorSchedule {
    actors: BTreeMap<Owner, Scheduled>,
    due: BTreeSet<(FrameNumber, Owner)>,
    pub(crate) shared: Shared,
}

#[derive(Clone, Debug)]
struct Scheduled {
    actor: Arc<Actor>,
    wake: FrameNumber,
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
    pub(crate) fn get(&self, owner: Owner) -> Option<&Actor> {
        self.actors.get(&owner).map(|scheduled| &*scheduled.actor)
    }

    pub(crate) fn range(&self, owners: impl RangeBounds<Owner>) -> impl Iterator<Item = &Actor> {
        self.actors.range(owners).map(|(_, scheduled)| &*scheduled.actor)
    }

    pub(crate) fn add(&mut self, actor: Actor, now: FrameNumber) {
        let (owner, wake) = (actor.owner, now.update());
        self.actors.insert(owner, Scheduled { actor: Arc::new(actor), wake });
        self.due.insert((wake, owner));
    }

    pub(crate) fn next_due(&self) -> Option<FrameNumber> {
        self.due.first().map(|(frame, _)| *frame)
    }

    pub(crate) fn len(&self) -> usize {
        self.actors.len()
    }

    /// Has an actor that waits for anything look again at its distance from the player.
    pub(crate) fn wake(&mut self, owner: Owner, now: FrameNumber) {
        let waiting = self.actors.get_mut(&owner).filter(|it| it.wake != FrameNumber::NEVER);
        if let Some(scheduled) = waiting {
            scheduled.wake_at(now.update(), &mut self.due);
        }
    }

    pub(crate) fn wake_all(&mut self, now: FrameNumber) {
        for (_, owner) in self.due.clone() {
            self.wake(owner, now);
        }
    }
}

impl Scheduled {
    fn wake_at(&mut self, frame: FrameNumber, due: &mut BTreeSet<(FrameNumber, Owner)>) {
        if self.wake != FrameNumber::NEVER {
            due.remove(&(self.wake, self.actor.owner));
        }
        self.wake = frame;
        if frame != FrameNumber::NEVER {
            due.insert((frame, self.actor.owner));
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
        let next = self.journal.now.update();
        self.with_actor(owner, |actor, context| (change(actor, context), next))
    }

    fn with_actor<T>(
        &mut self,
        owner: Owner,
        change: impl FnOnce(&mut Actor, &mut Context<'_>) -> (T, FrameNumber),
    ) -> Option<T> {
        let ActorSchedule { actors, due, shared } = &mut self.schedule;
        let (journal, library, seed) = (&mut self.journal, &mut self.library, self.settings.seed);
        let scheduled = actors.get_mut(&owner)?;
        let actor = Arc::make_mut(&mut scheduled.actor);
        let (result, wake) = change(actor, &mut Context { journal, library, shared, seed });
        scheduled.wake_at(wake, due);
        Some(result)
    }

    /// Destroys an actor with its queue, timed hooks and emitters.
    pub(crate) fn dismiss(&mut self, owner: Owner, cause: EventId) {
        if let Some(Scheduled { actor, wake }) = self.schedule.actors.remove(&owner) {
            self.schedule.due.remove(&(wake, owner));
            Arc::unwrap_or_clone(actor).end(&mut self.context(), cause);
        }
    }

    pub(crate) fn update_actors(&mut self) {
        let now = self.journal.now;
        let mut viewer = None;
        while let Some(&(wake, owner)) = self.schedule.due.first()
            && wake <= now
        {
            let review = self.schedule.get(owner).and_then(Actor::review);
            if let (Owner::Object(guid), true) = (owner, review.is_some_and(|due| due <= now)) {
                self.pursue(guid);
            }
            let viewer = *viewer.get_or_insert_with(|| self.viewer_place().unwrap_or_default());
            let place = self.place_of(owner, &viewer).unwrap_or_default();
            self.schedule.shared.updates += 1;
            self.with_actor(owner, |actor, context| {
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
            Owner::Static { .. } => self.schedule.get(owner)?.fixed,
            Owner::Object(guid) => {
                let object = self.objects.get(guid).filter(|object| object.cell.is_some())?;
                let Some(held) = object.parent else {
                    let track = object.track.as_ref()?;
                    let active = track.wire.distance(viewer) <= ACTIVE_DISTANCE;
                    return Some(if active { track.at(now) } else { track.wire });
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
