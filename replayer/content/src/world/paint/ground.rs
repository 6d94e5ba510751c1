//! Terrain, the masks that blend it, and plants.

use glam::{Vec2, Vec3, Vec4, vec2};

use super::{mottle, opaque, radius, rgb};
use crate::world::noise::{ease, fractal, mix, pebble, streaks};

/// Broad patches under a fine grain.
fn grainy(at: Vec2, dark: u32, light: u32, grain: f32) -> Vec3 {
    mottle(dark, light, fractal(at, 16, 3, dark)) * (1.0 + grain * (streaks(at, 128, 128, 7) - 0.5))
}

pub(in crate::world) fn grass(at: Vec2) -> Vec4 {
    opaque(grainy(at, 0x5E8A3A, 0x749A46, 0.3))
}

pub(in crate::world) fn meadow(at: Vec2) -> Vec4 {
    let flower = ease(0.9, 0.96, streaks(at, 128, 128, 3)) * ease(0.5, 0.7, streaks(at, 8, 8, 4));
    opaque(grainy(at, 0x7C9C44, 0x98AA52, 0.3).lerp(rgb(0xFFF2B0), flower))
}

pub(in crate::world) fn forest_floor(at: Vec2) -> Vec4 {
    opaque(grainy(at, 0x40662E, 0x607C3A, 0.4))
}

pub(in crate::world) fn sand(at: Vec2) -> Vec4 {
    opaque(grainy(at, 0xD2BC8A, 0xE4D2A2, 0.1))
}

pub(in crate::world) fn rock(at: Vec2) -> Vec4 {
    let strata = streaks(at + 0.1 * fractal(at, 4, 2, 5), 4, 32, 6);
    opaque(grainy(at, 0x68686C, 0x8C8884, 0.2) * mix(0.9, 1.08, strata))
}

pub(in crate::world) fn snow(at: Vec2) -> Vec4 {
    opaque(grainy(at, 0xE2EAF6, 0xFCFDFF, 0.03))
}

fn water(at: Vec2, dark: u32, light: u32) -> Vec4 {
    let bent = at + 0.04 * streaks(at, 8, 8, 11);
    let swell = mix(streaks(bent, 16, 4, 12), streaks(bent, 64, 16, 13), 0.45);
    opaque(mottle(dark, light, swell).lerp(rgb(0xD8ECF4), 0.4 * ease(0.72, 0.9, swell)))
}

pub(in crate::world) fn shallows(at: Vec2) -> Vec4 {
    water(at, 0x489CB0, 0x62B6C0)
}

pub(in crate::world) fn deep_sea(at: Vec2) -> Vec4 {
    water(at, 0x2C6498, 0x3E80B0)
}

pub(in crate::world) fn road(at: Vec2) -> Vec4 {
    let stone = pebble(at, 32, 21);
    let gravel = ease(0.4, 0.2, stone.centre) * ease(0.6, 0.8, stone.shade);
    opaque(grainy(at, 0x9C8462, 0xB8A07A, 0.16).lerp(rgb(0xC4BCAC), 0.7 * gravel))
}

/// A blend mask: 0 (the layer shows) within `reach` of something, with a ragged edge.
///
/// The raggedness dies away at the cell's border, so that masks meet whichever way they are turned.
fn mask(at: Vec2, distance: f32, reach: f32, softness: f32) -> Vec4 {
    let inside = ease(0.0, 0.12, at.min(1.0 - at).min_element());
    let ragged = (fractal(at, 8, 3, 31) - 0.5) * softness * 3.0 * inside;
    Vec4::splat(ease(reach - softness, reach + softness, distance + ragged))
}

/// Covers the north-west corner.
pub(in crate::world) fn corner_mask(at: Vec2) -> Vec4 {
    mask(at, at.length(), 0.5, 0.2)
}

/// Covers the west side.
pub(in crate::world) fn side_mask(at: Vec2) -> Vec4 {
    mask(at, at.x, 0.5, 0.2)
}

const ROAD_REACH: f32 = 0.15;
const ROAD_VERGE: f32 = 0.035;

/// Along the west side.
pub(in crate::world) fn straight_road_mask(at: Vec2) -> Vec4 {
    mask(at, at.x, ROAD_REACH, ROAD_VERGE)
}

/// From the north-west corner to the south-east.
pub(in crate::world) fn diagonal_road_mask(at: Vec2) -> Vec4 {
    mask(at, (at.x - at.y).abs(), ROAD_REACH, ROAD_VERGE)
}

/// Ends in the north-west corner.
pub(in crate::world) fn road_end_mask(at: Vec2) -> Vec4 {
    mask(at, at.length(), ROAD_REACH, ROAD_VERGE)
}

pub(in crate::world) fn bark(at: Vec2) -> Vec4 {
    opaque(mottle(0x4A3624, 0x7A5E42, streaks(at, 32, 4, 41)))
}

pub(in crate::world) fn leaves(at: Vec2) -> Vec4 {
    let leaf = pebble(at, 16, 42);
    let light = mix(fractal(at, 4, 2, 43), leaf.shade, 0.4);
    opaque(mottle(0x3C7028, 0x7CAC40, light) * mix(1.08, 0.78, leaf.centre))
}

/// A spray of leaves with gaps between them, to break up a crown's outline.
pub(in crate::world) fn sprig(at: Vec2) -> Vec4 {
    let leaf = pebble(at, 16, 42);
    let size = 0.9 * ease(1.0, 0.3, radius(at) + 0.5 * (streaks(at, 8, 8, 44) - 0.5));
    leaves(at).with_w(f32::from(leaf.centre < size))
}

pub(in crate::world) fn needles(at: Vec2) -> Vec4 {
    let boughs = mix(streaks(at, 32, 4, 45), streaks(at + vec2(0.3, 0.1), 64, 16, 46), 0.5);
    opaque(mottle(0x1E4A2C, 0x4A7C44, boughs))
}
