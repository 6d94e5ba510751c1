//! Indoor cells: each is a box with a doorway in the middle of some of its walls.

use glam::{Vec2, Vec3, vec2};

use super::catalog::Catalog;
use super::materials::Material;
use super::mesh::{Corner, Mesh, facing};
use crate::{
    Bsp, BspNode, BspTag, CellPortal, EnvCell, Environment, Frame, Plane, Polygon, RecordId, Room,
    Static,
};

/// Lights are worked out at vertices, so walls are cut into tiles about this many metres across.
const TILE: f32 = 1.5;

#[derive(Clone)]
pub(super) struct Chamber {
    /// Of the middle of the floor.
    pub position: Frame,
    pub size: Vec3,
    /// How far the floor and the ceiling rise in a metre towards the front.
    pub slope: f32,
    /// Floor, walls and ceiling, each a different material.
    pub finish: [Material; 3],
    /// The width and height of each doorway.
    pub doorway: Vec2,
    /// To the front, right, back and left: the cell beyond, and the number of its portal to here.
    pub exits: [Option<(u16, u16)>; 4],
    /// Relative to the chamber.
    pub statics: Vec<Static>,
}

impl Mesh {
    /// A rectangle cut into tiles, whose texture lines up with its neighbours'.
    fn panel(&mut self, origin: Vec3, right: Vec3, up: Vec3) {
        let (normal, repeat) = (right.cross(up), self.tile.unwrap_or(1.0));
        let tiles = |side: Vec3| (side.length() / TILE).ceil() as u32;
        self.sheet(tiles(right), tiles(up), |s, t| {
            let position = origin + right * s + up * t;
            let uv = vec2(position.dot(right.normalize()), -position.dot(up.normalize())) / repeat;
            Corner { position, normal, uv }
        });
    }

    /// A wall that faces back from `y`, with a doorway if that has a size.
    pub(super) fn wall(&mut self, y: f32, size: Vec2, doorway: Option<Vec2>) {
        let mut panel = |from: Vec2, to: Vec2| {
            let origin = Vec3::new(from.x, y, from.y);
            self.panel(origin, Vec3::X * (to.x - from.x), Vec3::Z * (to.y - from.y));
        };
        let (edge, top) = (size.x / 2.0, size.y);
        let Some(doorway) = doorway else { return panel(vec2(-edge, 0.0), vec2(edge, top)) };
        let (jamb, lintel) = (doorway.x / 2.0, doorway.y);
        for (left, right) in [(-edge, -jamb), (-jamb, jamb), (jamb, edge)] {
            panel(vec2(left, lintel), vec2(right, top));
            if left != -jamb {
                panel(vec2(left, 0.0), vec2(right, lintel));
            }
        }
    }
}

impl Chamber {
    /// The heading of each wall from the middle, its distance, and its width.
    fn sides(&self) -> [(f32, f32, f32); 4] {
        let Vec3 { x, y, .. } = self.size;
        [(0.0, y / 2.0, x), (90.0, x / 2.0, y), (180.0, y / 2.0, x), (270.0, x / 2.0, y)]
    }

    /// The finish, and last an invisible surface for the portals, which some clients draw.
    fn surfaces(&self) -> Vec<RecordId> {
        self.finish.into_iter().chain([Material::Doorway]).map(Material::surface).collect()
    }

    /// Its first polygons are the portals, in the order of the exits.
    fn room(&self) -> Room {
        let (size, [floor, walls, ceiling]) = (self.size, self.finish);
        let mut mesh = Mesh::default();
        mesh.with(floor);
        for ((heading, away, _), _) in
            self.sides().into_iter().zip(self.exits).filter(|side| side.1.is_some())
        {
            let half = self.doorway / 2.0;
            mesh.at(Vec3::ZERO, heading, |mesh| {
                mesh.picture(Vec3::new(0.0, away, half.y), Vec3::X * half.x, Vec3::Z * half.y);
            });
        }
        for portal in &mut mesh.polygons {
            portal.stippling = Polygon::NO_FRONT_UVS;
            portal.front_uv.clear();
            portal.front_surface = self.finish.len() as i16;
        }
        let portal_polygons = mesh.polygons.iter().map(|portal| portal.key).collect();
        let corner = (size / -2.0).with_z(0.0);
        mesh.panel(corner, Vec3::X * size.x, Vec3::Y * size.y);
        mesh.with(walls);
        for ((heading, away, width), exit) in self.sides().into_iter().zip(self.exits) {
            let doorway = exit.map(|_| self.doorway);
            mesh.at(Vec3::ZERO, heading, |mesh| mesh.wall(away, vec2(width, size.z), doorway));
        }
        mesh.with(ceiling).panel(corner.with_z(size.z), Vec3::Y * size.y, Vec3::X * size.x);
        mesh.vertices.values_mut().for_each(|it| it.position.z += self.slope * it.position.y);
        Room {
            vertices: mesh.vertices,
            polygons: mesh.polygons,
            portal_polygons,
            cell_tree: self.inside(),
            ..Room::default()
        }
    }

    /// A point is in the cell if it is in front of all six planes.
    fn inside(&self) -> Bsp {
        let walls =
            self.sides().map(|(heading, d, _)| Plane { normal: facing(heading) * Vec3::NEG_Y, d });
        let up = Vec3::new(0.0, -self.slope, 1.0).normalize();
        let levels = [Plane { normal: up, d: 0.0 }, Plane { normal: -up, d: self.size.z * up.z }];
        let node = |plane| BspNode { tag: BspTag(*b"BPnn"), plane, ..BspNode::default() };
        Bsp {
            nodes: walls.into_iter().chain(levels).map(node).chain([BspNode::default()]).collect(),
        }
    }

    fn portals(&self) -> Vec<CellPortal> {
        let portal = |(polygon, (other_cell, other_portal))| CellPortal {
            // Both sides match, and it is looked through from its front.
            flags: 3,
            polygon,
            other_cell,
            other_portal,
        };
        (0..).zip(self.exits.into_iter().flatten()).map(portal).collect()
    }
}

/// The cell number of the chamber at `index` in its block.
pub(super) fn cell_number(index: usize) -> u16 {
    EnvCell::NUMBERS.start() + index as u16
}

/// Adds the chambers as the cells of a block, with one Environment for them all.
pub(super) fn add(catalog: &mut Catalog, block: RecordId, chambers: Vec<Chamber>) {
    let (shapes, count) = (chambers.clone(), chambers.len());
    let mut exits = chambers.iter().flat_map(|chamber| chamber.exits).flatten();
    let sees_outside = exits.any(|(cell, _)| cell == CellPortal::OUTDOORS);
    let environment = catalog.add(move |id| Environment {
        id,
        rooms: (0..).zip(shapes.iter().map(Chamber::room)).collect(),
    });
    for (index, chamber) in chambers.into_iter().enumerate() {
        catalog.put(block.with_cell(cell_number(index)), move |id| {
            let (position, portals) = (chamber.position, chamber.portals());
            let in_block = |&Static { model, frame }: &Static| {
                let origin = position.origin + position.rotation * frame.origin;
                Static {
                    model,
                    frame: Frame { origin, rotation: position.rotation * frame.rotation },
                }
            };
            EnvCell {
                id,
                sees_outside,
                surfaces: chamber.surfaces(),
                environment,
                room_key: index as u16,
                position,
                portals,
                visible_cells: (0..count)
                    .filter(|&other| other != index)
                    .map(cell_number)
                    .collect(),
                statics: chamber.statics.iter().map(in_block).collect(),
                restricting_object: None,
            }
        });
    }
}
