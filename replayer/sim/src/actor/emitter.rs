//! Births and deaths. A particle's path is worked out only for a frame that is drawn.

use std::hint::select_unpredictable;
use std::sync::Arc;

use acreplay_content::{EmitterType, ParticleEmitterInfo};
use acreplay_protocol::LandblockId;
use glam::Vec3;

use super::Context;
use super::particle::{Path, lifespan};
use crate::place::Place;
use crate::prefetch::prefetch;
use crate::random::Random;
use crate::{
    EmitterEnd, EmitterId, EventId, EventKind, FrameNumber, Limit, Owner, Particle, Stop, Subsystem,
};

/// What never changes about an emitter.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub(crate) owner: Owner,
    pub(crate) id: EmitterId,
    pub(crate) created: EventId,
    pub(crate) info: Arc<ParticleEmitterInfo>,
    pub(crate) part: i32,
    pub(super) offset: Vec3,
    pub(super) random: Random,
    pub(super) draw_distance: f32,
}

/// Its births and deaths are on a clock of its own, which stands still while it is frozen.
#[derive(Clone, Debug)]
pub(crate) struct Emitter {
    pub(crate) spec: Spec,
    pub(crate) started: FrameNumber,
    pub(crate) stopped: Option<EventId>,
    pub(crate) out_of_range_since: Option<FrameNumber>,
    pub(crate) births: u64,
    pub(crate) live: usize,
    frames_frozen: u64,
    slots: Vec<Birth>,
    /// The emitter's [age](Self::age) when each slot's particle dies, or `FREE`. Small and apart from
    /// the slots, since every update reads it.
    deaths: Vec<i32>,
    /// Where the parent was at each slot's birth. Empty until it has moved, as most never do.
    parents: Vec<Place>,
    next_birth: FrameNumber,
    next_death: FrameNumber,
    last_birth_place: Place,
    /// Before this frame, only a change of range gives an update anything to do.
    pub(crate) due: FrameNumber,
}

#[derive(Clone, Copy, Debug)]
struct Birth {
    frame: FrameNumber,
    random: Random,
}

/// Later than any death.
const FREE: i32 = i32::MAX;
/// A particle that would outlive the first 414 days of its emitter does not die.
const IMMORTAL: i32 = FREE - 1;

fn count(number: i32) -> usize {
    number.try_into().unwrap_or(0)
}

impl Emitter {
    pub(super) fn start(
        spec: Spec,
        parent: Place,
        distance: f32,
        context: &mut Context<'_>,
    ) -> Self {
        let now = context.now();
        if count(spec.info.max_particles) > Limit::EmitterParticles.cap() {
            context.journal.limit(spec.created, Some(spec.owner), Limit::EmitterParticles);
        }
        context.shared.emitters += 1;
        let mut emitter = Self {
            started: now,
            stopped: None,
            out_of_range_since: None,
            births: 0,
            live: 0,
            frames_frozen: 0,
            slots: Vec::new(),
            deaths: Vec::new(),
            parents: Vec::new(),
            next_birth: now.update_beyond(spec.info.birthrate),
            next_death: FrameNumber::NEVER,
            last_birth_place: parent,
            due: FrameNumber::default(),
            spec,
        };
        for _ in 0..count(emitter.spec.info.initial_particles).min(emitter.capacity()) {
            emitter.give_birth(parent, context);
        }
        emitter.check_range(distance, context);
        emitter.due = emitter.next_change();
        emitter
    }

    pub(crate) fn prefetch(&self) {
        prefetch(&self.deaths);
        prefetch(&self.slots);
    }

    fn capacity(&self) -> usize {
        count(self.spec.info.max_particles).min(Limit::EmitterParticles.cap())
    }

    fn is_frozen(&self) -> bool {
        let persistent = self.spec.info.total_particles == 0 && self.spec.info.total_seconds == 0.0;
        persistent && self.out_of_range_since.is_some() && self.stopped.is_none()
    }

    fn own_time(&self, now: FrameNumber) -> FrameNumber {
        FrameNumber(now.0 - self.frames_frozen)
    }

    /// In frames of its own time.
    fn age(&self, frame: FrameNumber) -> i32 {
        frame.0.saturating_sub(self.started.0).min(IMMORTAL as u64) as i32
    }

    fn at_age(&self, age: i32) -> FrameNumber {
        if age < IMMORTAL { FrameNumber(self.started.0 + age as u64) } else { FrameNumber::NEVER }
    }

    fn all_born(&self) -> bool {
        (1..=self.births).contains(&(count(self.spec.info.total_particles) as u64))
    }

    fn time_up(&self) -> FrameNumber {
        let seconds = self.spec.info.total_seconds;
        if seconds > 0.0 { self.started.update_beyond(seconds) } else { FrameNumber::NEVER }
    }

    fn can_give_birth(&self) -> bool {
        self.stopped.is_none() && self.live < self.capacity() && !self.all_born()
    }

    fn thaw(&mut self, now: FrameNumber) {
        if let Some(since) = self.out_of_range_since.filter(|_| self.is_frozen()) {
            self.frames_frozen += now.0 - since.0;
        }
    }

    fn has_crossed_range(&self, distance: f32) -> bool {
        (distance > self.spec.draw_distance) != self.out_of_range_since.is_some()
    }

    /// How far the player is from where it comes into range or leaves it.
    pub(super) fn gap_to_range(&self, distance: f32) -> f32 {
        (distance - self.spec.draw_distance).abs()
    }

    fn check_range(&mut self, distance: f32, context: &mut Context<'_>) {
        if self.has_crossed_range(distance) {
            let beyond = self.out_of_range_since.is_none();
            self.thaw(context.now());
            self.out_of_range_since = beyond.then_some(context.now());
            let Spec { owner, id: emitter, created, .. } = self.spec;
            context
                .journal
                .emit(created, EventKind::EmitterRange { owner, emitter, in_range: !beyond });
        }
    }

    /// Returns whether it lives on.
    pub(super) fn update(
        &mut self,
        parent: impl Fn() -> Place,
        distance: f32,
        context: &mut Context<'_>,
    ) -> bool {
        if context.now() < self.due && !self.has_crossed_range(distance) {
            return true;
        }
        self.check_range(distance, context);
        let lives_on = self.advance(parent, context);
        self.due = self.next_change();
        lives_on
    }

    fn advance(&mut self, parent: impl Fn() -> Place, context: &mut Context<'_>) -> bool {
        if self.is_frozen() {
            return true;
        }
        let now = self.own_time(context.now());
        if now >= self.next_death {
            self.free_dead(now, context);
        }
        if let Some(stopped) = self.stopped {
            if self.live == 0 {
                self.end(EmitterEnd::Finished, context, stopped);
            }
            return self.live > 0;
        }
        let due = || match self.spec.info.emitter_type {
            EmitterType::ByTime => now >= self.next_birth,
            EmitterType::ByDistance => {
                f64::from(parent().distance(&self.last_birth_place)) > self.spec.info.birthrate
            }
            EmitterType::Other(_) => false,
        };
        if self.can_give_birth() && due() {
            self.give_birth(parent(), context);
        }
        if now >= self.time_up() {
            self.stop(Stop::TotalSeconds, context, self.spec.created);
        } else if self.all_born() {
            self.stop(Stop::TotalParticles, context, self.spec.created);
        }
        true
    }

    fn next_change(&self) -> FrameNumber {
        if self.is_frozen() {
            return FrameNumber::NEVER;
        }
        let at_once = FrameNumber::default();
        let birth = match self.spec.info.emitter_type {
            EmitterType::ByTime if self.can_give_birth() => self.next_birth,
            EmitterType::ByDistance if self.can_give_birth() => at_once,
            _ => FrameNumber::NEVER,
        };
        let end = match self.stopped {
            Some(_) if self.live == 0 => at_once,
            Some(_) => FrameNumber::NEVER,
            None if self.all_born() => at_once,
            None => self.time_up(),
        };
        let own = birth.min(end).min(self.next_death);
        FrameNumber(own.0.saturating_add(self.frames_frozen)).min(FrameNumber::NEVER)
    }

    fn free_dead(&mut self, now: FrameNumber, context: &mut Context<'_>) {
        // Without a branch, because which particles die cannot be predicted.
        let (mut next, mut dead) = (FREE, 0);
        let age = self.age(now).min(IMMORTAL - 1);
        for death in &mut self.deaths {
            let is_dead = *death <= age;
            *death = select_unpredictable(is_dead, FREE, *death);
            (next, dead) = (next.min(*death), dead + u32::from(is_dead));
        }
        self.next_death = self.at_age(next);
        self.live -= dead as usize;
        context.shared.particles -= dead as usize;
    }

    /// Out of range, the birth is counted and no particle is made.
    fn give_birth(&mut self, parent: Place, context: &mut Context<'_>) {
        let frame = self.own_time(context.now());
        let random = self.spec.random.branch(self.births);
        self.births += 1;
        self.next_birth = frame.update_beyond(self.spec.info.birthrate);
        if self.parents.is_empty() && !parent.is_same(&self.last_birth_place) {
            self.parents = vec![self.last_birth_place; self.slots.len()];
        }
        self.last_birth_place = parent;
        if self.out_of_range_since.is_some() {
            return;
        }
        let mut draws = random;
        let death = FrameNumber::update_at(frame.seconds() + lifespan(&self.spec.info, &mut draws));
        let death = self.age(death);
        self.next_death = self.next_death.min(self.at_age(death));
        let birth = Birth { frame, random };
        if let Some(free) = self.deaths.iter().position(|death| *death == FREE) {
            (self.slots[free], self.deaths[free]) = (birth, death);
            self.parents.get_mut(free).into_iter().for_each(|it| *it = parent);
        } else {
            self.slots.push(birth);
            self.deaths.push(death);
            self.parents.extend(self.parents.first().map(|_| parent));
        }
        self.live += 1;
        context.shared.particles += 1;
        let at = parent.frame.origin + self.spec.offset;
        context.journal.fold(Subsystem::Emitters, [draws.unit(), at.x, at.y, at.z]);
    }

    pub(super) fn stop(&mut self, reason: Stop, context: &mut Context<'_>, cause: EventId) {
        if self.stopped.is_none() {
            self.thaw(context.now());
            let (owner, emitter) = (self.spec.owner, self.spec.id);
            let kind = EventKind::EmitterStopped { owner, emitter, reason };
            self.stopped = Some(context.journal.emit(cause, kind));
            self.due = self.next_change();
        }
    }

    pub(super) fn end(&self, reason: EmitterEnd, context: &mut Context<'_>, cause: EventId) {
        context.shared.emitters -= 1;
        context.shared.particles -= self.live;
        let (owner, emitter, births) = (self.spec.owner, self.spec.id, self.births);
        context.journal.emit(cause, EventKind::EmitterRemoved { owner, emitter, reason, births });
    }

    /// As of the last update, in slot order. `parent` is where the emitter's part is now.
    pub(crate) fn particles(
        &self,
        parent: Place,
        origin: LandblockId,
        now: FrameNumber,
    ) -> impl Iterator<Item = Particle> {
        let updated = self.own_time(FrameNumber(now.0 - now.0 % 2));
        let Spec { owner, created, ref info, offset, .. } = self.spec;
        let shown = if self.out_of_range_since.is_some() { &[][..] } else { &self.slots };
        let live = shown.iter().enumerate().filter(|(slot, _)| self.deaths[*slot] != FREE);
        live.filter_map(move |(slot, birth)| {
            let at_birth = self.parents.get(slot).unwrap_or(&self.last_birth_place);
            let path = Path::draw(info, offset, at_birth.frame.rotation, birth.random);
            let anchor = if info.parent_local { &parent } else { at_birth };
            let age = updated.seconds_since(birth.frame) as f32;
            let part = path.part_at(age, anchor.frame_from(origin), info);
            (part.material.translucency < 1.0).then(|| Particle::new(owner, created, part))
        })
    }
}
