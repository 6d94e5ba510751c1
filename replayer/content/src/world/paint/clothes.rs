//! The figure's paletted textures. A texel is a shade of one of six dyes.

use glam::{Vec2, Vec3, vec2};

use super::{bell, rgb};
use crate::world::noise::{ease, fractal, mix, split, streaks};

/// Each dye owns `SHADES` palette entries, in this order, after the first `SHADES`, which are unused.
#[derive(Clone, Copy)]
enum Dye {
    Skin = 1,
    Hair,
    Tunic,
    Trousers,
    Leather,
    Trim,
}

const SHADES: usize = 32;
const PALETTE_SIZE: usize = 2048;

/// From a point of the texture to a palette index.
pub(in crate::world) type Weaver = fn(Vec2) -> u8;

/// The palette for these colours of skin, hair, tunic, trousers, leather and trim.
pub(in crate::world) fn palette(dyes: [u32; 6]) -> impl Iterator<Item = Vec3> {
    (0..PALETTE_SIZE).map(move |index| {
        let dye = (index / SHADES).checked_sub(1).and_then(|dye| dyes.get(dye));
        let light = mix(0.15, 1.2, (index % SHADES) as f32 / SHADES as f32);
        dye.map_or(Vec3::ZERO, |&dye| rgb(dye) * light)
    })
}

/// A `light` of 0.8 gives the dye's own colour.
fn shade(dye: Dye, light: f32) -> u8 {
    (dye as usize * SHADES + ((light * SHADES as f32) as usize).min(SHADES - 1)) as u8
}

fn folds(at: Vec2) -> f32 {
    mix(0.62, 0.9, mix(streaks(at, 16, 2, 121), streaks(at, 64, 64, 122), 0.25))
}

/// Wraps the head, with the face in the middle.
pub(in crate::world) fn face(at: Vec2) -> u8 {
    let side = (at.x - 0.5).abs();
    let hairline = mix(0.27, 0.82, ease(0.13, 0.3, side)) + 0.06 * streaks(at, 32, 1, 123);
    let near = |x, y, wide, tall| bell(side - x, wide) * bell(at.y - y, tall);
    if at.y < hairline || near(0.07, 0.41, 0.04, 0.016) > 0.4 {
        return shade(Dye::Hair, mix(0.55, 0.95, streaks(at, 64, 4, 124)));
    }
    let (eye, mouth) = (near(0.066, 0.48, 0.022, 0.028), near(0.0, 0.76, 0.045, 0.016));
    shade(Dye::Skin, 0.82 - 0.8 * eye - 0.3 * mouth)
}

pub(in crate::world) fn skin(at: Vec2) -> u8 {
    shade(Dye::Skin, mix(0.74, 0.84, fractal(at, 4, 1, 125)))
}

/// Wraps the chest: a collar, a placket and a belt with its buckle.
pub(in crate::world) fn tunic(at: Vec2) -> u8 {
    let side = (at.x - 0.5).abs();
    match at.y {
        0.86.. if side < 0.04 => shade(Dye::Trim, 0.9),
        0.86.. => leather(at),
        down if down < 0.07 || (side < 0.016 && down < 0.5) => shade(Dye::Trim, 0.8),
        _ => shade(Dye::Tunic, folds(at)),
    }
}

/// Rings of steel under a tabard.
pub(in crate::world) fn mail(at: Vec2) -> u8 {
    if at.y > 0.86 || ((at.x - 0.5).abs() - 0.25).abs() > 0.17 {
        return tunic(at);
    }
    let ring = vec2(split(at.x * 16.0).1, split(at.y * 16.0).1).distance(Vec2::splat(0.5));
    shade(Dye::Trim, mix(0.3, 1.0, bell(ring - 0.35, 0.2)))
}

/// Sleeves and skirts, with a hem.
pub(in crate::world) fn cloth(at: Vec2) -> u8 {
    shade(if at.y > 0.9 { Dye::Trim } else { Dye::Tunic }, folds(at))
}

pub(in crate::world) fn trousers(at: Vec2) -> u8 {
    shade(Dye::Trousers, folds(at))
}

pub(in crate::world) fn leather(at: Vec2) -> u8 {
    shade(Dye::Leather, mix(0.6, 0.9, fractal(at, 8, 2, 126)))
}

/// Crossed laths, with holes between them. They cover 44% of it.
pub(in crate::world) fn lattice(at: Vec2) -> u8 {
    let is_lath = |along: f32| (along * 4.0).rem_euclid(1.0) < 0.25;
    if is_lath(at.x + at.y) || is_lath(at.x - at.y) { shade(Dye::Leather, 0.9) } else { 0 }
}
