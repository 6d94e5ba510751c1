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
/// Objects are in the scene up to this many landblocks from the player's.
const SCENE_RADIUS: u8 = 4;
/// Where a held object is, from its holder's feet.
const HAND: Vec3 = Vec3::new(0.38, 0.15, 0.75);

/// The south-west corner of a cell's landblock.
pub(crate) fn corner_of(cell: CellId) -> Vec3 {
    Vec3::new(cell.landblock().x().into(), cell.landblock().y().into(), 0.0) * LANDBLOCK_SIDE
}

fn landblocks_apart(a: CellId, b: CellId) -> u8 {
    let (a, b) = (a.landblock(), b.landblock());
    a.x().abs_diff(b.x()).max(a.y().abs_diff(b.y()))
}

/// A place in metres from the world's south-west corner, and which way something faces there.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub(crate) at: Vec3,
    pub(crate) rotation: Quat,
}

impl Pose {
    fn of(position: &Position) -> Self {
        let (corner, turn) = (corner_of(position.cell), position.rotation);
        let rotation = Quat::from_xyzw(turn.x, turn.y, turn.z, turn.w);
        Self { at: corner + Vec3::from(position.origin), rotation }
    }
}

pub(crate) struct Object {
    pub(crate) model: Option<Model>,
    pub(crate) scale: f32,
    /// `None` for what is held, or in a container.
    pub(crate) position: Option<Position>,
    pub(crate) holder: Option<Guid>,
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
        let holder = fields.parent.map(|parent| parent.guid).filter(|guid| guid.0 != 0);
        Self {
            holder,
            model: Model::of(description),
            scale: fields.scale.unwrap_or(1.0),
            position: fields.position.filter(|_| holder.is_none()),
            state: physics.state,
            stamps: physics.stamps,
            velocity: fields.velocity.unwrap_or_default().into(),
            from: None,
            since: now,
            last_near: now,
        }
    }

    fn is_visible(&self) -> bool {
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

    fn leave_ground(&mut self, holder: Option<Guid>) {
        (self.position, self.holder) = (None, holder);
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
        self.holder = None;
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

    /// The object itself, or what holds it.
    fn bearer<'a>(&'a self, object: &'a Object) -> Option<&'a Object> {
        object.holder.map_or(Some(object), |holder| self.objects.get(&holder))
    }

    /// Whether an object is near the player and not hidden.
    pub(crate) fn shows(&self, object: &Object) -> bool {
        let bearer = self.bearer(object).filter(|it| it.is_visible() && object.is_visible());
        let cells = bearer.and_then(|bearer| Some(bearer.position?.cell)).zip(self.player_cell());
        cells.is_some_and(|(there, here)| landblocks_apart(there, here) <= SCENE_RADIUS)
    }

    /// Its own pose, or that of its holder's hand.
    pub(crate) fn pose_of(&self, object: &Object, now: Instant) -> Option<Pose> {
        let pose = self.bearer(object)?.pose(now)?;
        let offset = if object.holder.is_some() { pose.rotation * HAND } else { Vec3::ZERO };
        Some(Pose { at: pose.at + offset, ..pose })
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
            Message::PickupEvent(it) => self.change(it.guid, |object| object.leave_ground(None)),
            Message::ParentEvent(it) => self.change(it.child, |o| o.leave_ground(Some(it.parent))),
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
        let Some(here) = self.player_cell() else { return };
        self.objects.retain(|_, object| {
            if object.position.is_none_or(|position| landblocks_apart(position.cell, here) <= 1) {
                object.last_near = now;
            }
            now - object.last_near < FORGET_AFTER
        });
    }
}
