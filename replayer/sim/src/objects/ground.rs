//! What a walker stands on: the terrain, or the floors of its room and those next to it.

use std::sync::Arc;

use acreplay_content::{EnvCell, Environment, LandBlock, Polygon, RecordId, Region, Room};
use acreplay_protocol::CellId;
use glam::Vec3;

use crate::{EventId, Simulation};

/// The least z of the normal of a polygon that can be walked on.
const WALKABLE: f32 = 0.664;
/// How far a point may be outside a polygon, so that no gap opens between two.
const SEAM: f32 = 0.02;
/// A floor is within reach if it is no further up or down than this and the way walked.
const STEP: f32 = 0.6;

#[derive(Clone, Debug)]
pub(super) enum Ground {
    Terrain(Arc<LandBlock>, Arc<Region>),
    Rooms(Arc<[(Arc<EnvCell>, Arc<Environment>)]>),
}

impl Ground {
    /// How far it rises from one point to another. `None` if there is a floor under the first and
    /// none within reach under the second.
    pub(super) fn rise(&self, from: Vec3, to: Vec3) -> Option<f32> {
        match self {
            Self::Terrain(block, region) => {
                let height = |at: Vec3| block.ground(&region.height_table, at.x, at.y).height;
                Some(height(to) - height(from))
            }
            Self::Rooms(rooms) => {
                let Some(start) = floor(rooms, from, STEP) else { return Some(0.0) };
                Some(
                    floor(rooms, to.with_z(start), STEP + from.truncate().distance(to.truncate()))?
                        - start,
                )
            }
        }
    }
}

/// The height of the floor nearest to a point, if there is one within `reach` above or below.
fn floor(rooms: &[(Arc<EnvCell>, Arc<Environment>)], at: Vec3, reach: f32) -> Option<f32> {
    let heights = rooms.iter().filter_map(|(cell, environment)| {
        let room = environment.rooms.get(&cell.room_key.into())?;
        let local = cell.position.rotation.inverse() * (at - cell.position.origin);
        let solid =
            if room.physics_polygons.is_empty() { &room.polygons } else { &room.physics_polygons };
        let solid = solid.iter().filter(|it| {
            !room.portal_polygons.contains(&it.key) || !room.physics_polygons.is_empty()
        });
        Some(solid.filter_map(move |polygon| Some(height_in(room, polygon, local)? - local.z)))
    });
    let nearest = heights
        .flatten()
        .filter(|gap| gap.abs() <= reach)
        .min_by(|a, b| a.abs().total_cmp(&b.abs()));
    Some(at.z + nearest?)
}

/// Of a polygon that can be walked on, over or under a point.
fn height_in(room: &Room, polygon: &Polygon, at: Vec3) -> Option<f32> {
    let corner = |index: usize| Some(room.vertices.get(polygon.corners.get(index)?)?.position);
    let (first, count) = (corner(0)?, polygon.corners.len());
    let normal = (corner(1)? - first)
        .cross(corner(2)? - first)
        .try_normalize()
        .filter(|it| it.z >= WALKABLE)?;
    for index in 0..count {
        let (from, to) = (corner(index)?.truncate(), corner((index + 1) % count)?.truncate());
        if (to - from).normalize_or_zero().perp_dot(at.truncate() - from) < -SEAM {
            return None;
        }
    }
    Some(first.z - normal.truncate().dot((at - first).truncate()) / normal.z)
}

impl Simulation {
    pub(super) fn ground(&mut self, cell: CellId, cause: EventId) -> Option<Ground> {
        if !cell.is_indoors() {
            let region = self.library.region()?.clone();
            return Some(Ground::Terrain(
                self.library.terrain(cell.landblock(), &mut self.journal, cause)?,
                region,
            ));
        }
        let own = self.library.content.get::<EnvCell>(RecordId(cell.0)).ok()?;
        let beside = own.portals.iter().map(|portal| own.id.with_cell(portal.other_cell));
        let cells =
            Vec::from_iter(beside.filter_map(|id| self.library.content.get::<EnvCell>(id).ok()));
        let rooms = [own].into_iter().chain(cells).filter_map(|cell| {
            let environment = self.library.get(cell.environment, &mut self.journal, cause)?;
            Some((cell, environment))
        });
        Some(Ground::Rooms(rooms.collect()))
    }
}
