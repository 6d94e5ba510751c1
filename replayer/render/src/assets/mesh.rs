//! Polygons as triangles on the adapter, grouped by surface.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use acreplay_content::{GfxObj, Polygon, Room, Sides, Vertices};
use glam::Vec3;

use crate::camera::Bounds;
use crate::gpu::{Geometry, Gpu, Vertex};

pub(crate) struct Mesh {
    pub(crate) geometry: Geometry,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) bounds: Bounds,
    /// The way a flat mesh faces, which a billboard turns to the camera.
    pub(crate) front: Vec3,
    /// Kept in main memory for the camera, which must stay out of walls.
    pub(crate) triangles: Vec<[Vec3; 3]>,
}

/// The triangles of one surface.
pub(crate) struct Piece {
    /// Index into the owner's surfaces.
    pub(crate) slot: usize,
    pub(crate) repeats: bool,
    pub(crate) indices: Range<u32>,
}

/// Collects convex fans, sharing the vertices that are the same.
#[derive(Default)]
pub(super) struct MeshBuilder {
    vertices: Vec<Vertex>,
    numbers: HashMap<[u32; 8], u32>,
    /// For each surface slot, whether its texture repeats, and its triangles.
    slots: BTreeMap<usize, (bool, Vec<u32>)>,
    /// The sum of the area vectors of all fronts.
    facing: Vec3,
}

impl MeshBuilder {
    pub(super) fn of_model(model: &GfxObj) -> Self {
        let mut builder = Self::default();
        if let Some(faces) = &model.drawing {
            // A building's doorways and windows are polygons too, through which its rooms show.
            let portals = faces.tree.nodes.iter().flat_map(|node| &node.portals);
            let portals: BTreeSet<u16> = portals.map(|portal| portal.polygon).collect();
            for polygon in faces.polygons.iter().filter(|polygon| !portals.contains(&polygon.key)) {
                builder.polygon(&model.vertices, polygon);
            }
        }
        builder
    }

    pub(super) fn of_room(room: &Room) -> Self {
        let mut builder = Self::default();
        // In a room, a polygon without UVs is a portal or invisible.
        for polygon in &room.polygons {
            if polygon.stippling & Polygon::NO_FRONT_UVS == 0 {
                builder.polygon(&room.vertices, polygon);
            }
        }
        builder
    }

    fn polygon(&mut self, vertices: &Vertices, polygon: &Polygon) {
        let corners = |uv_indices: &[u8], normal_sign: f32| -> Option<Vec<Vertex>> {
            let corner = |(corner, key)| {
                let vertex = vertices.get(key).filter(|vertex| vertex.position.is_finite())?;
                let uv =
                    uv_indices.get(corner).and_then(|&uv: &u8| vertex.uvs.get(usize::from(uv)));
                Some(Vertex {
                    position: vertex.position,
                    normal: vertex.normal.normalize_or_zero() * normal_sign,
                    uv: uv.copied().filter(|uv| uv.is_finite()).unwrap_or_default(),
                })
            };
            polygon.corners.iter().enumerate().map(corner).collect()
        };
        let Some(front) = corners(&polygon.front_uv, 1.0) else { return };
        if let Ok(slot) = usize::try_from(polygon.front_surface) {
            self.fan(slot, polygon.stippling != 0, &front);
            for pair in front.windows(2) {
                self.facing += (pair[0].position - front[0].position)
                    .cross(pair[1].position - front[0].position);
            }
        }
        let (surface, repeats, back) = match polygon.sides {
            Sides::Both => (polygon.front_surface, false, Some(front)),
            Sides::SeparateBack => {
                let repeats = polygon.stippling & Polygon::BACK_REPEATS != 0;
                (polygon.back_surface, repeats, corners(&polygon.back_uv, -1.0))
            }
            _ => return,
        };
        if let (Ok(slot), Some(mut back)) = (usize::try_from(surface), back)
            && let Some(after_first) = back.get_mut(1..)
        {
            after_first.reverse();
            self.fan(slot, repeats, &back);
        }
    }

    /// Adds a convex polygon, counter-clockwise from its front.
    pub(super) fn fan(&mut self, slot: usize, repeats: bool, corners: &[Vertex]) {
        if corners.len() < 3 {
            return;
        }
        let numbers: Vec<u32> = corners.iter().map(|&corner| self.number(corner)).collect();
        let (slot_repeats, indices) = self.slots.entry(slot).or_default();
        *slot_repeats |= repeats;
        indices.extend(numbers[1..].windows(2).flat_map(|pair| [numbers[0], pair[0], pair[1]]));
    }

    fn number(&mut self, vertex: Vertex) -> u32 {
        *self.numbers.entry(bytemuck::cast(vertex)).or_insert_with(|| {
            self.vertices.push(vertex);
            self.vertices.len() as u32 - 1
        })
    }

    /// `None` if there is nothing to draw.
    pub(super) fn finish(self, gpu: &Gpu) -> Option<Mesh> {
        let bounds = Bounds::around(self.vertices.iter().map(|vertex| vertex.position))?;
        let mut all = Vec::new();
        let mut pieces = Vec::new();
        for (slot, (repeats, indices)) in self.slots {
            let start = all.len();
            all.extend(indices);
            pieces.push(Piece { slot, repeats, indices: start as u32..all.len() as u32 });
        }
        let corner = |number: u32| self.vertices[number as usize].position;
        let is_flat = self.facing.length() > 0.01 * bounds.radius * bounds.radius;
        Some(Mesh {
            geometry: Geometry::new(gpu, &self.vertices, &all),
            pieces,
            bounds,
            front: if is_flat { self.facing.normalize_or(Vec3::NEG_Y) } else { Vec3::NEG_Y },
            triangles: all.as_chunks().0.iter().map(|triangle| triangle.map(corner)).collect(),
        })
    }
}
