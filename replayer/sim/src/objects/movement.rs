//! Positions, motions and velocities from the server.

use acreplay_protocol::{
    Attachment, CellId, Guid, Message, MoveTo, Movement, MovementKind, MovementUpdate,
    ObjectDescription, PhysicsState, Position, PositionAndMovement, PositionPack, Stamp,
    UpdatePosition, VectorUpdate,
};
use glam::{Quat, Vec3};

use super::track::{Flight, Ground, Track};
use super::updates::advance;
use super::{Applied, NotApplied};
use crate::actor::Intent;
use crate::place::{Place, facing, heading, vector};
use crate::{Change, EventId, EventKind, Ignored, Owner, Simulation, Subsystem};

impl Simulation {
    pub(super) fn ground(&mut self, cell: CellId, cause: EventId) -> Option<Ground> {
        let region = self.library.region().filter(|_| !cell.is_indoors())?.clone();
        Some(Ground(self.library.terrain(cell.landblock(), &mut self.journal, cause)?, region))
    }

    fn track(&self, guid: Guid) -> Option<&Track> {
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

    fn change_track(&mut self, guid: Guid, change: impl FnOnce(&mut Track)) {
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
                track.report(place, ground, now);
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
        self.start_movement(guid, &update.movement, event);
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

    fn start_movement(&mut self, guid: Guid, movement: &Movement, cause: EventId) {
        let now = self.journal.now;
        let place_of = |guid| self.track(guid).map(|track| track.exactly_at(now));
        let here = place_of(guid).unwrap_or_default();
        let stance = movement.stance;
        let walk = |path: &MoveTo, target: Option<Place>| {
            let given = Position { cell: path.cell, origin: path.origin, ..Position::default() };
            let way = here.toward(&target.unwrap_or(given.into()));
            let run = way.length() > path.walk_run_threshold;
            let speed = if run { path.speed * path.run_rate } else { path.speed };
            let mut goal = here;
            goal.frame.origin += way.normalize_or_zero() * (way.length() - path.distance).max(0.0);
            (Intent::heading_for(stance, run, speed), Some(goal), None)
        };
        let (intent, goal, rotation) = match &movement.kind {
            MovementKind::Motion { state, commands, .. } => {
                (Intent::from_server(stance, state, commands), None, None)
            }
            MovementKind::MoveToObject { target, path } => walk(path, place_of(*target)),
            MovementKind::MoveToPosition(path) => walk(path, None),
            MovementKind::TurnToObject { target, heading: given, .. } => {
                let toward = place_of(*target).map(|target| facing(here.toward(&target)));
                (Intent::standing(stance), None, Some(toward.unwrap_or(heading(*given))))
            }
            MovementKind::TurnToHeading(turn) => {
                (Intent::standing(stance), None, Some(heading(turn.heading)))
            }
        };
        self.steer(guid, intent, goal, rotation.filter(|it| it.is_finite()), cause);
    }

    /// Velocities come from the motion table, so without one an object waits for its positions.
    pub(super) fn steer(
        &mut self,
        guid: Guid,
        intent: Intent,
        goal: Option<Place>,
        rotation: Option<Quat>,
        cause: EventId,
    ) {
        let (owner, now) = (Owner::Object(guid), self.journal.now);
        let gait = self.direct(owner, |actor, context| actor.perform(&intent, context, cause));
        self.change_track(guid, |track| track.steer(gait.unwrap_or_default(), goal, rotation, now));
        if let Some(arrival) = goal.and(self.track(guid)).map(Track::arrival) {
            self.direct(owner, |actor, _| actor.arrive_at(arrival));
        }
        if let Some(object) = self.objects.get_mut(guid) {
            object.intent = if goal.is_some() { intent.at_rest() } else { intent };
        }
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
