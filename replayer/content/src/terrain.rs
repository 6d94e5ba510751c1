//! The shape of the ground, so that whatever stands on it and whatever draws it agree.
//!
//! Positions are metres from the south-west corner of a block. `heights` is the Region's
//! `height_table`.

use glam::Vec3;

use crate::{LandBlock, RecordId};

pub const CELLS_PER_SIDE: usize = 8;
pub const CELL_SIZE: f32 = 24.0;
pub const BLOCK_SIZE: f32 = 192.0;

/// What a LandBlock says about one vertex, besides its height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TerrainWord {
    /// 0 to 3; 0 is no road.
    pub road: u8,
    /// 0 to 31, an index into the Region's terrain types.
    pub terrain_type: u8,
    /// 0 to 31, an index into that type's scene types.
    pub scene_slot: u8,
}

impl TerrainWord {
    pub const fn unpack(word: u16) -> Self {
        Self {
            road: (word & 3) as u8,
            terrain_type: (word >> 2 & 31) as u8,
            scene_slot: (word >> 11) as u8,
        }
    }

    pub const fn pack(self) -> u16 {
        (self.road as u16 & 3)
            | (self.terrain_type as u16 & 31) << 2
            | (self.scene_slot as u16) << 11
    }
}

/// The diagonal that cuts a cell into two triangles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    SouthWestToNorthEast,
    SouthEastToNorthWest,
}

impl Split {
    /// Of the cell that is `gx` cells east and `gy` north of the corner of the world.
    pub(crate) const fn at(gx: u32, gy: u32) -> Self {
        match split_hash(gx, gy) >> 31 {
            1 => Self::SouthWestToNorthEast,
            _ => Self::SouthEastToNorthWest,
        }
    }

    /// Both triangles, counter-clockwise from above, as steps east and north from the cell's corner.
    pub const fn triangles(self) -> [[(usize, usize); 3]; 2] {
        let (sw, se, ne, nw) = ((0, 0), (1, 0), (1, 1), (0, 1));
        match self {
            Self::SouthWestToNorthEast => [[sw, se, ne], [sw, ne, nw]],
            Self::SouthEastToNorthWest => [[sw, se, nw], [ne, nw, se]],
        }
    }
}

const fn split_hash(gx: u32, gy: u32) -> u32 {
    gy.wrapping_mul(gx.wrapping_mul(214_614_067).wrapping_add(1_813_693_831))
        .wrapping_sub(gx.wrapping_mul(1_109_124_029))
        .wrapping_sub(1_369_149_221)
}

/// The ground under one point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    pub height: f32,
    /// Of the triangle there; a unit vector.
    pub normal: Vec3,
}

/// The world's coordinates of cell or vertex (`x`, `y`) in the block of `id`.
pub const fn global_cell(id: RecordId, x: usize, y: usize) -> (u32, u32) {
    let (east, north) = id.block();
    ((east as usize * CELLS_PER_SIDE + x) as u32, (north as usize * CELLS_PER_SIDE + y) as u32)
}

/// Vertices count from 0 to 8 and cells from 0 to 7; anything beyond is taken as the edge.
impl LandBlock {
    pub fn vertex_index(x: usize, y: usize) -> usize {
        x.min(CELLS_PER_SIDE) * (CELLS_PER_SIDE + 1) + y.min(CELLS_PER_SIDE)
    }

    pub fn word(&self, x: usize, y: usize) -> TerrainWord {
        TerrainWord::unpack(self.terrain[Self::vertex_index(x, y)])
    }

    pub fn vertex_height(&self, heights: &[f32], x: usize, y: usize) -> f32 {
        let index = self.height[Self::vertex_index(x, y)];
        heights.get(usize::from(index)).copied().unwrap_or(0.0)
    }

    pub fn vertex(&self, heights: &[f32], x: usize, y: usize) -> Vec3 {
        let (x, y) = (x.min(CELLS_PER_SIDE), y.min(CELLS_PER_SIDE));
        Vec3::new(x as f32 * CELL_SIZE, y as f32 * CELL_SIZE, self.vertex_height(heights, x, y))
    }

    pub fn split(&self, x: usize, y: usize) -> Split {
        let (gx, gy) = global_cell(self.id, x.min(CELLS_PER_SIDE - 1), y.min(CELLS_PER_SIDE - 1));
        Split::at(gx, gy)
    }

    /// The ground at a point, or at the nearest edge for a point outside the block.
    pub fn ground(&self, heights: &[f32], x: f32, y: f32) -> Ground {
        let ((cell_x, east), (cell_y, north)) = (within_cell(x), within_cell(y));
        let corner = |dx, dy| self.vertex_height(heights, cell_x + dx, cell_y + dy);
        let (sw, se, ne, nw) = (corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1));
        // The triangle's plane: its height at the south-west corner, and its rise across the cell.
        let (base, rise_east, rise_north) = match self.split(cell_x, cell_y) {
            Split::SouthWestToNorthEast if east >= north => (sw, se - sw, ne - se),
            Split::SouthWestToNorthEast => (sw, ne - nw, nw - sw),
            Split::SouthEastToNorthWest if east + north <= 1.0 => (sw, se - sw, nw - sw),
            Split::SouthEastToNorthWest => (se + nw - ne, ne - nw, ne - se),
        };
        Ground {
            height: base + rise_east * east + rise_north * north,
            normal: Vec3::new(-rise_east, -rise_north, CELL_SIZE).normalize_or(Vec3::Z),
        }
    }
}

/// The cell along one axis, and the fraction of the way across it.
fn within_cell(metres: f32) -> (usize, f32) {
    let cells = if metres > 0.0 { metres.min(BLOCK_SIZE) / CELL_SIZE } else { 0.0 };
    let cell = (cells as usize).min(CELLS_PER_SIDE - 1);
    (cell, cells - cell as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_split_hash_gives_the_known_vectors() {
        assert_eq!(split_hash(0, 0), 0xAE64_70DB);
        assert_eq!(split_hash(1, 0), 0x6C48_8D1E);
        assert_eq!(split_hash(0, 1), 0x1A7F_3662);
    }
}
