//! Gathers polygons into a GfxObj or a Room.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Quat, Vec2, Vec3};

use super::catalog::Recipe;
use super::materials::Material;
use crate::{
    Bsp, Faces, Frame, GfxObj, Polygon, Pose, RecordId, Setup, Sides, Sphere, Vertex, Vertices,
};

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

/// Shapes are added in the current material and at the current place.
#[derive(Default)]
pub(super) struct Mesh {
    pub surfaces: Vec<RecordId>,
    pub vertices: Vertices,
    pub polygons: Vec<Polygon>,
    /// Metres in which the current material repeats.
    pub tile: Option<f32>,
    keys: BTreeMap<[u32; 8], u16>,
    surface: i16,
    sides: Sides,
    place: Mat4,
    normal_place: Mat3,
}

impl Mesh {
    pub(super) fn with(&mut self, material: Material) -> &mut Self {
        self.tile = material.tile();
        self.with_surface(material.surface())
    }

    /// A variant of the current material.
    pub(super) fn with_surface(&mut self, surface: RecordId) -> &mut Self {
        let known = self.surfaces.iter().position(|&known| known == surface);
        self.surface = known.unwrap_or(self.surfaces.len()) as i16;
        self.surfaces.extend(known.is_none().then_some(surface));
        self.sides = Sides::Front;
        self
    }

    /// Until the material changes, polygons show from behind too.
    pub(super) fn two_sided(&mut self) -> &mut Self {
        self.sides = Sides::Both;
        self
    }

    /// Builds within `place`, which is relative to the current one.
    pub(super) fn placed(&mut self, place: Mat4, build: impl FnOnce(&mut Self)) {
        let outer = (self.place, self.normal_place);
        self.place *= place;
        self.normal_place = Mat3::from_mat4(self.place).inverse().transpose();
        build(self);
        (self.place, self.normal_place) = outer;
    }

    /// Builds at `origin`, facing a compass heading.
    pub(super) fn at(&mut self, origin: Vec3, heading: f32, build: impl FnOnce(&mut Self)) {
        self.placed(Mat4::from_rotation_translation(facing(heading), origin), build);
    }

    /// Counter-clockwise from the front. Corners that meet, as at the tip of a cone, become one.
    pub(super) fn polygon(&mut self, corners: &[Corner]) {
        let mut corners = corners.to_vec();
        corners.dedup_by(|next, last| next.position.abs_diff_eq(last.position, 1e-5));
        let corners: Vec<u16> = corners.into_iter().map(|corner| self.vertex(corner)).collect();
        self.polygons.push(Polygon {
            key: self.polygons.len() as u16,
            stippling: if self.tile.is_some() { Polygon::FRONT_REPEATS } else { 0 },
            sides: self.sides,
            front_surface: self.surface,
            back_surface: -1,
            front_uv: vec![0; corners.len()],
            back_uv: Vec::new(),
            corners,
        });
    }

    fn vertex(&mut self, corner: Corner) -> u16 {
        let position = self.place.transform_point3(corner.position);
        let normal = (self.normal_place * corner.normal).normalize_or(Vec3::Z);
        let Corner { uv, .. } = corner;
        let values = [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y];
        *self.keys.entry(values.map(f32::to_bits)).or_insert_with(|| {
            let key = self.vertices.len() as u16;
            self.vertices.insert(key, Vertex { position, normal, uvs: vec![uv] });
            key
        })
    }

    pub(super) fn bounds(&self) -> Sphere {
        let positions = || self.vertices.values().map(|vertex| vertex.position);
        let low = positions().fold(Vec3::MAX, Vec3::min);
        let centre = low.midpoint(positions().fold(Vec3::MIN, Vec3::max));
        Sphere { centre, radius: positions().map(|at| at.distance(centre)).fold(0.0, f32::max) }
    }
}

/// The GfxObj that `build` draws.
pub(super) fn mesh(build: impl Fn(&mut Mesh) + Send + Sync + 'static) -> impl Recipe<GfxObj> {
    move |id| {
        let mut mesh = Mesh::default();
        build(&mut mesh);
        let bounds = mesh.bounds();
        let tree = Bsp::listing(bounds, mesh.polygons.iter().map(|polygon| polygon.key).collect());
        GfxObj {
            id,
            surfaces: mesh.surfaces,
            vertices: mesh.vertices,
            sort_centre: bounds.centre,
            drawing: Some(Faces { polygons: mesh.polygons, tree }),
            ..GfxObj::default()
        }
    }
}

/// The turn from north to a compass heading in degrees.
pub(super) fn facing(heading: f32) -> Quat {
    Quat::from_rotation_z(-heading.to_radians())
}

pub(super) fn frame(origin: Vec3, heading: f32) -> Frame {
    Frame { origin, rotation: facing(heading) }
}

pub(super) fn pose(frames: impl IntoIterator<Item = Frame>) -> Pose {
    Pose { frames: frames.into_iter().collect(), hooks: Vec::new() }
}

/// A Setup that stands `height` tall, with all its parts at its origin.
pub(super) fn setup(id: RecordId, parts: &[RecordId], height: f32, radius: f32) -> Setup {
    posed_setup(id, parts, pose(parts.iter().map(|_| Frame::IDENTITY)), height, radius)
}

pub(super) fn posed_setup(
    id: RecordId,
    parts: &[RecordId],
    pose: Pose,
    height: f32,
    radius: f32,
) -> Setup {
    let half = height / 2.0;
    let bounds = Sphere { centre: Vec3::Z * half, radius: Vec2::new(half, radius).length() };
    Setup {
        id,
        parts: parts.to_vec(),
        placements: [(Setup::DEFAULT_PLACEMENT, pose)].into(),
        height,
        radius,
        sorting_sphere: bounds,
        selection_sphere: bounds,
        ..Setup::default()
    }
}
