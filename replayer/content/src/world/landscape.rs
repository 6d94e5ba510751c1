//! The lie of the land: heights, ground cover and roads, as functions of place.
//!
//! Places are metres east and north of the town square. Blocks and vertices are whole numbers.

use glam::{Vec2, vec2};

use super::noise::{ease, fractal, mix};
use crate::terrain::{BLOCK_SIZE, CELL_SIZE};

/// The town's landblock; the square is at its centre.
pub(super) const TOWN: Vec2 = vec2(0xA9 as f32, 0xB4 as f32);
pub(super) const ISLAND: Vec2 = vec2(TOWN.x - 14.0, TOWN.y);
pub(super) const OUTPOST: Vec2 = vec2(TOWN.x + 12.0, TOWN.y);
/// The corners of the land, far enough out that no place sees an edge.
pub(super) const SOUTH_WEST: Vec2 = vec2(ISLAND.x - 8.0, TOWN.y - 10.0);
pub(super) const NORTH_EAST: Vec2 = vec2(OUTPOST.x + 8.0, TOWN.y + 10.0);

/// Level ground round the centre of a block: the block, the height and the radius.
const TERRACES: [(Vec2, f32, f32); 3] =
    [(TOWN, 20.0, 90.0), (ISLAND, 16.0, 40.0), (OUTPOST, 60.0, 60.0)];
/// Straight roads, between terrain vertices counted from the square.
const ROADS: [(Vec2, Vec2); 4] = [
    (vec2(-9.0, 0.0), vec2(96.0, 0.0)),
    (vec2(0.0, -14.0), vec2(0.0, 2.0)),
    (vec2(0.0, -14.0), vec2(12.0, -14.0)),
    (vec2(12.0, -40.0), vec2(12.0, -14.0)),
];

/// Each has the number that the retail Region gives its terrain type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cover {
    Rock = 0,
    Grass = 1,
    Meadow = 9,
    Sand = 10,
    Snow = 15,
    Shallows = 18,
    DeepSea = 20,
    Forest = 21,
}

/// One terrain vertex.
pub(super) struct Ground {
    pub height: f32,
    pub cover: Cover,
    pub road: bool,
    /// Whether scenery may grow here.
    pub wild: bool,
}

fn centre(block: Vec2) -> Vec2 {
    (block - TOWN) * BLOCK_SIZE
}

/// Noise whose largest features are about `size` metres across.
fn rolling(place: Vec2, size: f32, layers: u32, seed: u32) -> f32 {
    fractal(place / (size * 64.0), 64, layers, seed)
}

/// Roughly the metres to the waterline; negative at sea.
fn inland(place: Vec2) -> f32 {
    let headland = 620.0 * ease(250.0, 1000.0, place.y) + 260.0 * ease(-500.0, -1300.0, place.y);
    let coves =
        (rolling(place, 260.0, 2, 1) - 0.5) * mix(40.0, 260.0, ease(60.0, 400.0, place.y.abs()));
    let mainland = place.x + 235.0 + headland + coves;
    let island = 150.0 - place.distance(centre(ISLAND)) + coves;
    mainland.max(island)
}

fn height(place: Vec2, inland: f32) -> f32 {
    let hills = 75.0 * ease(0.3, 0.85, rolling(place, 330.0, 3, 2)) * ease(60.0, 520.0, inland);
    let range = ease(430.0, 1050.0, place.y + 0.3 * place.x.clamp(0.0, 1500.0));
    let range = range.max(0.5 * ease(-900.0, -1500.0, place.y)) * ease(0.0, 520.0, inland);
    let ridges = 1.0 - (rolling(place, 430.0, 4, 3) * 4.0 - 2.0).abs().min(1.0);
    let natural =
        20.0 * ease(10.0, 170.0, inland) + hills + range * mix(70.0, 330.0, ridges * ridges.sqrt());
    TERRACES.iter().fold(natural, |height, &(block, level, radius)| {
        mix(height, level, ease(radius * 2.6, radius, place.distance(centre(block))))
    })
}

/// The ground at a vertex of a block, each coordinate in 0..=8.
pub(super) fn ground(block: Vec2, vertex: Vec2) -> Ground {
    let vertex = (block - TOWN) * 8.0 + vertex - 4.0;
    let place = vertex * CELL_SIZE;
    let inland = inland(place);
    let height = if inland < 10.0 { 0.0 } else { height(place, inland) };
    let wild = TERRACES.iter().all(|&(block, _, radius)| place.distance(centre(block)) > radius);
    // Nothing grows between the town and its pier, which keeps the sunset in view.
    let wild = wild && !((-300.0..0.0).contains(&place.x) && place.y.abs() < 50.0);
    let growth = rolling(place + vec2(90.0, 0.0), 190.0, 2, 4);
    let cover = match height + 150.0 * (rolling(place, 70.0, 2, 5) - 0.5) {
        _ if inland < -90.0 => Cover::DeepSea,
        _ if inland < -12.0 => Cover::Shallows,
        _ if inland < 42.0 => Cover::Sand,
        235.0.. => Cover::Snow,
        150.0.. if height > 100.0 => Cover::Rock,
        _ if growth + 0.14 * ease(50.0, 110.0, height) > 0.57 && wild && inland > 110.0 => {
            Cover::Forest
        }
        _ if growth < 0.4 => Cover::Meadow,
        _ => Cover::Grass,
    };
    let road = ROADS.iter().any(|&(from, to)| vertex.clamp(from, to) == vertex);
    Ground { height, cover, road, wild }
}
