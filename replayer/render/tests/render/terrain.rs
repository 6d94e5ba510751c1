//! Heights, blended textures, roads and water.

use acreplay_content::terrain::TerrainWord;
use acreplay_protocol::LandblockId;
use acreplay_render::{Profile, Region};
use acreplay_sim::FrameNumber;
use glam::vec3;

use crate::kit::*;

const WATER: u8 = 17;
const GROUNDS: [(u32, u32); 6] =
    [(0, 0xC80000), (1, 0x00C800), (2, 0xC8C800), (3, 0xC8C8C8), (17, 0x0000C8), (32, 0x404040)];

fn color_of(terrain_type: u8) -> [u8; 3] {
    let (_, rgb) = GROUNDS.iter().find(|ground| ground.0 == u32::from(terrain_type)).unwrap();
    let [_, r, g, b] = rgb.to_be_bytes();
    [r, g, b]
}

fn ground(terrain_type: u8) -> TerrainWord {
    TerrainWord { terrain_type, ..Default::default() }
}

/// The pixels near the corners south-west, south-east, north-east and north-west of a cell.
const CORNERS: [(u32, u32); 4] = [(6, 57), (57, 57), (57, 6), (6, 6)];

fn records() -> Records {
    let mut records = Records::default();
    records.region(&GROUNDS);
    records
}

/// A scene whose block `number` has these words at the corners of its first cell, and the view of it.
fn cell(number: u8, words: [TerrainWord; 4]) -> (acreplay_sim::Scene, acreplay_render::Options) {
    let mut scene = scene();
    scene.origin = LandblockId::new(number, 0);
    scene.blocks =
        vec![block(scene.origin, |x, y| (0, words[[[0, 3], [1, 2]][x.min(1)][y.min(1)]]))];
    (scene, from(vec3(12.0, 12.0, 12.0), 0.0, -90.0))
}

#[test]
fn each_corner_of_a_cell_shows_its_own_type() {
    let Some(mut renderer) = records().renderer() else { return };
    // Every way to give four corners one of four types.
    for number in 0..=255u8 {
        let types = [0, 2, 4, 6].map(|shift| number >> shift & 3);
        let (scene, mut options) = cell(number, types.map(ground));
        options.ids = false;
        let picture = renderer.draw(&scene, &options).unwrap();
        println!("{types:?}");
        for (at, terrain_type) in CORNERS.into_iter().zip(types) {
            check_at(&picture, at, color_of(terrain_type));
        }
    }
}

#[test]
fn roads_run_between_their_corners() {
    let Some(mut renderer) = records().renderer() else { return };
    // The middles of the south, east, north and west sides, and the corners that each joins.
    let sides = [((32, 57), 3), ((57, 32), 6), ((32, 6), 12), ((6, 32), 9)];
    for roads in [0, 3, 6, 12, 9, 7, 11, 13, 14, 15] {
        let words =
            [0, 1, 2, 3].map(|corner| TerrainWord { road: roads >> corner & 1, ..ground(1) });
        let (scene, options) = cell(roads, words);
        let picture = renderer.draw(&scene, &options).unwrap();
        for (at, ends) in sides {
            check_at(&picture, at, color_of(if roads & ends == ends { 32 } else { 1 }));
        }
        check(&picture, color_of(if roads == 15 { 32 } else { 1 }));
    }
}

#[test]
fn water_has_its_own_region_and_moves_only_when_enhanced() {
    let Some(mut renderer) = records().renderer() else { return };
    let (mut scene, mut options) = cell(0, [0, 0, WATER, WATER].map(ground));
    let ids = renderer.draw(&scene, &options).unwrap().ids.unwrap();
    assert_eq!(ids.regions(), [(Region::Terrain, 2048), (Region::Water, 2048)].into());
    assert_eq!(ids.at(6, 6).map(|it| (it.region, it.landblock)), Some((Region::Water, Some(HOME))));

    for (profile, moves) in [(Profile::Faithful, false), (Profile::Enhanced, true)] {
        options.profile = profile;
        let [before, after] = [0, 30].map(|frame| {
            scene.frame = FrameNumber(frame);
            renderer.draw(&scene, &options).unwrap().pixels
        });
        let (north, south) = (..64 * 28 * 4, 64 * 36 * 4..);
        assert_eq!(before.rgba()[north] != after.rgba()[north], moves);
        assert!(before.rgba()[south.clone()] == after.rgba()[south]);
    }
}

#[test]
fn a_slope_is_lit_without_the_suns_share_of_ambient() {
    let Some(mut renderer) = records().renderer() else { return };
    let mut scene = scene();
    // It rises 18 m in 24 to the east, so its normal is (-0.6, 0, 0.8).
    scene.blocks = vec![block(HOME, |x, _| (x as u8 * 18, ground(3)))];
    scene.lighting.ambient_level = 0.25;
    for (sun, expected) in
        [(vec3(-0.5, 0.0, 0.0), 110), (vec3(0.5, 0.0, 0.0), 50), (vec3(0.0, 0.0, 2.0), 200)]
    {
        scene.lighting.sun = sun;
        let picture = renderer.draw(&scene, &from(vec3(96.0, 96.0, 100.0), 0.0, -90.0)).unwrap();
        check(&picture, [expected; 3]);
    }
}

#[test]
fn a_cell_is_split_along_the_diagonal_that_its_hash_picks() {
    let Some(mut renderer) = records().renderer() else { return };
    let mut scene = scene();
    // Cell (0, 0) joins south-west to north-east and cell (1, 0) the other two, so both diagonals
    // end at the raised vertex and the middles of both cells are 10 m up.
    scene.blocks = vec![block(HOME, |x, y| (if (x, y) == (1, 1) { 20 } else { 0 }, ground(3)))];
    scene.lighting.fog = Some(fog(0.0, 40.0));
    for x in [12.0, 36.0] {
        let mut pose = acreplay_render::Pose::new(vec3(x, 12.0, 30.0), 0.0, -90.0);
        pose.fov = 1.0;
        let picture =
            renderer.draw(&scene, &options(acreplay_render::Camera::Fixed(pose))).unwrap();
        check(&picture, [120, 140, 160]);
    }
}

#[test]
fn rough_blocks_meet_without_seams_and_fade_into_the_fog() {
    let Some(mut renderer) = records().renderer() else { return };
    let mut scene = scene();
    scene.lighting.fog = Some(fog(100.0, 900.0));
    let rough = |id: LandblockId| {
        let (east, north) = (usize::from(id.x()) * 8, usize::from(id.y()) * 8);
        block(id, |x, y| (((east + x) * 7 + (north + y) * (east + x + 3)) as u8 % 23, ground(1)))
    };
    scene.blocks = (0..81).map(|at| rough(LandblockId::new(at / 9, at % 9))).collect();
    let mut options = from(vec3(860.3, 870.7, 550.0), 31.0, -90.0);
    options.size = "400x400".parse().unwrap();
    let picture = renderer.draw(&scene, &options).unwrap();
    check_at(&picture, (0, 0), BACKGROUND);
    assert_eq!(picture.ids.unwrap().regions(), [(Region::Terrain, 400 * 400)].into());
}
