//! The ground of a landblock.

use acreplay_content::terrain::*;
use acreplay_content::{LandBlock, RecordId};
use acreplay_testkit::seeded;
use glam::Vec3;
use proptest::prelude::*;

fn heights() -> Vec<f32> {
    (0..256).map(|step| step as f32 * 2.0).collect()
}

#[test]
fn a_terrain_word_holds_road_type_and_scene_slot() {
    let word = TerrainWord { road: 2, terrain_type: 17, scene_slot: 31 };
    assert_eq!(word.pack(), 0xF800 | 17 << 2 | 2);
    assert_eq!(TerrainWord::unpack(0xF846), word);
}

#[test]
fn the_ground_follows_the_diagonal_of_each_cell() {
    // Cell (0, 0) of the world splits south-west to north-east, and cell (1, 0) the other way.
    let mut block = LandBlock { id: RecordId::land_block(0, 0), ..LandBlock::default() };
    block.height[9 + 1] = 12;
    let at = |x, y| block.ground(&heights(), x, y);
    assert_eq!(block.vertex(&heights(), 1, 1), Vec3::splat(24.0));
    assert_eq!([at(12.0, 12.0).height, at(18.0, 6.0).height], [12.0, 6.0]);
    assert_eq!([at(36.0, 12.0).height, at(30.0, 6.0).height], [12.0, 6.0]);
    assert!(at(18.0, 6.0).normal.abs_diff_eq(Vec3::new(0.0, -1.0, 1.0).normalize(), 1e-6));
    assert_eq!(block.split(0, 0), Split::SouthWestToNorthEast);
    assert_eq!([block.split(1, 0), block.split(0, 1)], [Split::SouthEastToNorthWest; 2]);
    assert_eq!(global_cell(RecordId::land_block(0xA9, 0xB4), 3, 5), (1355, 1445));
}

#[test]
fn a_point_outside_the_block_is_taken_at_its_edge() {
    let block =
        LandBlock { height: std::array::from_fn(|index| index as u8), ..Default::default() };
    let at = |x, y| block.ground(&heights(), x, y).height;
    assert_eq!([at(-5.0, f32::NAN), at(192.0, 0.0), at(f32::INFINITY, 1e9)], [0.0, 144.0, 160.0]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_ground_lies_on_the_triangles_that_are_drawn(
        east: u8, north: u8, height in prop::collection::vec(any::<u8>(), 81),
        x in 0..8usize, y in 0..8usize, which in 0..2usize,
        weights in prop::array::uniform3(0.1f32..1.0),
    ) {
        let (id, height) = (RecordId::land_block(east, north), height.try_into().unwrap());
        let block = LandBlock { id, height, ..LandBlock::default() };
        let [a, b, c] = block.split(x, y).triangles()[which]
            .map(|(dx, dy)| block.vertex(&heights(), x + dx, y + dy));
        let point = (a * weights[0] + b * weights[1] + c * weights[2]) / weights.iter().sum::<f32>();
        let ground = block.ground(&heights(), point.x, point.y);
        prop_assert!((ground.height - point.z).abs() < 0.01);
        prop_assert!(ground.normal.abs_diff_eq((b - a).cross(c - a).normalize(), 1e-4));
    }
}
