//! MoveTo and sticking: an object that steers itself towards a goal.
//!
//! Its way is planned a stretch at a time, so it costs nothing between two looks at the goal.

use acreplay_protocol::{Guid, MoveTo};
use glam::{Vec2, Vec3};

use super::track::REACHED;
use crate::actor::{Actor, Intent};
use crate::place::{EPSILON, Place, facing, heading};
use crate::{EventId, FrameNumber, Owner, Simulation};

const CAN_WALK: u32 = 0x1;
const CAN_RUN: u32 = 0x2;
const CHARGE: u32 = 0x10;
const FINAL_HEADING: u32 = 0x40;
const STICKY: u32 = 0x80;
const AWAY: u32 = 0x100;
const TOWARDS: u32 = 0x200;
const BETWEEN_CYLINDERS: u32 = 0x400;

/// Seconds between looks at a target, and the metres that it must have moved for the goal to follow.
const LOOK_EVERY: f32 = 0.5;
const SHIFT: f32 = 0.5;
/// Radians. A smaller error of heading is put right at once.
const LARGE_ERROR: f32 = 20.0 * std::f32::consts::PI / 180.0;
const STICK_FRAMES: u64 = FrameNumber::PER_SECOND;
const STICK_EVERY: f32 = 0.1;
const STICKY_GAP: f32 = 0.3;
/// Of its top speed.
const STICKY_FACTOR: f32 = 5.0;
const STICKY_SPEED: f32 = 15.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pursuit {
    pub(super) target: Option<Guid>,
    pub(super) goal: Place,
    pub(super) path: MoveTo,
    pub(super) stance: u16,
    /// Where it set out.
    pub(super) origin: Place,
    pub(super) phase: Phase,
    pub(super) cause: EventId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Turning,
    Going { run: bool },
    Sticking { until: FrameNumber },
}

impl Phase {
    pub(super) fn sticking(now: FrameNumber) -> Self {
        Self::Sticking { until: FrameNumber(now.0 + STICK_FRAMES) }
    }
}

impl Pursuit {
    fn has(&self, flag: u32) -> bool {
        self.path.bits & flag != 0
    }
}

impl Simulation {
    /// Plans the next stretch of an object's way, or ends it.
    pub(crate) fn pursue(&mut self, guid: Guid) {
        let pursuit = self.objects.get_mut(guid).and_then(|object| object.pursuit.take());
        let next = pursuit.and_then(|mut it| Some((self.next_stretch(guid, &mut it)?, it)));
        let now = self.journal.now;
        let due = next.map(|(seconds, _)| {
            FrameNumber::update_at(now.seconds() + f64::from(seconds)).max(now.next())
        });
        self.direct(Owner::Object(guid), |actor, _| actor.review_at(due));
        if let Some(object) = self.objects.get_mut(guid) {
            object.pursuit = next.map(|(_, pursuit)| pursuit);
        }
    }

    fn radius(&self, guid: Option<Guid>) -> f32 {
        guid.and_then(|guid| self.schedule.get(Owner::Object(guid))).map_or(0.0, Actor::radius)
    }

    /// The seconds until the next look. `None` if the goal is to be forgotten.
    fn next_stretch(&mut self, guid: Guid, pursuit: &mut Pursuit) -> Option<f32> {
        let (now, path) = (self.journal.now, pursuit.path);
        let actor = self.schedule.get(Owner::Object(guid)).filter(|it| it.has_motion_table())?;
        let (turn_rate, (here, queued)) = (actor.turn_rate(), self.track(guid)?.after_queue(now));
        let target = pursuit.target.and_then(|it| Some(self.track(it)?.exactly_at(now)));
        let radii = self.radius(Some(guid)) + self.radius(pursuit.target);
        if let Phase::Sticking { until } = pursuit.phase {
            return self.stick(guid, target.filter(|_| now < until)?, radii);
        }
        pursuit.goal =
            target.filter(|it| it.distance(&pursuit.goal) > SHIFT).unwrap_or(pursuit.goal);

        let way = here.toward(&pursuit.goal).truncate();
        let gap = way.length() - if pursuit.has(BETWEEN_CYLINDERS) { radii } else { 0.0 };
        // With both flags it backs off from a target that is too close, and with only one it flees.
        let flees = pursuit.has(AWAY) && !pursuit.has(TOWARDS);
        let backs_off = pursuit.has(AWAY) && !flees && gap < path.minimum_distance - REACHED;
        let left =
            if flees || backs_off { path.minimum_distance - gap } else { gap - path.distance };
        let has_failed =
            path.fail_distance > 0.0 && here.distance(&pursuit.origin) > path.fail_distance;
        let (standing, cause) = (Intent::standing(pursuit.stance), pursuit.cause);
        if left.is_nan() || left <= REACHED || has_failed {
            let base = target.map_or(glam::Quat::IDENTITY, |_| facing(way.extend(0.0)));
            let last =
                (pursuit.has(FINAL_HEADING) && !has_failed).then(|| heading(path.heading) * base);
            self.steer(guid, standing, last, cause);
            pursuit.phase = Phase::sticking(now);
            return self.stick(guid, target.filter(|_| pursuit.has(STICKY) && !has_failed)?, radii);
        }

        let way = way.normalize_or(Vec2::Y) * if flees { -1.0 } else { 1.0 };
        let error = (here.frame.rotation * Vec3::Y).truncate().angle_to(way);
        let least = if pursuit.phase == Phase::Turning { 0.02 } else { LARGE_ERROR };
        let turn = turn_rate.filter(|_| error.abs() > least).map(|rate| error.abs() / rate);
        let turning =
            |intent: Intent| if turn.is_some() { intent.turning(-error.signum()) } else { intent };
        let faced = turn.is_none().then(|| facing(way.extend(0.0)));
        let run = match pursuit.phase {
            Phase::Going { run } => run,
            _ => {
                pursuit.has(CHARGE)
                    || pursuit.has(CAN_RUN)
                        && (!pursuit.has(CAN_WALK) || left > path.walk_run_threshold)
            }
        };
        // Close to the goal, turning on the move would circle it.
        let seconds = match turn.filter(|_| pursuit.phase == Phase::Turning || left < 3.0) {
            Some(seconds) => {
                self.steer(guid, turning(standing), None, cause);
                seconds
            }
            None => {
                pursuit.phase = Phase::Going { run };
                let run = run && !backs_off;
                let speed = path.speed
                    * if run {
                        path.run_rate
                    } else if backs_off {
                        -1.0
                    } else {
                        1.0
                    };
                let gait =
                    self.steer(guid, turning(standing.clone().going(run, speed)), faced, cause);
                if gait.velocity.length() < EPSILON {
                    self.steer(guid, standing, None, cause);
                    return None;
                }
                (left / gait.velocity.length()).min(turn.unwrap_or(f32::INFINITY))
            }
        };
        self.change_track(guid, |track| track.stop_after(seconds));
        Some((queued + seconds).min(if target.is_some() { LOOK_EVERY } else { f32::INFINITY }))
    }

    fn stick(&mut self, guid: Guid, target: Place, radii: f32) -> Option<f32> {
        let now = self.journal.now;
        let way = self.track(guid)?.exactly_at(now).toward(&target).with_z(0.0);
        let by = way.try_normalize()? * (way.length() - radii - STICKY_GAP);
        let speed = self.top_speed(guid).map_or(STICKY_SPEED, |top| top * STICKY_FACTOR);
        self.change_track(guid, |track| track.glide(by, facing(way), speed, now));
        Some(STICK_EVERY)
    }
}
