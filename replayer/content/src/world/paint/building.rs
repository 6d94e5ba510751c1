//! What houses, furniture and dungeons are made of.

use glam::{Vec2, Vec3, Vec4, vec2};

use super::{gradient, mottle, opaque, rgb};
use crate::world::noise::{chance, ease, fractal, mix, pebble, split, streaks};

/// A point in courses of bricks: its brick's shade, and its place within that brick.
fn brick(at: Vec2, columns: i32, rows: i32) -> (f32, Vec2) {
    let (row, down) = split(at.y * rows as f32);
    let (column, across) = split(at.x * columns as f32 + 0.5 * (row % 2) as f32);
    (chance(column % columns, row, 51), vec2(across, down))
}

/// Distance to the nearest side of the unit square.
fn margin(at: Vec2) -> Vec2 {
    at.min(1.0 - at)
}

fn masonry(at: Vec2, dark: u32, light: u32) -> Vec3 {
    let (shade, within) = brick(at, 4, 8);
    let wear = fractal(at, 16, 3, 52);
    let face = ease(0.0, 0.1, (margin(within) * vec2(2.0, 1.0)).min_element() + (wear - 0.5) * 0.1);
    mottle(dark, light, mix(wear, shade, 0.4)) * mix(0.55, 1.06 - 0.14 * within.y, face)
}

pub(in crate::world) fn stone(at: Vec2) -> Vec4 {
    opaque(masonry(at, 0x8C867C, 0xBCB4A4))
}

pub(in crate::world) fn mossy_stone(at: Vec2) -> Vec4 {
    let moss = 0.6 * ease(0.55, 0.75, fractal(at, 4, 4, 53));
    opaque(masonry(at, 0x7C7C80, 0xB0AAA0).lerp(rgb(0x566C3C), moss))
}

fn paving(at: Vec2, count: i32, joint: f32) -> Vec4 {
    let stone = pebble(at, count, 54);
    let colour = mottle(0x948C80, 0xBCB2A0, mix(fractal(at, 16, 2, 55), stone.shade, 0.5));
    opaque(rgb(0x686050).lerp(colour, ease(0.0, joint, stone.edge)))
}

pub(in crate::world) fn cobbles(at: Vec2) -> Vec4 {
    paving(at, 8, 0.2)
}

pub(in crate::world) fn flagstones(at: Vec2) -> Vec4 {
    paving(at, 4, 0.08)
}

fn timber(at: Vec2) -> Vec3 {
    mottle(0x46301E, 0x684A2E, streaks(at, 64, 8, 56))
}

pub(in crate::world) fn beam(at: Vec2) -> Vec4 {
    opaque(timber(at))
}

/// One bay of a plastered wall: posts, rails and two corner braces.
pub(in crate::world) fn half_timber(at: Vec2) -> Vec4 {
    let edge = margin(at);
    let brace = (edge.x + at.y - 0.27).abs() * 0.9 + 0.015;
    let wood = edge.min_element().min(brace).min((at.y - 0.72).abs() + 0.018);
    let plaster = mottle(0xE0D2B2, 0xF6EEDA, fractal(at, 4, 4, 57));
    let plaster = plaster * mix(0.84, 1.0, ease(0.03, 0.1, wood));
    opaque(timber(at).lerp(plaster, ease(0.034, 0.046, wood)))
}

pub(in crate::world) fn planks(at: Vec2) -> Vec4 {
    let (plank, across) = split(at.x * 8.0);
    let grain = mix(streaks(at, 64, 4, 58), chance(plank, 0, 59), 0.4);
    let gap = ease(0.0, 0.14, across.min(1.0 - across));
    opaque(mottle(0x7A5432, 0xAC8250, grain) * mix(0.55, 1.0, gap))
}

pub(in crate::world) fn thatch(at: Vec2) -> Vec4 {
    let straw = streaks(at, 128, 8, 60);
    let (_, course) = split(at.y * 4.0 + 0.25 * streaks(at, 32, 1, 61));
    opaque(
        mottle(0xA88442, 0xDCBC6C, mix(straw, fractal(at, 4, 2, 62), 0.5))
            * mix(0.78, 1.04, course),
    )
}

fn shingles(at: Vec2, dark: u32, light: u32) -> Vec4 {
    let (shade, within) = brick(at, 8, 8);
    let relief = mix(0.68, 1.08, within.y) * mix(0.75, 1.0, ease(0.0, 0.15, margin(within).x));
    opaque(mottle(dark, light, mix(shade, fractal(at, 4, 2, 63), 0.5)) * relief)
}

pub(in crate::world) fn tiles(at: Vec2) -> Vec4 {
    shingles(at, 0xA4462C, 0xD47444)
}

pub(in crate::world) fn slates(at: Vec2) -> Vec4 {
    shingles(at, 0x4A5C7C, 0x7088A8)
}

/// Four panes with lamplight behind them.
pub(in crate::world) fn window(at: Vec2) -> Vec4 {
    let bars = (at - 0.5).abs().min_element() + 0.05;
    let glass = ease(0.07, 0.1, margin(at).min_element().min(bars));
    let light = gradient(&[(0.0, 0xFFE9A8), (0.7, 0xE08C30)], at.distance(vec2(0.5, 0.65)));
    opaque((timber(at) * 0.6).lerp(light, glass))
}

pub(in crate::world) fn door(at: Vec2) -> Vec4 {
    let strap = ((at.y - 0.5).abs() - 0.28).abs() < 0.022;
    let ring = (((at - vec2(0.78, 0.52)) * vec2(1.0, 2.0)).length() - 0.06).abs() < 0.02;
    if strap || ring || margin(at).x < 0.04 || at.y < 0.02 {
        return opaque(rgb(0x302C2C));
    }
    opaque(planks(at * vec2(0.625, 1.0)).truncate() * 0.85)
}

/// Canvas on a lattice.
pub(in crate::world) fn sail(at: Vec2) -> Vec4 {
    let bay = vec2(split(at.x * 2.0).1, split(at.y * 8.0).1);
    let canvas = mottle(0xE4DCC4, 0xFAF6E8, fractal(at, 4, 2, 64));
    opaque(timber(at).lerp(canvas, ease(0.03, 0.1, margin(bay).min_element())))
}

/// A gold diamond on crimson, with a border: banners and carpets.
pub(in crate::world) fn banner(at: Vec2) -> Vec4 {
    let diamond = ((at - 0.5).abs() * vec2(1.0, 1.4)).element_sum();
    let border = (margin(at) * vec2(1.0, 1.8)).min_element();
    let gold = (0.2..0.27).contains(&diamond) || diamond < 0.09 || (0.05..0.1).contains(&border);
    opaque(rgb(if gold { 0xE8BC50 } else { 0x9C2028 }) * mix(0.8, 1.05, streaks(at, 8, 1, 65)))
}

pub(in crate::world) fn crystal(at: Vec2) -> Vec4 {
    let facet = pebble(at, 4, 66);
    opaque(mottle(0x2058D8, 0x58B4FF, facet.shade).lerp(rgb(0xD0F4FF), ease(0.12, 0.0, facet.edge)))
}

/// Dark stone with embers in its cracks.
pub(in crate::world) fn cinder(at: Vec2) -> Vec4 {
    let crust = mottle(0x302C30, 0x585050, fractal(at, 8, 3, 67));
    opaque(crust.lerp(rgb(0xFF8A28), ease(0.09, 0.02, pebble(at, 4, 68).edge)))
}
