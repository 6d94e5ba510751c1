//! The parts of the world around the player: what may hide the camera, light a room, or be seen.
//!
//! `portals` narrows the rooms down to those that the camera does see.

use std::collections::BTreeSet;

use acreplay_content::{EnvCell, RecordId};
use acreplay_protocol::CellId;
use acreplay_sim::{Layout, Scene, StaticKind, StaticModel};
use glam::Vec3;

use crate::Camera;

pub(super) struct Visibility<'a> {
    scene: &'a Scene,
    /// Whether the landscape and the sky are in view.
    pub(super) outdoors: bool,
    /// The rooms in view besides those that open to the outside. `None` is all of them.
    rooms: Option<BTreeSet<RecordId>>,
}

impl<'a> Visibility<'a> {
    pub(super) fn new(scene: &'a Scene, camera: Camera) -> Self {
        let mut visibility = Self { scene, outdoors: true, rooms: Some(BTreeSet::new()) };
        let Some(viewer) = scene.viewer else { return visibility };
        let is_fixed = matches!(camera, Camera::Fixed(_));
        visibility.outdoors = !viewer.in_dungeon && (viewer.sees_outside || is_fixed);
        if let Some(room) = visibility.room(viewer.cell).filter(|_| camera == Camera::Top) {
            // A floor plan: ceilings cannot be seen from above, and higher storeys are left out.
            let all = visibility.layouts().flat_map(|(_, _, layout)| &layout.cells);
            let highest = room.position.origin.z.max(viewer.frame.origin.z) + 1.0;
            let rooms = all.filter(|it| it.position.origin.z <= highest).map(|it| it.id).collect();
            (visibility.outdoors, visibility.rooms) = (false, Some(rooms));
        } else if let Some(room) = visibility.room(viewer.cell) {
            // A trailing camera may have backed through a doorway.
            let beside = |number| visibility.room(viewer.cell.landblock().cell(number));
            let neighbours = room.portals.iter().filter_map(|portal| beside(portal.other_cell));
            let seen_from = |room: &'a EnvCell| {
                room.visible_cells.iter().map(|&cell| room.id.with_cell(cell)).chain([room.id])
            };
            visibility.rooms =
                (!is_fixed).then(|| neighbours.chain([room]).flat_map(seen_from).collect());
        } else if !visibility.outdoors {
            visibility.rooms = None;
        }
        visibility
    }

    /// `None` for an outdoor cell, and for one that the content lacks.
    pub(super) fn room(&self, cell: CellId) -> Option<&'a EnvCell> {
        let blocks = &self.scene.blocks;
        let block = blocks.binary_search_by_key(&cell.landblock(), |block| block.id).ok()?;
        let cells = &blocks[block].layout.as_ref()?.cells;
        Some(&cells[cells.binary_search_by_key(&cell.0, |cell| cell.id.0).ok()?])
    }

    pub(super) fn sees_room(&self, room: &EnvCell) -> bool {
        (self.outdoors && room.sees_outside)
            || self.rooms.as_ref().is_none_or(|rooms| rooms.contains(&room.id))
    }

    /// Without a room to judge by, an indoor cell counts as seen.
    pub(super) fn sees_cell(&self, cell: CellId) -> bool {
        match cell.is_indoors() {
            true => self.room(cell).is_none_or(|room| self.sees_room(room)),
            false => self.outdoors,
        }
    }

    /// Whether it is seen and drawn from its block's layout.
    pub(super) fn sees_static(&self, model: &StaticModel) -> bool {
        !model.animated
            && match model.kind {
                StaticKind::Furnishing(cell) => self.sees_cell(cell),
                _ => self.outdoors,
            }
    }

    /// Each Near block with its corner in the scene.
    pub(super) fn layouts(
        &self,
    ) -> impl Iterator<Item = (acreplay_protocol::LandblockId, Vec3, &'a Layout)> + use<'a> {
        let scene = self.scene;
        (scene.blocks.iter()).filter_map(|block| {
            Some((block.id, scene.corner_of(block.id), &**block.layout.as_ref()?))
        })
    }
}
