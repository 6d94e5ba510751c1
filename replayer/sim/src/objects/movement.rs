//! Positions, motions and velocities from the server.

use acreplay_protocol::{
    Attachment, Guid, Message, MoveTo, Movement, MovementKind, MovementUpdate, ObjectDescription,
    PhysicsState, Position, PositionAndMovement, PositionPack, Stamp, UpdatePosition, VectorUpdate,
};
use glam::{Quat, Vec3};

use super::ground::Ground;
use super::pursuit::{Phase, Pursuit};
use super::track::{Flight, REACHED, Track};
use super::updates::advance;
use super::{Applied, NotApplied};
use crate::actor::{Gait, Intent};
use crate::place::{Place, facing, heading, vector};
use crate::schedule::ACTIVE_DISTANCE;
use crate::{Change, EventId, EventKind, Ignored, Owner, Simulation, Subsystem};

/// Metres a second, at a run rate of 1.
const TOP_SPEED: f32 = 4.0;
/// Of an object without a motion table, on its way to a position.
const PLAIN_SPEED: f32 = 7.5;
/// An object is put at a position that is further off than this many metres.
const FARTHEST_OUTDOORS: f32 = 100.0;
const FARTHEST_INDOORS: f32 = 20.0;
const FARTHEST_INDOORS_FOR_PLAYER: f32 = 25.0;

impl Simulation {
    pub(super) fn top_speed(&self, guid: Guid) -> Option<f32> {
        self.schedule.get(Owner::Object(guid)).filter(|actor| actor.has_motion_table())?;
        Some(TOP_SPEED * self.objects.get(guid)?.run_rate)
    }

    /// Queues a position of the server's, or puts the object there if it is too far off.
    pub(super) fn approach(
        &self,
        guid: Guid,
        track: &mut Track,
        place: Place,
        ground: Option<Ground>,
    ) {
        let (now, is_player) = (self.journal.now, self.player.is(guid));
        let farthest = match place.cell.is_indoors() {
            false => FARTHEST_OUTDOORS,
            true if is_player => FARTHEST_INDOORS_FOR_PLAYER,
            true => FARTHEST_INDOORS,
        };
        let is_inactive =
            self.viewer_place().is_some_and(|it| it.distance(&track.wire) >= ACTIVE_DISTANCE);
        if is_inactive || track.after_queue(now).0.distance(&place) > farthest {
            return track.report(place, ground, now);
        }
        let speed = self.top_speed(guid).map_or(PLAIN_SPEED, |top| 2.0 * top);
        let keeps_heading = self.objects.get(guid).is_some_and(|object| object.pursuit.is_some());
        track.queue((place, ground), speed, keeps_heading, now);
    }

    /// Call when an object has a new position, from which its way to a goal must be planned again.
    pub(super) fn replan(&mut self, guid: Guid) {
        if self.objects.get(guid).is_some_and(|object| object.pursuit.is_some()) {
            self.pursue(guid);
        }
    }

    pub(super) fn track(&self, guid: Guid) -> Option<&Track> {
        if self.player.is(guid) {
            self.player.track.as_ref()
        } else {
            self.objects.get(guid)?.track.as_ref()
        }
    }

    pub(super) fn set_track(&mut self, guid: Guid, track: Option<Track>) {
        if let Some(track) = &track {
            let frame = track.at(self.journal.now.next()).frame;
            let numbers = [track.wire.frame.origin, frame.origin, frame.rotation.xyz()];
            self.journal.fold(Subsystem::Objects, numbers.into_iter().flat_map(|it| it.to_array()));
            if self.player.is(guid) {
                self.player.track = Some(track.clone());
            }
        }
        if let Some(object) = self.objects.get_mut(guid) {
            object.track = track;
        }
    }

    pub(super) fn change_track(&mut self, guid: Guid, change: impl FnOnce(&mut Track)) {
        if let Some(mut track) = self.track(guid).cloned() {
            change(&mut track);
            self.set_track(guid, Some(track));
        }
    }

    pub(super) fn update_position(
        &mut self,
        guid: Guid,
        pack: &PositionPack,
        cause: EventId,
    ) -> Applied {
        if self.player.is(guid) && self.objects.get(guid).is_none() {
            return self.update_uncreated_player(pack, cause);
        }
        let stamps = &mut self.instance(guid, pack.instance)?.stamps;
        if pack.teleport_stamp.is_older_than(stamps.teleport) {
            return Err(Ignored::OlderTeleport.into());
        }
        advance(&mut stamps.position, pack.position_stamp)?;
        let teleported = advance(&mut stamps.teleport, pack.teleport_stamp).is_ok();
        let forced = advance(&mut stamps.force_position, pack.force_position_stamp).is_ok();
        if self.player.is(guid) {
            return self.follow_server(pack, teleported, forced, cause);
        }

        let place = Place::from(pack.position);
        let own =
            self.objects.get(guid).and_then(|it| it.track.clone().filter(|_| it.parent.is_none()));
        if own.is_some() && !teleported && !pack.on_ground {
            return Err(Ignored::NotOnGround.into());
        }
        let change = if teleported { Change::Teleport } else { Change::Position };
        let event = self
            .journal
            .emit(cause, EventKind::ObjectUpdated { guid, change, cell: Some(place.cell) });
        let (ground, now) = (self.ground(place.cell, event), self.journal.now);
        let shown = self.schedule.get(Owner::Object(guid)).is_some();
        let track = match own.filter(|_| shown && !teleported) {
            Some(mut track) => {
                self.approach(guid, &mut track, place, ground);
                track
            }
            None => Track::new(place, ground, now),
        };
        self.put_in_world(guid, track);
        self.set_placement(guid, pack.placement);
        if let Some(velocity) = pack.velocity {
            self.launch(guid, vector(velocity), Vec3::ZERO, None);
        }
        self.settle(guid, event);
        self.replan(guid);
        Ok(())
    }

    pub(super) fn put_in_world(&mut self, guid: Guid, track: Track) {
        self.objects.set_parent(guid, None);
        self.objects.set_container(guid, None);
        self.set_track(guid, Some(track));
    }

    /// For a second description of the same instance.
    pub(super) fn apply_described_position(
        &mut self,
        description: &ObjectDescription,
        parent: Option<Attachment>,
        cause: EventId,
    ) {
        let (guid, stamps, fields) =
            (description.guid, description.physics.stamps, &description.physics.fields);
        if let Some(position) = fields.position.filter(|_| parent.is_none()) {
            let pack = PositionPack {
                position,
                on_ground: true,
                placement: fields.placement,
                instance: stamps.instance,
                position_stamp: stamps.position,
                teleport_stamp: stamps.teleport,
                force_position_stamp: stamps.force_position,
                ..PositionPack::default()
            };
            // A description that repeats what is known is the usual case, and no fault.
            let _ = self.update_position(guid, &pack, cause);
        } else if let Some(object) = self.objects.get_mut(guid)
            && advance(&mut object.stamps.position, stamps.position).is_ok()
        {
            match parent {
                Some(parent) => self.attach(guid, parent, fields.placement, cause),
                None => self.leave_world(guid, Change::Pickup, cause),
            }
        }
    }

    pub(super) fn update_position_and_movement(
        &mut self,
        message: &PositionAndMovement,
        cause: EventId,
    ) -> Applied {
        let guid = message.guid;
        match self.update_position(guid, &message.pack, cause) {
            // Listed by itself, because the movement may still be ignored.
            Ok(()) => {
                let position = UpdatePosition { guid, pack: message.pack };
                self.applied.push(Message::UpdatePosition(position).into());
            }
            Err(NotApplied::Ignored(reason)) => {
                self.journal.emit(cause, EventKind::MessageIgnored { guid: Some(guid), reason });
            }
            waiting => return waiting,
        }
        self.update_movement(guid, message.pack.instance, &message.update, cause)
    }

    pub(super) fn update_movement(
        &mut self,
        guid: Guid,
        instance: Stamp,
        update: &MovementUpdate,
        cause: EventId,
    ) -> Applied {
        let stamps = &mut self.instance(guid, instance)?.stamps;
        advance(&mut stamps.movement, update.movement_stamp)?;
        if update.server_control_stamp.is_older_than(stamps.server_control) {
            return Err(Ignored::OlderServerControl.into());
        }
        stamps.server_control = update.server_control_stamp;
        let event = self.report(guid, Change::Movement, cause);
        // The client has acted on its own keys already. Their echo still tells its run rate.
        if update.autonomous && self.player.is(guid) && self.player.sends_keys {
            self.learn_run_rate(guid, &update.movement);
        } else {
            self.start_movement(guid, &update.movement, event);
        }
        Ok(())
    }

    pub(super) fn apply_described_movement(
        &mut self,
        description: &ObjectDescription,
        cause: EventId,
    ) {
        let initial = description.physics.fields.movement.as_ref();
        if let Some(movement) = initial.and_then(|initial| initial.movement.as_ref()) {
            self.start_movement(description.guid, movement, cause);
        }
    }

    fn learn_run_rate(&mut self, guid: Guid, movement: &Movement) {
        let rate = match &movement.kind {
            MovementKind::Motion { state, .. } => Intent::from_server(0, state, &[]).run_rate(),
            MovementKind::MoveToObject { path, .. } | MovementKind::MoveToPosition(path) => {
                Some(path.run_rate)
            }
            _ => None,
        };
        if let Some((rate, object)) =
            rate.filter(|it| (0.01..100.0).contains(it)).zip(self.objects.get_mut(guid))
        {
            object.run_rate = rate;
        }
    }

    fn start_movement(&mut self, guid: Guid, movement: &Movement, cause: EventId) {
        self.learn_run_rate(guid, movement);
        let (now, stance) = (self.journal.now, movement.stance);
        let place_of = |guid| self.track(guid).map(|track| track.exactly_at(now));
        let origin = place_of(guid).unwrap_or_default();
        let pursuit = |path: &MoveTo, target: Option<Guid>, phase| {
            let given = Position { cell: path.cell, origin: path.origin, ..Position::default() };
            let goal = target.and_then(place_of).unwrap_or(given.into());
            Some(Pursuit { target, goal, path: *path, stance, origin, phase, cause })
        };
        let standing = Intent::standing(stance);
        let (intent, rotation, pursuit) = match &movement.kind {
            MovementKind::Motion { state, commands, sticks_to } => {
                let sticking = sticks_to
                    .and_then(|it| pursuit(&MoveTo::default(), Some(it), Phase::sticking(now)));
                (Intent::from_server(stance, state, commands), None, sticking)
            }
            MovementKind::MoveToObject { target, path } => {
                (standing, None, pursuit(path, Some(*target), Phase::Turning))
            }
            MovementKind::MoveToPosition(path) => {
                (standing, None, pursuit(path, None, Phase::Turning))
            }
            MovementKind::TurnToObject { target, heading: given, .. } => {
                let toward = place_of(*target).map(|target| facing(origin.toward(&target)));
                (standing, Some(toward.unwrap_or(heading(*given))), None)
            }
            MovementKind::TurnToHeading(turn) => (standing, Some(heading(turn.heading)), None),
        };
        self.command(guid, intent, rotation, pursuit, cause);
    }

    /// A new movement ends any pursuit.
    pub(super) fn command(
        &mut self,
        guid: Guid,
        intent: Intent,
        rotation: Option<Quat>,
        pursuit: Option<Pursuit>,
        cause: EventId,
    ) {
        let has_table = self.top_speed(guid).is_some();
        // A MoveTo chooses its own motions, and does not stop first.
        let way = pursuit.filter(|it| it.phase == Phase::Turning);
        if way.is_none() || !has_table {
            let faced = way
                .map(|it| it.origin.toward(&it.goal))
                .filter(|way| way.length() > REACHED)
                .map(facing);
            self.steer(guid, intent.clone(), rotation.or(faced), cause);
        }
        if let Some(object) = self.objects.get_mut(guid) {
            (object.intent, object.pursuit) = (intent, pursuit.filter(|_| has_table));
        }
        self.replan(guid);
    }

    /// Velocities come from the motion table, so without one an object waits for its positions.
    pub(super) fn steer(
        &mut self,
        guid: Guid,
        intent: Intent,
        rotation: Option<Quat>,
        cause: EventId,
    ) -> Gait {
        let (owner, now) = (Owner::Object(guid), self.journal.now);
        let gait = self
            .direct(owner, |actor, context| actor.perform(&intent, context, cause))
            .unwrap_or_default();
        self.change_track(guid, |track| {
            track.steer(gait, rotation.filter(|it| it.is_finite()), now)
        });
        gait
    }

    pub(super) fn update_vector(&mut self, message: &VectorUpdate, cause: EventId) -> Applied {
        let guid = message.guid;
        advance(&mut self.instance(guid, message.instance)?.stamps.vector, message.vector_stamp)?;
        self.report(guid, Change::Vector, cause);
        self.launch(
            guid,
            vector(message.velocity),
            Vec3::ZERO,
            Some(vector(message.angular_velocity)),
        );
        Ok(())
    }

    pub(super) fn apply_described_vector(&mut self, description: &ObjectDescription) {
        let fields = &description.physics.fields;
        let [velocity, acceleration, omega] =
            [fields.velocity, fields.acceleration, fields.angular_velocity]
                .map(|it| it.map(vector));
        if velocity.or(acceleration).or(omega).is_some() {
            self.launch(
                description.guid,
                velocity.unwrap_or_default(),
                acceleration.unwrap_or_default(),
                omega,
            );
        }
    }

    pub(super) fn launch(
        &mut self,
        guid: Guid,
        velocity: Vec3,
        acceleration: Vec3,
        omega: Option<Vec3>,
    ) {
        let state = self.objects.get(guid).map_or(PhysicsState::GRAVITY, |object| object.state);
        let (falls, missile) =
            (state.contains(PhysicsState::GRAVITY), state.contains(PhysicsState::MISSILE));
        let (flight, now) = (Flight { velocity, acceleration, falls, missile }, self.journal.now);
        self.change_track(guid, |track| track.launch(flight, omega, now));
    }
}
