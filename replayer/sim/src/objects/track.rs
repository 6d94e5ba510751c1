//! Where an object is between two positions from the wire, as a closed form of the time.
//!
//! It first goes straight to each position that is queued, and then moves by its motion.

use glam::{Quat, Vec3};

use super::ground::Ground;
use crate::FrameNumber;
use crate::actor::Gait;
use crate::place::{EPSILON, Place, spun};
use crate::schedule::ACTIVE_DISTANCE;

const GRAVITY: f32 = 9.8;
/// Seconds that a velocity carries on without a message, since there is no friction or collision.
const COASTING: f32 = 3.0;
const MISSILE_COASTING: f32 = 10.0;
/// Seconds over which an object slides to a new position instead of snapping to it.
const BLEND: f32 = 0.25;
/// Metres beyond which it snaps all the same.
const LONGEST_BLEND: f32 = 24.0;

/// How many positions can wait. One more takes the place of the oldest.
const LONGEST_QUEUE: usize = 20;
/// A position that is within this many metres has been reached.
pub(super) const REACHED: f32 = 0.05;
/// How often the way is halved to find where a floor ends.
const EDGE_STEPS: u32 = 10;

/// A straight way to a point in the track's landblock.
#[derive(Clone, Copy, Debug)]
struct Leg {
    to: Vec3,
    seconds: f32,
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
    legs: Vec<Leg>,
    gait: Gait,
    /// For how many seconds the gait lasts, after the legs.
    lasts: f32,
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
            legs: Vec::new(),
            lasts: f32::INFINITY,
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

    /// Far from the player, it stays where the wire put it.
    pub(crate) fn seen_from(&self, viewer: &Place, now: FrameNumber) -> Place {
        if self.wire.distance(viewer) <= ACTIVE_DISTANCE { self.at(now) } else { self.wire }
    }

    /// Whether it stays where it is from now on.
    pub(crate) fn is_still(&self, now: FrameNumber) -> bool {
        self.legs.is_empty()
            && self.gait == Gait::default()
            && [self.flight.velocity, self.flight.acceleration, self.omega] == [Vec3::ZERO; 3]
            && now.seconds_since(self.since) as f32 >= BLEND
    }

    /// Without the slide, which is only for looks.
    pub(super) fn exactly_at(&self, now: FrameNumber) -> Place {
        let (mut place, mut elapsed) = (self.start, now.seconds_since(self.since));
        let spin = spun(self.omega, elapsed);
        for leg in &self.legs {
            let share = (elapsed as f32 / leg.seconds).min(1.0);
            place.frame.origin = place.frame.origin.lerp(leg.to, share);
            elapsed = (elapsed - f64::from(leg.seconds)).max(0.0);
        }
        let from = place.frame.origin;
        if self.gait != Gait::default() {
            place = self.walked(place, (elapsed as f32).min(self.lasts));
        }
        let flown = self.flight.travel(elapsed as f32);
        // A jump's velocity includes the run that led to it.
        if self.flight.velocity.z > 0.0 {
            place.frame.origin = from + flown;
        } else if self.gait.velocity == Vec3::ZERO {
            place.frame.origin += flown;
        }
        place.frame.rotation = spin * place.frame.rotation;
        place
    }

    /// It stops where the floor ends.
    fn walked(&self, mut place: Place, seconds: f32) -> Place {
        let (from, rotation) = (place.frame.origin, place.frame.rotation);
        let after = |seconds: f32| {
            let half_turn = self.gait.turn_rate * seconds / 2.0;
            // The chord of the arc, which lies halfway through the turn.
            let chord =
                if half_turn.abs() < EPSILON { 1.0 } else { libm::sinf(half_turn) / half_turn };
            let to = from
                + Quat::from_rotation_z(half_turn)
                    * rotation
                    * self.gait.velocity
                    * (seconds * chord);
            let ground = self.ground.as_ref().filter(|_| to != from);
            Some(to + Vec3::Z * ground.map_or(Some(0.0), |ground| ground.rise(from, to))?)
        };
        place.frame.origin = after(seconds).unwrap_or_else(|| {
            // No room is 100 m long.
            let longest = seconds.min(100.0 / self.gait.velocity.length());
            let (mut reached, mut on, mut off) = (from, 0.0f32, longest);
            for _ in 0..EDGE_STEPS {
                match after(on.midpoint(off)) {
                    Some(point) => (reached, on) = (point, on.midpoint(off)),
                    None => off = on.midpoint(off),
                }
            }
            reached
        });
        place.frame.rotation = Quat::from_rotation_z(self.gait.turn_rate * seconds) * rotation;
        place
    }

    fn legs_left(&self, now: FrameNumber) -> Vec<Leg> {
        let mut elapsed = now.seconds_since(self.since) as f32;
        let left = self.legs.iter().map(|leg| {
            let seconds = leg.seconds - elapsed;
            elapsed = (-seconds).max(0.0);
            Leg { seconds, ..*leg }
        });
        left.filter(|leg| leg.seconds > 0.0).collect()
    }

    /// Where its motion will carry on from, and in how many seconds.
    pub(super) fn after_queue(&self, now: FrameNumber) -> (Place, f32) {
        let (mut place, legs) = (self.exactly_at(now), self.legs_left(now));
        place.frame.origin = legs.last().map_or(place.frame.origin, |leg| leg.to);
        (place, legs.iter().map(|leg| leg.seconds).sum())
    }

    /// Starts afresh from `start`, sliding there from where the object is shown.
    fn restart(&mut self, start: Place, legs: Vec<Leg>, now: FrameNumber) {
        let shown = self.at(now);
        let offset = start.toward(&shown);
        let turn = (shown.frame.rotation * start.frame.rotation.inverse()).normalize();
        self.error =
            if offset.length() <= LONGEST_BLEND { (offset, turn) } else { Default::default() };
        (self.start, self.since, self.legs) = (start, now, legs);
        self.flight.velocity = Vec3::ZERO;
        // A way that was planned from elsewhere must not be walked again from here.
        if std::mem::replace(&mut self.lasts, f32::INFINITY).is_finite() {
            self.gait = Gait::default();
        }
    }

    /// The object is there at once, and its motion goes on.
    pub(super) fn report(&mut self, place: Place, ground: Option<Ground>, now: FrameNumber) {
        self.restart(place, Vec::new(), now);
        (self.wire, self.ground) = (place, ground);
    }

    /// The object goes there at `speed`, after the positions that are still queued.
    pub(super) fn queue(
        &mut self,
        (place, ground): (Place, Option<Ground>),
        speed: f32,
        keeps_heading: bool,
        now: FrameNumber,
    ) {
        let here = self.exactly_at(now);
        let mut start = Place { cell: place.cell, frame: here.frame_from(place.cell.landblock()) };
        start.frame.rotation =
            if keeps_heading { here.frame.rotation } else { place.frame.rotation };
        let mut legs = self.legs_left(now);
        legs.iter_mut().for_each(|leg| leg.to += start.frame.origin - here.frame.origin);
        let to = place.frame.origin;
        match legs.last_mut().map_or(&mut start.frame.origin, |leg| &mut leg.to) {
            last if last.distance(to) <= REACHED => *last = to,
            &mut last => legs.push(Leg { to, seconds: last.distance(to) / speed }),
        }
        legs.drain(..legs.len().saturating_sub(LONGEST_QUEUE));
        self.restart(start, legs, now);
        (self.wire, self.ground) = (place, ground);
    }

    /// Goes straight to a point near by, instead of to any queued position.
    pub(super) fn glide(&mut self, by: Vec3, rotation: Quat, speed: f32, now: FrameNumber) {
        let mut here = self.exactly_at(now);
        let leg = Leg { to: here.frame.origin + by, seconds: by.length() / speed };
        here.frame.rotation = rotation;
        self.restart(here, Vec::from_iter((by.length() > REACHED).then_some(leg)), now);
    }

    pub(super) fn steer(&mut self, gait: Gait, rotation: Option<Quat>, now: FrameNumber) {
        // An object in flight stays on its way; the motion shows from its next position.
        if self.flight.velocity.z <= 0.0 && !self.flight.missile {
            let mut here = self.exactly_at(now);
            here.frame.rotation = rotation.unwrap_or(here.frame.rotation);
            self.restart(here, self.legs_left(now), now);
        }
        self.gait = gait;
    }

    pub(super) fn stop_after(&mut self, seconds: f32) {
        self.lasts = seconds;
    }

    /// What leaves the ground does so from its latest position.
    pub(super) fn launch(&mut self, flight: Flight, omega: Option<Vec3>, now: FrameNumber) {
        match flight.velocity.z > 0.0 || flight.missile {
            true => self.restart(self.after_queue(now).0, Vec::new(), now),
            false => self.restart(self.exactly_at(now), self.legs_left(now), now),
        }
        (self.flight, self.omega) = (flight, omega.unwrap_or(self.omega));
    }
}
