//! The objects that the server has told us of.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use acreplay_protocol::{
    CellId, Guid, Message, ObjectDescription, ObjectStamps, PhysicsState, Position, PositionPack,
};
use glam::{Quat, Vec3};

use crate::models::Model;

pub(crate) const LANDBLOCK_SIDE: f32 = 192.0;
/// Positions come about once a second, so an object takes that long to reach the latest.
const GLIDE: Duration = Duration::from_secs(1);
/// A longer step than this, in metres, is a jump.
const LONGEST_GLIDE: f32 = 20.0;
/// The server sends no delete for what is left behind. It counts on the client forgetting it.
const FORGET_AFTER: Duration = Duration::from_secs(25);

/// A place in metres from the world's south-west corner, and which way something faces there.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub(crate) at: Vec3,
    pub(crate) rotation: Quat,
}

impl Pose {
    fn of(position: &Position) -> Self {
        let (block, turn) = (position.cell.landblock(), position.rotation);
        let corner = Vec3::new(block.x().into(), block.y().into(), 0.0) * LANDBLOCK_SIDE;
        let rotation = Quat::from_xyzw(turn.x, turn.y, turn.z, turn.w);
        Self { at: corner + Vec3::from(position.origin), rotation }
    }
}

pub(crate) struct Object {
    pub(crate) model: Model,
    pub(crate) scale: f32,
    /// `None` for what is held, or in a container.
    pub(crate) position: Option<Position>,
    state: PhysicsState,
    stamps: ObjectStamps,
    velocity: Vec3,
    /// Where it was when it last changed course, and when that was.
    from: Option<Pose>,
    since: Instant,
    last_near: Instant,
}

impl Object {
    fn new(description: &ObjectDescription, now: Instant) -> Self {
        let (physics, fields) = (&description.physics, &description.physics.fields);
        Self {
            model: Model::of(description),
            scale: fields.scale.unwrap_or(1.0),
            position: fields.position.filter(|_| fields.parent.is_none()),
            state: physics.state,
            stamps: physics.stamps,
            velocity: fields.velocity.unwrap_or_default().into(),
            from: None,
            since: now,
            last_near: now,
        }
    }

    pub(crate) fn is_visible(&self) -> bool {
        !self.state.contains(PhysicsState::HIDDEN) && !self.state.contains(PhysicsState::NO_DRAW)
    }

    pub(crate) fn pose(&self, now: Instant) -> Option<Pose> {
        let (to, elapsed) = (Pose::of(self.position.as_ref()?), now - self.since);
        let (from, part) = (self.from.unwrap_or(to), elapsed.div_duration_f32(GLIDE).min(1.0));
        Some(Pose {
            at: from.at.lerp(to.at, part) + self.velocity * elapsed.as_secs_f32(),
            rotation: from.rotation.lerp(to.rotation, part),
        })
    }

    fn move_to(&mut self, pack: &PositionPack, now: Instant) {
        let is_fresh = pack.position_stamp.is_newer_than(self.stamps.position);
        if pack.instance != self.stamps.instance || !is_fresh {
            return;
        }
        let goal = Pose::of(&pack.position).at;
        let teleported = pack.teleport_stamp != self.stamps.teleport;
        self.from = self.pose(now).filter(|it| !teleported && it.at.distance(goal) < LONGEST_GLIDE);
        (self.position, self.velocity, self.since) = (Some(pack.position), Vec3::ZERO, now);
        (self.stamps.position, self.stamps.teleport) = (pack.position_stamp, pack.teleport_stamp);
    }
}

#[derive(Default)]
pub(crate) struct World {
    pub(crate) objects: BTreeMap<Guid, Object>,
    pub(crate) player_guid: Guid,
}

impl World {
    pub(crate) fn player(&self) -> Option<&Object> {
        self.objects.get(&self.player_guid)
    }

    pub(crate) fn player_cell(&self) -> Option<CellId> {
        Some(self.player()?.position?.cell)
    }

    pub(crate) fn player_stamps(&self) -> Option<ObjectStamps> {
        Some(self.player()?.stamps)
    }

    pub(crate) fn receive(&mut self, message: &Message, now: Instant) {
        match message {
            Message::PlayerCreate(it) => self.player_guid = it.guid,
            Message::CreateObject(it) | Message::UpdateObject(it) => {
                self.objects.insert(it.guid, Object::new(it, now));
            }
            Message::DeleteObject(it) if it.guid != self.player_guid => {
                self.objects.remove(&it.guid);
            }
            Message::InventoryRemove(it) => _ = self.objects.remove(&it.guid),
            Message::UpdatePosition(it) => self.change(it.guid, |o| o.move_to(&it.pack, now)),
            Message::PositionAndMovement(it) => self.change(it.guid, |o| o.move_to(&it.pack, now)),
            Message::PickupEvent(it) => self.change(it.guid, |object| object.position = None),
            Message::ParentEvent(it) => self.change(it.child, |object| object.position = None),
            Message::SetState(it) => self.change(it.guid, |object| object.state = it.state),
            Message::VectorUpdate(it) => self.change(it.guid, |object| {
                (object.from, object.velocity, object.since) = (None, it.velocity.into(), now);
            }),
            _ => {}
        }
    }

    fn change(&mut self, guid: Guid, change: impl FnOnce(&mut Object)) {
        self.objects.get_mut(&guid).map(change);
    }

    /// Forgets what has been outside the player's landblock and its neighbours for too long.
    pub(crate) fn forget_distant_objects(&mut self, now: Instant) {
        let Some(here) = self.player_cell().map(CellId::landblock) else { return };
        self.objects.retain(|_, object| {
            let block = object.position.map_or(here, |position| position.cell.landblock());
            if block.x().abs_diff(here.x()) <= 1 && block.y().abs_diff(here.y()) <= 1 {
                object.last_near = now;
            }
            now - object.last_near < FORGET_AFTER
        });
    }
}
