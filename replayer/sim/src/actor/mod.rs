//! An actor is the live half of an object, a static or a sky object: the client's CPhysicsObj.
//! It has the script queue, the timed hooks, the animation and the emitters.

mod animation;
mod emitter;
mod emitters;
mod hooks;
mod look;
mod model;
mod motion;
mod particle;
mod scripts;

use std::borrow::Cow;
use std::sync::Arc;

use acreplay_content::{Frame, RecordId, RecordType, ScriptType};
use acreplay_protocol::Appearance;

use self::animation::Sequence;
pub(crate) use self::emitter::Emitter;
use self::look::Look;
pub(crate) use self::model::{Fetch, Model};
use self::motion::Mover;
pub(crate) use self::motion::{Gait, Intent};
use self::scripts::{Queue, Timer};
pub(crate) use self::scripts::{ScriptRequest, resolve};
use crate::journal::Journal;
use crate::library::Library;
use crate::place::Place;

use crate::random::Random;
use crate::schedule::{ACTIVE_DISTANCE, Shared};
use crate::{EmitterEnd, EventId, FrameNumber, Owner, Part, Trigger};

/// The most that a distance to the player is taken to change in a second, in metres. An actor that
/// waits for a distance to be crossed sleeps for as long as that must take.
const CLOSING_SPEED: f32 = 60.0;

pub(crate) struct Context<'a> {
    pub(crate) journal: &'a mut Journal,
    pub(crate) library: &'a mut Library,
    pub(crate) shared: &'a mut Shared,
    pub(crate) seed: u64,
}

impl Context<'_> {
    fn now(&self) -> FrameNumber {
        self.journal.now
    }

    fn get<T: RecordType>(&mut self, id: RecordId, cause: EventId) -> Option<Arc<T>> {
        self.library.get(id, self.journal, cause)
    }

    /// When the player could first have closed a gap of this many metres.
    fn after_closing(&self, gap: f32) -> FrameNumber {
        FrameNumber::update_at(self.now().seconds() + f64::from(gap.abs() / CLOSING_SPEED))
    }
}

impl Fetch for (&mut Context<'_>, EventId) {
    fn fetch<T: RecordType>(&mut self, id: RecordId) -> Option<Arc<T>> {
        self.0.get(id, self.1)
    }
}

/// What few actors have is boxed, because a crowd's speed depends on this being small.
#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub(crate) owner: Owner,
    pub(crate) model_id: RecordId,
    pub(crate) model: Model,
    /// A static's place. Objects and the sky keep their own.
    pub(crate) fixed: Option<Box<Place>>,
    pub(crate) placement: Option<u32>,
    pub(crate) script_table: Option<RecordId>,
    /// The type and intensity that a DefaultScript hook plays.
    pub(crate) default_script: Option<(ScriptType, f32)>,
    pub(crate) look: Look,
    delays: Random,
    chances: Random,
    queue: Queue,
    timers: Vec<Timer>,
    sequence: Sequence,
    mover: Option<Box<Mover>>,
    emitters: Vec<Emitter>,
    automatic_emitters: u16,
}

impl Actor {
    pub(crate) fn new(
        owner: Owner,
        model: RecordId,
        context: &mut Context<'_>,
        cause: EventId,
    ) -> Self {
        let random = Random::of(context.seed, owner);
        Self {
            owner,
            model_id: model,
            model: Model::load(model, &mut (context, cause)),
            fixed: None,
            placement: None,
            script_table: None,
            default_script: None,
            look: Look::default(),
            delays: random.branch(0),
            chances: random.branch(1),
            queue: Queue::default(),
            timers: Vec::new(),
            sequence: Sequence::default(),
            mover: None,
            emitters: Vec::new(),
            automatic_emitters: 0,
        }
    }

    /// Starts the Setup's default animation, and `script` or else the Setup's default script.
    pub(crate) fn start(
        &mut self,
        script: Option<RecordId>,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        let defaults = self.model.setup().map(|it| (it.default_animation, it.default_script));
        let (animation, default_script) = defaults.unwrap_or_default();
        if !animation.is_none() {
            self.sequence = Sequence::looping(animation, context, cause);
        }
        if let Some(script) = script.or(default_script.some()) {
            self.play(ScriptRequest::Id(script), Trigger::Default, context, cause);
        }
    }

    pub(crate) fn wear(
        &mut self,
        appearance: &Appearance,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        if self.model.is_unresolved() {
            return;
        }
        self.look.restore_parts();
        for change in &appearance.parts {
            self.look.replace(change.part.into(), RecordId(change.model.0));
        }
        let meshes = appearance.parts.iter().map(|change| change.model);
        let textures = appearance.textures.iter().map(|change| change.new);
        let palettes = appearance.palettes.iter().map(|change| change.palette);
        for id in meshes.chain(textures).chain(palettes).chain([appearance.base_palette]) {
            context.library.mention(RecordId(id.0), context.journal, cause);
        }
    }

    pub(crate) fn end(mut self, context: &mut Context<'_>, cause: EventId) {
        self.discard_scripts(context, cause);
        for emitter in self.emitters {
            emitter.end(EmitterEnd::OwnerGone, context, cause);
        }
    }

    /// One step, in the client's order. Returns when it next has something to do.
    pub(crate) fn update(
        &mut self,
        place: &Place,
        distance: f32,
        context: &mut Context<'_>,
    ) -> FrameNumber {
        let mut step = Step { place, distance, hooks: 0 };
        let is_object = matches!(self.owner, Owner::Object(_));
        let active = !is_object || distance <= ACTIVE_DISTANCE;
        if is_object {
            if active {
                self.run_timed_hooks(context);
            }
            self.run_animation_hooks(active, &mut step, context);
            self.update_emitters(&step, context);
            self.run_scripts(&mut step, context);
        } else {
            self.run_scripts(&mut step, context);
            self.update_emitters(&step, context);
            self.run_timed_hooks(context);
            self.run_animation_hooks(active, &mut step, context);
        }

        let mut timed = self.next_timed_hook(context.now()).min(self.sequence.next_hook());
        if !active {
            timed = timed.max(context.after_closing(distance - ACTIVE_DISTANCE));
        }
        let emitters = self.emitters.iter().map(|emitter| emitter.due);
        let due =
            emitters.chain(self.review()).fold(timed.min(self.queue.next_hook()), FrameNumber::min);
        if due <= context.now().next().update() {
            return due;
        }
        let gaps = self.emitters.iter().map(|emitter| emitter.gap_to_range(distance));
        due.min(context.after_closing(gaps.fold(f32::INFINITY, f32::min)))
    }

    pub(crate) fn emitters(&self) -> &[Emitter] {
        &self.emitters
    }

    /// A part that the animation lacks stays where it rests.
    fn pose(&self, now: FrameNumber) -> Cow<'_, [Frame]> {
        let rest = self.model.rest(self.placement);
        match self.sequence.pose(now) {
            Some(pose) if pose.len() < rest.len() => [pose, &rest[pose.len()..]].concat().into(),
            pose => pose.unwrap_or(rest).into(),
        }
    }

    /// `place`, turned by any SetOmega hook.
    pub(crate) fn turned(&self, place: &Place, now: FrameNumber) -> Place {
        let Some(spin) = self.look.spin(now) else { return *place };
        Place { frame: Frame { rotation: spin * place.frame.rotation, ..place.frame }, ..*place }
    }

    /// The whole object stands in for a part that it does not have, such as -1.
    #[inline]
    pub(crate) fn part_place(&self, part: i32, place: &Place, now: FrameNumber) -> Place {
        match usize::try_from(part).ok().and_then(|part| self.pose(now).get(part).copied()) {
            Some(local) => self.turned(place, now).then(local, self.look.scale),
            None => self.turned(place, now),
        }
    }

    /// Where a child attached at `location` is.
    pub(crate) fn holding(&self, location: u32, place: &Place, now: FrameNumber) -> Place {
        self.model.holding_location(location).map_or(*place, |location| {
            self.part_place(location.part, place, now).then(location.frame, self.look.scale)
        })
    }

    pub(crate) fn parts(&self, at: Frame, now: FrameNumber) -> Option<Vec<Part>> {
        let mut parts = self.model.parts(&self.pose(now), at, self.look.scale)?;
        parts.iter_mut().for_each(|part| self.look.dress(part));
        Some(parts)
    }
}

/// What one update of one actor goes by.
struct Step<'a> {
    place: &'a Place,
    /// From the player.
    distance: f32,
    /// Fired so far.
    hooks: usize,
}
