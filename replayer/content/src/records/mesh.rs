//! Meshes and their levels of detail.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde::Serialize;

use super::bsp::BspUse;
use crate::codec::{Codec, Count, Layout, Step, fields, layout, open_enum};
use crate::{Bsp, RecordId};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct GfxObj {
    pub id: RecordId,
    pub surfaces: Vec<RecordId>,
    pub vertices: Vertices,
    pub physics: Option<Faces>,
    pub sort_centre: Vec3,
    pub drawing: Option<Faces>,
    pub degrade_info: RecordId,
}

impl Layout for GfxObj {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.own_id(&mut self.id)?;
        let [physics, drawing, degrades] = codec.flags([
            (1, self.physics.is_some()),
            (2, self.drawing.is_some()),
            (8, !self.degrade_info.is_none()),
        ])?;
        codec.list("surfaces", Count::Varint, &mut self.surfaces)?;
        walk_vertices(&mut self.vertices, codec)?;
        codec.optional("physics", physics, &mut self.physics, |faces, codec| {
            faces.walk(BspUse::Physics, codec)
        })?;
        fields!(codec, self: sort_centre);
        codec.optional("drawing", drawing, &mut self.drawing, |faces, codec| {
            faces.walk(BspUse::Drawing, codec)
        })?;
        if degrades {
            fields!(codec, self: degrade_info);
        }
        Ok(())
    }
}

/// Polygons and the tree that sorts them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Faces {
    pub polygons: Vec<Polygon>,
    pub tree: Bsp,
}

impl Faces {
    fn walk(&mut self, used_for: BspUse, codec: &mut Codec) -> Step {
        codec.list("polygons", Count::Varint, &mut self.polygons)?;
        codec.named("tree", |codec| self.tree.walk(used_for, codec))
    }
}

/// Vertices by the key that polygons use for them.
pub type Vertices = BTreeMap<u16, Vertex>;

pub(super) fn walk_vertices(vertices: &mut Vertices, codec: &mut Codec) -> Step {
    codec.named("vertices", |codec| match codec.derived("kind", 1u32)? {
        1 => vertices.layout(codec),
        kind => Err(codec.fault_behind(4, format!("unknown vertex kind {kind}"))),
    })
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero in some retail meshes.
    pub normal: Vec3,
    /// From the top left of the texture.
    pub uvs: Vec<Vec2>,
}

impl Layout for Vertex {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        let uvs = codec.count(Count::U16, self.uvs.len())?;
        fields!(codec, self: position, normal);
        codec.items("uvs", uvs, &mut self.uvs)
    }
}

/// A convex fan about its first corner, counter-clockwise from the front.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Polygon {
    /// What trees and portals call this polygon.
    pub key: u16,
    pub stippling: u8,
    pub sides: Sides,
    /// Index into the owner's surfaces, or -1.
    pub front_surface: i16,
    pub back_surface: i16,
    /// Vertex keys. The file has them signed, with the same bits.
    pub corners: Vec<u16>,
    /// For each corner, an index into its vertex's UVs. Empty with `NO_FRONT_UVS`.
    pub front_uv: Vec<u8>,
    /// Empty unless the back is separate and `NO_BACK_UVS` is clear.
    pub back_uv: Vec<u8>,
}

/// The bits of `stippling`.
impl Polygon {
    pub const FRONT_REPEATS: u8 = 1;
    pub const BACK_REPEATS: u8 = 2;
    pub const NO_FRONT_UVS: u8 = 4;
    pub const NO_BACK_UVS: u8 = 8;
}

open_enum! {
    Sides: u32 {
        Front = 0,
        /// The back has the surface and UVs of the front.
        Both = 1,
        SeparateBack = 2,
    }
}

impl Layout for Polygon {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        fields!(codec, self: key);
        let corners = codec.count(Count::U8, self.corners.len())?;
        fields!(codec, self: stippling, sides, front_surface, back_surface);
        codec.items("corners", corners, &mut self.corners)?;
        if self.stippling & Self::NO_FRONT_UVS == 0 {
            codec.items("front_uv", corners, &mut self.front_uv)?;
        }
        if self.sides == Sides::SeparateBack && self.stippling & Self::NO_BACK_UVS == 0 {
            codec.items("back_uv", corners, &mut self.back_uv)?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DegradeInfo {
    pub id: RecordId,
    /// Nearest first.
    pub levels: Vec<DegradeLevel>,
}
layout!(record DegradeInfo: levels);

/// Distances are in metres.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DegradeLevel {
    pub gfxobj: RecordId,
    pub mode: DegradeMode,
    pub min: f32,
    pub ideal: f32,
    pub max: f32,
}
layout!(DegradeLevel: gfxobj, mode, min, ideal, max);

open_enum! {
    /// How a mesh turns toward the camera.
    DegradeMode: u32 {
        Plain = 1,
        FaceCamera = 2,
        TurnAboutX = 3,
        TurnAboutY = 4,
        TurnAboutZ = 5,
    }
}
