//! Moves the player along the recorded path.
//!
//! A client moves its own player, so the path is in what the recorded client sent. Each report
//! becomes a forced position and, because a forced position keeps the heading, a turn. These use
//! up stamps, so the player's recorded messages get later ones.

use std::time::Duration;

use acreplay_protocol::{
    ActionBody, Guid, Message, Movement, MovementEvent, MovementKind, MovementUpdate, ObjectStamps,
    PlayerPosition, PlayerStamps, Position, PositionPack, Quaternion, Stamp, Turn, UpdatePosition,
};

/// For this long after a report, the server's position is a late echo that would pull the player
/// back.
const ECHO: Duration = Duration::from_secs(2);
const SMALLEST_TURN_DEGREES: f32 = 1.0;
/// What retail's servers sent with a turn to a heading.
const TURN_BITS: u32 = 0x0041_EE0F;
const ON_GROUND: u8 = 0x1;

pub(super) enum Passed {
    Unchanged,
    Restamped,
    LeftOut,
}

#[derive(Default)]
pub(super) struct Path {
    instance: Option<Stamp>,
    position: Counter,
    force_position: Counter,
    movement: Counter,
    teleport: Option<Stamp>,
    server_control: Option<Stamp>,
    stance: u16,
    /// The latest report, and the heading that the player was last turned to.
    reported: Option<(Duration, Position)>,
    heading: Option<f32>,
}

/// One of the player's stamps, as it was recorded and as it is served.
#[derive(Default)]
struct Counter {
    recorded: Option<Stamp>,
    served: Option<Stamp>,
}

impl Counter {
    fn insert(&mut self) -> Stamp {
        *self.served.insert(self.served.unwrap_or_default().next())
    }

    /// A stamp stays newer if it was newer, and stale if it was stale. Returns which.
    fn translate(&mut self, stamp: &mut Stamp) -> bool {
        let fresh = self.recorded.is_none_or(|recorded| stamp.is_newer_than(recorded));
        if fresh {
            self.recorded = Some(*stamp);
            let taken = self.served.filter(|served| !stamp.is_newer_than(*served));
            self.served = Some(taken.map_or(*stamp, Stamp::next));
        }
        *stamp = self.served.unwrap_or(*stamp);
        fresh
    }
}

/// Where a client's action says that its player is.
pub(super) fn report_in(action: &ActionBody) -> Option<PlayerPosition> {
    match action {
        ActionBody::AutonomousPosition(it) => Some(*it),
        ActionBody::MoveToState(it) => Some(it.at),
        ActionBody::Jump(it) => {
            Some(PlayerPosition { position: it.position, stamps: it.stamps, contact: ON_GROUND })
        }
        _ => None,
    }
}

/// Stores a stamp unless it is older. Returns whether it was newer than one stored before.
fn advance(stored: &mut Option<Stamp>, stamp: Stamp) -> bool {
    let newer = stored.is_some_and(|stored| stamp.is_newer_than(stored));
    if newer || stored.is_none() {
        *stored = Some(stamp);
    }
    newer
}

impl Path {
    /// What to send in place of one of the recorded client's actions.
    pub(super) fn follow(&mut self, at: Duration, guid: Guid, action: &ActionBody) -> Vec<Message> {
        let Some(PlayerPosition { position, stamps, contact }) = report_in(action) else {
            return Vec::new();
        };
        if self.teleport.is_some_and(|latest| stamps.teleport.is_older_than(latest)) {
            return Vec::new();
        }
        if self.reported.replace((at, position)).is_some_and(|(_, before)| before == position) {
            return Vec::new();
        }
        // In a capture begun in play, only the client says where this stamp stands.
        self.force_position.translate(&mut { stamps.force_position });
        let pack = PositionPack {
            position,
            on_ground: contact & ON_GROUND != 0,
            instance: stamps.instance,
            position_stamp: self.position.insert(),
            teleport_stamp: stamps.teleport,
            force_position_stamp: self.force_position.insert(),
            ..PositionPack::default()
        };
        let moved = Message::UpdatePosition(UpdatePosition { guid, pack });
        [moved].into_iter().chain(self.turn(guid, stamps, position.rotation)).collect()
    }

    fn turn(&mut self, guid: Guid, stamps: PlayerStamps, to: Quaternion) -> Option<Message> {
        let heading = (-2.0 * to.z.atan2(to.w).to_degrees()).rem_euclid(360.0);
        let is_held = |before: f32| (heading - before).abs() < SMALLEST_TURN_DEGREES;
        if !heading.is_finite() || self.heading.is_some_and(is_held) {
            return None;
        }
        self.heading = Some(heading);
        let kind = MovementKind::TurnToHeading(Turn { bits: TURN_BITS, speed: 1.0, heading });
        let update = MovementUpdate {
            movement_stamp: self.movement.insert(),
            server_control_stamp: self.server_control.unwrap_or(stamps.server_control),
            autonomous: false,
            movement: Movement { stance: self.stance, kind, ..Movement::default() },
        };
        Some(Message::MovementEvent(MovementEvent { guid, instance: stamps.instance, update }))
    }

    /// Restamps one of the server's messages, if it is about the player.
    pub(super) fn pass(&mut self, at: Duration, player: Guid, message: &mut Message) -> Passed {
        match message {
            Message::CreateObject(it) if it.guid == player => {
                self.describe(&mut it.physics.stamps, false);
                let initial = it.physics.fields.movement.as_ref();
                let movement = initial.and_then(|initial| initial.movement.as_ref());
                self.stance = movement.map_or(self.stance, |movement| movement.stance);
            }
            Message::UpdateObject(it) if it.guid == player => {
                self.describe(&mut it.physics.stamps, true);
            }
            Message::UpdatePosition(it) if it.guid == player => {
                let imposed = self.place(&mut it.pack);
                if !imposed && self.reported.is_some_and(|(then, _)| at < then + ECHO) {
                    return Passed::LeftOut;
                }
            }
            Message::PositionAndMovement(it) if it.guid == player => {
                self.place(&mut it.pack);
                self.steer(&mut it.update);
            }
            Message::MovementEvent(it) if it.guid == player => self.steer(&mut it.update),
            _ => return Passed::Unchanged,
        }
        Passed::Restamped
    }

    fn describe(&mut self, stamps: &mut ObjectStamps, anew: bool) {
        if anew || self.instance.is_none_or(|known| stamps.instance.is_newer_than(known)) {
            *self =
                Self { instance: Some(stamps.instance), stance: self.stance, ..Self::default() };
        }
        self.position.translate(&mut stamps.position);
        self.force_position.translate(&mut stamps.force_position);
        self.movement.translate(&mut stamps.movement);
        advance(&mut self.teleport, stamps.teleport);
        advance(&mut self.server_control, stamps.server_control);
    }

    /// Returns whether the server overrules the client, by a teleport or a forced position.
    fn place(&mut self, pack: &mut PositionPack) -> bool {
        self.position.translate(&mut pack.position_stamp);
        let forced = self.force_position.translate(&mut pack.force_position_stamp);
        let imposed = advance(&mut self.teleport, pack.teleport_stamp) || forced;
        if imposed {
            (self.reported, self.heading) = (None, None);
        }
        imposed
    }

    fn steer(&mut self, update: &mut MovementUpdate) {
        if self.movement.translate(&mut update.movement_stamp) {
            advance(&mut self.server_control, update.server_control_stamp);
            self.stance = update.movement.stance;
            self.heading = None;
        }
    }
}
