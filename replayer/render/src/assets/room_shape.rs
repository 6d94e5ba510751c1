//! The space that a room takes up, and its portals, in the room's own frame.

use std::sync::Arc;

use acreplay_content::{Environment, Room};
use glam::Vec3;

pub(crate) struct RoomShape {
    environment: Arc<Environment>,
    key: u32,
    low: Vec3,
    high: Vec3,
    /// The mean of its vertices. A room is convex, so that is inside it.
    pub(crate) centre: Vec3,
}

impl RoomShape {
    pub(super) fn new(environment: Arc<Environment>, key: u16) -> Option<Self> {
        let points = || {
            environment
                .rooms
                .get(&key.into())
                .into_iter()
                .flat_map(|it| it.vertices.values())
                .map(|it| it.position)
        };
        let (low, high) = (points().reduce(Vec3::min)?, points().reduce(Vec3::max)?);
        let centre = points().sum::<Vec3>() / points().count() as f32;
        Some(Self { environment, key: key.into(), low, high, centre })
    }

    fn room(&self) -> &Room {
        &self.environment.rooms[&self.key]
    }

    /// Whether a point is inside, or no more than `margin` metres outside.
    pub(crate) fn holds(&self, point: Vec3, margin: f32) -> bool {
        point.cmpge(self.low - margin).all()
            && point.cmple(self.high + margin).all()
            && self.room().cell_tree.walls().all(|wall| wall.normal.dot(point) + wall.d >= -margin)
    }

    /// The corners of a polygon, if it has three or more.
    pub(crate) fn polygon(&self, key: u16) -> Option<Vec<Vec3>> {
        let (room, is_wanted) = (self.room(), |it: &&acreplay_content::Polygon| it.key == key);
        let polygon = room
            .polygons
            .get(usize::from(key))
            .filter(is_wanted)
            .or_else(|| room.polygons.iter().find(is_wanted))?;
        let corners = polygon.corners.iter().map(|key| Some(room.vertices.get(key)?.position));
        corners.collect::<Option<Vec<_>>>().filter(|corners| corners.len() >= 3)
    }
}
