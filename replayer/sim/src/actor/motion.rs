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

    pub(crate) fn at_rest(&self) -> Self {
        Self { style: self.style, ..Self::default() }
    }

    pub(crate) fn heading_for(stance: u16, run: bool, speed: f32) -> Self {
        let forward = motion(Some(if run { RUN } else { WALK }), Some(speed));
        Self { forward, ..Self::standing(stance) }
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
    pub(crate) fn from_keys(raw: &RawMotion) -> Self {
        let keys = &raw.state;
        let running =
            keys.forward_hold_key.filter(|key| *key != 0).or(keys.hold_key) == Some(HOLD_RUN);
        let held = |id: Option<u32>, speed| {
            motion(id.map(|id| id as u16), speed).map(|(id, speed)| match id {
                WALK if running => (RUN, speed),
                WALK_BACKWARD => (WALK, speed * BACKWARD_SPEED),
                TURN_LEFT => (TURN_RIGHT, -speed),
                STEP_LEFT => (STEP_RIGHT, -speed),
                _ => (id, speed),
            })
        };
        Self {
            forward: held(keys.forward, keys.forward_speed),
            sidestep: held(keys.sidestep, keys.sidestep_speed),
            turn: held(keys.turn, keys.turn_speed),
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
    cause: EventId,
    /// When a walk to a goal ends.
    pub(super) arrival: Option<FrameNumber>,
}

/// A motion table as one style sees it. What the style lacks comes from the default style.
#[derive(Clone, Copy)]
struct Style<'a>(&'a MotionTable, u16);

impl<'a> Style<'a> {
    fn keys(self, motion: u16) -> [u32; 2] {
        [self.1.into(), self.0.default_style]
            .map(|style| MotionTable::motion_key(style, motion.into()))
    }

    fn resting(self) -> u16 {
        let mut defaults = self.0.style_defaults.iter();
        let own = defaults.find(|(style, _)| **style as u16 == self.1);
        own.map_or(MotionTable::READY, |(_, motion)| *motion) as u16
    }

    fn cycle(self, motion: u16) -> Option<&'a MotionData> {
        self.keys(motion).iter().find_map(|key| self.0.cycles.get(key))
    }

    fn modifier(self, motion: u16) -> Option<&'a MotionData> {
        let mut keys = self.keys(motion).into_iter().chain([motion.into()]);
        keys.find_map(|key| self.0.modifiers.get(&key)).or(self.cycle(motion))
    }

    fn link(self, from: u16, to: u16) -> Option<&'a MotionData> {
        let mut links =
            self.keys(from).into_iter().filter_map(|key| self.0.links.get(&key)).flatten();
        links.find(|(target, _)| **target as u16 == to).map(|(_, data)| data)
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
            Mover { table, style, playing: None, last_action: None, cause, arrival: None }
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
        let asked = intent.forward.filter(|(motion, _)| *motion != resting);
        let mut choices = [asked, intent.sidestep, intent.turn].into_iter().flatten();
        let (motion, speed) =
            choices.find(|(id, _)| style.cycle(*id).is_some()).unwrap_or((resting, 1.0));

        // An object that has only just appeared is in its state at once.
        let mut links = Vec::new();
        if let Some((playing, _)) = mover.playing {
            let from = if style.1 == before.1 { playing } else { resting };
            links.extend(before.link(before.resting(), style.1).map(|link| (link, 1.0)));
            links.extend(
                style.link(from, motion).filter(|_| from != motion).map(|link| (link, 1.0)),
            );
            // A forward command without a cycle is an action too.
            let forward = asked.filter(|(id, _)| style.cycle(*id).is_none());
            let fresh = intent.actions.iter().filter(|action| mover.last_action != Some(**action));
            for (action, speed) in forward.into_iter().chain(fresh.map(|it| (it.id, it.speed))) {
                let link = [motion, resting, 0].iter().find_map(|from| style.link(*from, action));
                links.extend(link.map(|link| (link, speed)));
            }
        }

        let data = style.cycle(motion);
        let mut cycle = Reel::default();
        cycle.append(data.map_or(&[], |data| &data.animations), speed, context, cause);
        let own = data.and_then(|data| data.velocity).map(|velocity| velocity * speed);
        let mut gait = Gait::default();
        if asked == Some((motion, speed)) {
            gait.velocity = own.unwrap_or_else(|| cycle.root_velocity());
        }
        for (id, speed) in [intent.sidestep, intent.turn].into_iter().flatten() {
            let Some(modifier) = style.modifier(id) else { continue };
            gait.velocity += modifier.velocity.unwrap_or_default() * speed;
            gait.turn_rate += modifier.omega.unwrap_or_default().z * speed;
        }

        if mover.playing != Some((motion, speed)) || style.1 != before.1 || !links.is_empty() {
            let mut once = Reel::default();
            for (link, speed) in links {
                once.append(&link.animations, speed, context, cause);
            }
            self.sequence = Sequence::new(once, cycle, context.now(), cause);
        }
        mover.last_action = intent.actions.last().copied().or(mover.last_action);
        (mover.style, mover.playing) = (style.1, Some((motion, speed)));
        (mover.cause, mover.arrival) = (cause, None);
        gait
    }

    pub(crate) fn arrive_at(&mut self, frame: FrameNumber) {
        if let Some(mover) = &mut self.mover {
            mover.arrival = Some(frame);
        }
    }

    pub(super) fn rest_on_arrival(&mut self, context: &mut Context<'_>) {
        if let Some(Mover { arrival: Some(arrival), cause, .. }) = self.mover
            && arrival <= context.now()
        {
            self.perform(&Intent::default(), context, cause);
        }
    }
}
