//! The landscape as LandBlocks.

use glam::{Vec2, vec2};

use super::catalog::Catalog;
use super::landscape::{self, NORTH_EAST, SOUTH_WEST};
use super::region::height_table;
use crate::terrain::{CELLS_PER_SIDE, TerrainWord};
use crate::{LandBlock, RecordId, RecordKey};

pub(super) fn block_id(block: Vec2) -> RecordId {
    RecordId::land_block(block.x as u8, block.y as u8)
}

/// Comes after whatever adds LandBlockInfos, since each block says whether it has one.
pub(super) fn add(catalog: &mut Catalog) {
    for x in SOUTH_WEST.x as u8..=NORTH_EAST.x as u8 {
        for block in (SOUTH_WEST.y as u8..=NORTH_EAST.y as u8).map(|y| vec2(x.into(), y.into())) {
            let has_info = catalog.has(RecordKey::cell(block_id(block).block_info()));
            catalog.put(block_id(block), move |_| LandBlock { has_info, ..land_block(block) });
        }
    }
}

pub(super) fn land_block(block: Vec2) -> LandBlock {
    let heights = height_table();
    let mut record = LandBlock { id: block_id(block), ..LandBlock::default() };
    for (x, y) in (0..=CELLS_PER_SIDE).flat_map(|x| (0..=CELLS_PER_SIDE).map(move |y| (x, y))) {
        let ground = landscape::ground(block, vec2(x as f32, y as f32));
        let word = TerrainWord {
            road: ground.road.into(),
            terrain_type: ground.cover as u8,
            scene_slot: ground.wild.into(),
        };
        let index = LandBlock::vertex_index(x, y);
        record.terrain[index] = word.pack();
        // The table's steps are 2 m for all the heights that matter, so this takes the nearest.
        record.height[index] = heights.partition_point(|&step| step < ground.height - 1.0) as u8;
    }
    record
}
