//! From motion commands to animations and velocities, through a motion table.
//!
//! The wire carries only the low 16 bits of a style or a motion, so those are what is compared.

use std::sync::Arc;

use acreplay_content::{MotionData, MotionTable, RecordId};
use acreplay_protocol::{MotionCommand, MotionState, RawMotion};
use glam::Vec3;

use super::animation::{Reel, Sequence};
use super::{Actor, Context};
use crate::{EventId, FrameNumber};

const WALK: u16 = MotionTable::WALK as u16;
const RUN: u16 = MotionTable::RUN as u16;
const WALK_BACKWARD: u16 = 0x06;
const TURN_RIGHT: u16 = 0x0D;
const TURN_LEFT: u16 = 0x0E;
const STEP_RIGHT: u16 = 0x0F;
const STEP_LEFT: u16 = 0x10;
const HOLD_RUN: u32 = 2;
const BACKWARD_SPEED: f32 = -0.65;
const RUNNING_TURN: f32 = 1.5;
const SIDESTEP_SPEED: f32 = 1.248;
const FASTEST_SIDESTEP: f32 = 3.0;
/// The bits of a cycle.
const FORBIDS_MODIFIERS: u8 = 1;
const ONLY_FROM_REST: u8 = 2;

/// A motion and its speed.
type Motion = (u16, f32);

/// What an object is told to do.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Intent {
    /// `None` keeps the style.
    style: Option<u16>,
    forward: Option<Motion>,
    sidestep: Option<Motion>,
    turn: Option<Motion>,
    actions: Vec<MotionCommand>,
}

fn motion(id: Option<u16>, speed: Option<f32>) -> Option<Motion> {
    Some((id?, speed.filter(|speed| speed.is_finite()).unwrap_or(1.0)))
}

impl Intent {
    pub(crate) fn standing(stance: u16) -> Self {
        Self { style: Some(stance).filter(|stance| *stance != 0), ..Self::default() }
    }

    pub(crate) fn going(self, run: bool, speed: f32) -> Self {
        Self { forward: motion(Some(if run { RUN } else { WALK }), Some(speed)), ..self }
    }

    /// A positive speed turns right.
    pub(crate) fn turning(self, speed: f32) -> Self {
        Self { turn: motion(Some(TURN_RIGHT), Some(speed)), ..self }
    }

    /// The speed of its run, if it runs.
    pub(crate) fn run_rate(&self) -> Option<f32> {
        self.forward.filter(|(id, speed)| *id == RUN && *speed > 0.0).map(|(_, speed)| speed)
    }

    pub(crate) fn from_server(stance: u16, state: &MotionState, actions: &[MotionCommand]) -> Self {
        Self {
            forward: motion(state.forward, state.forward_speed),
            sidestep: motion(state.sidestep, state.sidestep_speed),
            turn: motion(state.turn, state.turn_speed),
            actions: actions.to_vec(),
            ..Self::standing(state.stance.unwrap_or(stance))
        }
    }

    /// Tables hold one of each pair of opposite motions; the other is that one played backward.
    pub(crate) fn from_keys(raw: &RawMotion, run_rate: f32) -> Self {
        let keys = &raw.state;
        let held = |id: Option<u32>, speed, hold_key: Option<u32>| {
            let running = hold_key.filter(|key| *key != 0).or(keys.hold_key) == Some(HOLD_RUN);
            let [rate, turn] = if running { [run_rate, RUNNING_TURN] } else { [1.0; 2] };
            let step = |speed: f32| {
                (speed * SIDESTEP_SPEED * rate).clamp(-FASTEST_SIDESTEP, FASTEST_SIDESTEP)
            };
            motion(id.map(|id| id as u16), speed).map(|(id, speed)| match id {
                WALK if running => (RUN, speed * rate),
                WALK_BACKWARD => (WALK, speed * BACKWARD_SPEED * rate),
                TURN_RIGHT => (TURN_RIGHT, speed * turn),
                TURN_LEFT => (TURN_RIGHT, -speed * turn),
                STEP_RIGHT => (STEP_RIGHT, step(speed)),
                STEP_LEFT => (STEP_RIGHT, step(-speed)),
                _ => (id, speed),
            })
        };
        Self {
            forward: held(keys.forward, keys.forward_speed, keys.forward_hold_key),
            sidestep: held(keys.sidestep, keys.sidestep_speed, keys.sidestep_hold_key),
            turn: held(keys.turn, keys.turn_speed, keys.turn_hold_key),
            actions: raw.commands.clone(),
            ..Self::standing(keys.stance.unwrap_or(0) as u16)
        }
    }
}

/// How a motion carries its object along.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Gait {
    /// In the object's own frame.
    pub(crate) velocity: Vec3,
    /// Radians a second, counter-clockwise from above.
    pub(crate) turn_rate: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Mover {
    table: Arc<MotionTable>,
    style: u16,
    playing: Option<Motion>,
    last_action: Option<MotionCommand>,
    /// When the object's way to a goal must be looked at again.
    review: Option<FrameNumber>,
}

/// A link, and the speed at which it plays.
type Link<'a> = (&'a MotionData, f32);

/// A motion table as one style sees it.
#[derive(Clone, Copy)]
struct Style<'a>(&'a MotionTable, u16);

impl<'a> Style<'a> {
    fn key(self, motion: u16) -> u32 {
        MotionTable::motion_key(self.1.into(), motion.into())
    }

    fn usual(self) -> Self {
        Self(self.0, self.0.default_style as u16)
    }

    fn resting(self) -> Motion {
        let mut defaults = self.0.style_defaults.iter();
        let own = defaults.find(|(style, _)| **style as u16 == self.1);
        (own.map_or(MotionTable::READY, |(_, motion)| *motion) as u16, 1.0)
    }

    fn cycle(self, motion: u16) -> Option<&'a MotionData> {
        [self, self.usual()].iter().find_map(|style| self.0.cycles.get(&style.key(motion)))
    }

    fn modifier(self, motion: u16) -> Option<&'a MotionData> {
        [self.key(motion), motion.into()].iter().find_map(|key| self.0.modifiers.get(key))
    }

    /// Never from the default style. Backwards, the link of the opposite way is used.
    fn link(self, from: Motion, to: Motion) -> Option<&'a MotionData> {
        let groups = match from.1 < 0.0 || to.1 < 0.0 {
            true => [(to.0, from.0), (from.0, self.resting().0)],
            false => [(from.0, to.0), (0, to.0)],
        };
        groups.into_iter().find_map(|(group, wanted)| {
            let mut links = self.0.links.get(&self.key(group))?.iter();
            links.find(|(target, _)| **target as u16 == wanted).map(|(_, data)| data)
        })
    }

    fn to_rest(self, from: Motion) -> Option<Link<'a>> {
        Some((self.link(from, self.resting()).filter(|_| from.0 != self.resting().0)?, from.1))
    }

    fn out_of_rest(self, to: Motion) -> Option<Link<'a>> {
        Some((self.link(self.resting(), to).filter(|_| to.0 != self.resting().0)?, to.1))
    }

    fn links_to_style(self, from: Motion, style: u16) -> [Option<Link<'a>>; 3] {
        let (usual, direct) = (self.usual(), self.out_of_rest((style, 1.0)));
        match direct.is_some() || [self.1, style].contains(&usual.1) {
            true => [self.to_rest(from), direct, None],
            false => [
                self.to_rest(from),
                self.out_of_rest((usual.1, 1.0)),
                usual.out_of_rest((style, 1.0)),
            ],
        }
    }

    fn links_to_motion(self, from: Motion, to: Motion) -> [Option<Link<'a>>; 2] {
        match self.link(from, to).filter(|_| (from.1 < 0.0) == (to.1 < 0.0)) {
            Some(direct) => [Some((direct, to.1)), None],
            None => [self.to_rest(from), self.out_of_rest(to)],
        }
    }

    fn links_of_action(self, during: Motion, action: Motion) -> [Option<Link<'a>>; 3] {
        match (self.link(during, action), self.out_of_rest(action)) {
            (Some(direct), _) => [Some((direct, action.1)), None, None],
            (None, None) => [None; 3],
            (None, own) => [self.to_rest(during), own, self.out_of_rest(during)],
        }
    }
}

impl Actor {
    /// Uses `table`, or else the Setup's.
    pub(crate) fn set_motion_table(
        &mut self,
        table: Option<RecordId>,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        let Some(setup) = self.model.setup() else { return };
        let table = context.get::<MotionTable>(table.unwrap_or(setup.default_motion_table), cause);
        self.mover = table.map(|table| {
            let style = table.default_style as u16;
            Box::new(Mover { table, style, playing: None, last_action: None, review: None })
        });
    }

    pub(crate) fn perform(
        &mut self,
        intent: &Intent,
        context: &mut Context<'_>,
        cause: EventId,
    ) -> Gait {
        let Some(mover) = &mut self.mover else { return Gait::default() };
        let table = mover.table.clone();
        let before = Style(&table, mover.style);
        let style = Style(&table, intent.style.unwrap_or(mover.style));
        let resting = style.resting();
        let from = mover.playing.filter(|_| style.1 == before.1).unwrap_or(resting);
        let asked = intent.forward.filter(|(motion, _)| *motion != resting.0);
        let mut choices = [asked, intent.sidestep, intent.turn].into_iter().flatten();
        let mut to = choices.find(|(id, _)| style.cycle(*id).is_some()).unwrap_or(resting);
        let needs_rest = style.cycle(to.0).is_some_and(|it| it.bits & ONLY_FROM_REST != 0);
        if needs_rest && ![to.0, resting.0].contains(&from.0) {
            to = from;
        }
        let goes_on = style.1 == before.1 && from.0 == to.0 && (from.1 < 0.0) == (to.1 < 0.0);

        // An object that has only just appeared is in its state at once.
        let mut links = Vec::new();
        if let Some(playing) = mover.playing {
            if style.1 != before.1 {
                links.extend(before.links_to_style(playing, style.1));
            }
            if from != to && !goes_on {
                links.extend(style.links_to_motion(from, to));
            }
            // A forward command without a cycle is an action too.
            let forward = asked.filter(|(id, _)| style.cycle(*id).is_none());
            let fresh = intent.actions.iter().filter(|action| mover.last_action != Some(**action));
            for action in forward.into_iter().chain(fresh.map(|it| (it.id, it.speed))) {
                links.extend(style.links_of_action(to, action));
            }
        }
        let (data, mut once, mut cycle) = (style.cycle(to.0), Reel::default(), Reel::default());
        cycle.append(data.map_or(&[], |data| &data.animations), to.1, context, cause);
        for (link, speed) in links.iter().flatten() {
            once.append(&link.animations, *speed, context, cause);
        }

        let mut gait = Gait { velocity: cycle.root_velocity(), turn_rate: 0.0 };
        let allows_modifiers = data.is_none_or(|it| it.bits & FORBIDS_MODIFIERS == 0);
        let others = [intent.sidestep, intent.turn]
            .into_iter()
            .flatten()
            .filter(|it| *it != to && allows_modifiers);
        let modifiers = others.filter_map(|(id, speed)| Some((style.modifier(id)?, speed)));
        for (data, speed) in data.map(|data| (data, to.1)).into_iter().chain(modifiers) {
            gait.velocity += data.velocity.unwrap_or_default() * speed;
            gait.turn_rate += data.omega.unwrap_or_default().z * speed;
        }
        gait.velocity *= self.look.scale;

        match mover.playing {
            None => self.sequence = Sequence::new(once, cycle, context.now()),
            Some(_) if !goes_on || links.iter().any(Option::is_some) => {
                self.sequence = self.sequence.followed_by(once, cycle, context.now());
            }
            Some(_) if from != to => self.sequence = self.sequence.retimed(cycle, context.now()),
            Some(_) => {}
        }
        mover.last_action = intent.actions.last().copied().or(mover.last_action);
        (mover.style, mover.playing, mover.review) = (style.1, Some(to), None);
        Some(gait)
            .filter(|it| it.velocity.is_finite() && it.turn_rate.is_finite())
            .unwrap_or_default()
    }

    /// Its next motion will start without any link, as when an object enters the world.
    pub(crate) fn forget_motion(&mut self) {
        self.mover.iter_mut().for_each(|mover| mover.playing = None);
    }

    pub(crate) fn has_motion_table(&self) -> bool {
        self.mover.is_some()
    }

    /// In radians a second, at a speed of 1. `None` if it cannot turn.
    pub(crate) fn turn_rate(&self) -> Option<f32> {
        let style = self.mover.as_ref().map(|mover| Style(&mover.table, mover.style))?;
        let data = style.cycle(TURN_RIGHT).or(style.modifier(TURN_RIGHT))?;
        Some(data.omega?.z.abs()).filter(|rate| *rate > 0.01 && rate.is_finite())
    }

    /// That of its cylinder.
    pub(crate) fn radius(&self) -> f32 {
        let radius = self.model.setup().map_or(0.0, |setup| setup.radius * self.look.scale);
        if radius.is_finite() { radius } else { 0.0 }
    }

    pub(crate) fn review_at(&mut self, frame: Option<FrameNumber>) {
        self.mover.iter_mut().for_each(|mover| mover.review = frame);
    }

    pub(crate) fn review(&self) -> Option<FrameNumber> {
        self.mover.as_ref()?.review
    }
}
