//! Where an object is between two positions from the wire, as a closed form of the time.
//!
//! There is no collision, so nothing carries on for long without news.

use std::sync::Arc;

use acreplay_content::{LandBlock, Region};
use glam::{Quat, Vec3};

use crate::FrameNumber;
use crate::actor::Gait;
use crate::place::{EPSILON, Place, facing, spun};

const GRAVITY: f32 = 9.8;
/// Seconds that a motion or a velocity carries on without a message.
const COASTING: f32 = 3.0;
const MISSILE_COASTING: f32 = 10.0;
/// Seconds over which an object slides to a new position instead of snapping to it.
const BLEND: f32 = 0.25;
/// Metres beyond which it snaps all the same.
const LONGEST_BLEND: f32 = 24.0;

/// The terrain that a walker follows.
#[derive(Clone, Debug)]
pub(crate) struct Ground(pub(super) Arc<LandBlock>, pub(super) Arc<Region>);

impl Ground {
    fn height(&self, at: Vec3) -> f32 {
        self.0.ground(&self.1.height_table, at.x, at.y).height
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flight {
    pub(super) velocity: Vec3,
    pub(super) acceleration: Vec3,
    pub(super) falls: bool,
    pub(super) missile: bool,
}

impl Flight {
    fn travel(&self, seconds: f32) -> Vec3 {
        let airborne =
            self.falls && self.velocity != Vec3::ZERO && (self.missile || self.velocity.z > 0.0);
        let longest = match (self.missile, airborne) {
            (true, _) => MISSILE_COASTING,
            // A jump ends at the height where it began.
            (false, true) => 2.0 * self.velocity.z / GRAVITY,
            (false, false) => COASTING,
        };
        let acceleration = match airborne {
            true => Vec3::NEG_Z * GRAVITY,
            // What the wire gives for an object that falls is gravity, which the ground cancels.
            false if self.falls => Vec3::ZERO,
            false => self.acceleration,
        };
        let seconds = seconds.min(longest);
        self.velocity * seconds + acceleration * (seconds * seconds / 2.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Track {
    /// The latest position from the wire.
    pub(crate) wire: Place,
    ground: Option<Ground>,
    start: Place,
    since: FrameNumber,
    gait: Gait,
    /// Where a walk to a goal stops.
    goal: Option<Place>,
    flight: Flight,
    omega: Vec3,
    /// How far off the object was shown at `since`. It fades.
    error: (Vec3, Quat),
}

impl Track {
    pub(super) fn new(place: Place, ground: Option<Ground>, now: FrameNumber) -> Self {
        Self {
            wire: place,
            ground,
            start: place,
            since: now,
            gait: Gait::default(),
            goal: None,
            flight: Flight::default(),
            omega: Vec3::ZERO,
            error: (Vec3::ZERO, Quat::IDENTITY),
        }
    }

    pub(crate) fn at(&self, now: FrameNumber) -> Place {
        let mut place = self.exactly_at(now);
        let left = 1.0 - now.seconds_since(self.since) as f32 / BLEND;
        if left > 0.0 {
            place.frame.origin += self.error.0 * left;
            place.frame.rotation = Quat::IDENTITY.lerp(self.error.1, left) * place.frame.rotation;
        }
        place
    }

    /// Without the slide, which is only for looks.
    pub(super) fn exactly_at(&self, now: FrameNumber) -> Place {
        let elapsed = now.seconds_since(self.since);
        let (mut place, from) = (self.start, self.start.frame.origin);
        if self.gait != Gait::default() {
            let seconds = (elapsed as f32).min(self.walking_time());
            let turned = self.gait.turn_rate * seconds;
            // The chord of the arc, which lies halfway through the turn.
            let chord = if turned.abs() < EPSILON {
                1.0
            } else {
                libm::sinf(turned / 2.0) / (turned / 2.0)
            };
            let halfway = Quat::from_rotation_z(turned / 2.0) * place.frame.rotation;
            let mut to = from + halfway * self.gait.velocity * (seconds * chord);
            if let Some(ground) = &self.ground {
                to.z += ground.height(to) - ground.height(from);
            }
            place.frame.origin = to;
            place.frame.rotation = Quat::from_rotation_z(turned) * place.frame.rotation;
        }
        let flown = self.flight.travel(elapsed as f32);
        // A jump's velocity includes the run that led to it.
        if self.flight.velocity.z > 0.0 {
            place.frame.origin = from + flown;
        } else if self.gait.velocity == Vec3::ZERO {
            place.frame.origin += flown;
        }
        place.frame.rotation = spun(self.omega, elapsed) * place.frame.rotation;
        place
    }

    fn walking_time(&self) -> f32 {
        self.goal.map_or(COASTING, |goal| {
            let distance = self.start.toward(&goal).truncate().length();
            distance / self.gait.velocity.length().max(EPSILON)
        })
    }

    /// When a walk to a goal will end.
    pub(super) fn arrival(&self) -> FrameNumber {
        FrameNumber::update_at(self.since.seconds() + f64::from(self.walking_time()))
    }

    /// Starts afresh from `start`, sliding there from where the object is shown.
    fn restart(&mut self, start: Place, now: FrameNumber) {
        let shown = self.at(now);
        let offset = start.toward(&shown);
        let turn = (shown.frame.rotation * start.frame.rotation.inverse()).normalize();
        self.error =
            if offset.length() <= LONGEST_BLEND { (offset, turn) } else { Default::default() };
        (self.start, self.since) = (start, now);
        self.flight.velocity = Vec3::ZERO;
    }

    fn face_goal(&self, mut place: Place) -> Place {
        let way = self.goal.map(|goal| place.toward(&goal).with_z(0.0));
        if let Some(way) = way.filter(|way| way.length() > EPSILON) {
            place.frame.rotation = facing(way);
        }
        place
    }

    /// The motion goes on from the new position.
    pub(super) fn report(&mut self, place: Place, ground: Option<Ground>, now: FrameNumber) {
        self.restart(self.face_goal(place), now);
        (self.wire, self.ground) = (place, ground);
    }

    pub(super) fn steer(
        &mut self,
        gait: Gait,
        goal: Option<Place>,
        rotation: Option<Quat>,
        now: FrameNumber,
    ) {
        // An object in flight stays on its way; the motion shows from its next position.
        if self.flight.velocity.z > 0.0 || self.flight.missile {
            self.gait = gait;
            return;
        }
        let mut here = self.exactly_at(now);
        here.frame.rotation = rotation.unwrap_or(here.frame.rotation);
        let mut steered = self.clone();
        steered.goal = goal;
        self.restart(steered.face_goal(here), now);
        (self.gait, self.goal) = (gait, goal);
    }

    pub(super) fn launch(&mut self, flight: Flight, omega: Option<Vec3>, now: FrameNumber) {
        self.restart(self.exactly_at(now), now);
        (self.flight, self.omega) = (flight, omega.unwrap_or(self.omega));
    }
}
