//! The shapes of indoor cells.

use std::collections::BTreeMap;

use serde::Serialize;

use super::bsp::BspUse;
use super::mesh::walk_vertices;
use crate::codec::{Codec, Count, Layout, Step, layout};
use crate::{Bsp, Polygon, RecordId, Vertices};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Environment {
    pub id: RecordId,
    pub rooms: BTreeMap<u32, Room>,
}
layout!(record Environment: rooms);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Room {
    pub vertices: Vertices,
    /// Their surface indices refer to the list of the EnvCell that uses the room.
    pub polygons: Vec<Polygon>,
    /// Polygon keys.
    pub portal_polygons: Vec<u16>,
    pub cell_tree: Bsp,
    pub physics_polygons: Vec<Polygon>,
    pub physics_tree: Bsp,
    pub drawing_tree: Option<Bsp>,
}

impl Layout for Room {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        let drawn = codec.count(Count::U32, self.polygons.len())?;
        let solid = codec.count(Count::U32, self.physics_polygons.len())?;
        let portals = codec.count(Count::U32, self.portal_polygons.len())?;
        walk_vertices(&mut self.vertices, codec)?;
        codec.items("polygons", drawn, &mut self.polygons)?;
        codec.items("portal_polygons", portals, &mut self.portal_polygons)?;
        codec.align()?;
        codec.named("cell_tree", |codec| self.cell_tree.walk(BspUse::Cell, codec))?;
        codec.items("physics_polygons", solid, &mut self.physics_polygons)?;
        codec.named("physics_tree", |codec| self.physics_tree.walk(BspUse::Physics, codec))?;
        let has_tree = codec.derived("has_drawing_tree", self.drawing_tree.is_some())?;
        codec.optional("drawing_tree", has_tree, &mut self.drawing_tree, |tree, codec| {
            tree.walk(BspUse::Drawing, codec)
        })?;
        codec.align()
    }
}
