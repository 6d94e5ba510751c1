//! Repeatable noise. Every pattern tiles over the unit square.

use glam::{Vec2, vec2};

/// A number in 0..1 that depends only on the arguments.
pub(super) fn chance(x: i32, y: i32, seed: u32) -> f32 {
    let mut hash = (x as u32).wrapping_mul(0x8DA6_B343)
        ^ (y as u32).wrapping_mul(0xD816_3841)
        ^ seed.wrapping_add(1).wrapping_mul(0xCB1A_B31F);
    hash = (hash ^ (hash >> 15)).wrapping_mul(0x2C1B_3C6D);
    hash = (hash ^ (hash >> 13)).wrapping_mul(0x297A_2D39);
    (hash >> 8) as f32 / 16_777_216.0
}

pub(super) fn mix(from: f32, to: f32, weight: f32) -> f32 {
    from + (to - from) * weight
}

/// Eases from 0 at `from` to 1 at `to`. Either may be the larger.
pub(super) fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The whole part, rounded down, and what is left.
pub(super) fn split(value: f32) -> (i32, f32) {
    let whole = value as i32 - i32::from(value < 0.0);
    (whole, value - whole as f32)
}

/// Smooth noise in 0..1 with `across` by `down` bumps; both are powers of two.
pub(super) fn streaks(at: Vec2, across: i32, down: i32, seed: u32) -> f32 {
    let ((x, s), (y, t)) = (split(at.x * across as f32), split(at.y * down as f32));
    let (s, t) = (s * s * (3.0 - 2.0 * s), t * t * (3.0 - 2.0 * t));
    let (west, east) = (x & (across - 1), (x + 1) & (across - 1));
    let row = |y: i32| mix(chance(west, y, seed), chance(east, y, seed), s);
    mix(row(y & (down - 1)), row((y + 1) & (down - 1)), t)
}

/// Layers of ever finer noise, in 0..1 and mostly near 0.5. `bumps` is a power of two.
pub(super) fn fractal(at: Vec2, bumps: i32, layers: u32, seed: u32) -> f32 {
    let (mut sum, mut total, mut weight) = (0.0, 0.0, 1.0);
    for layer in 0..layers {
        // Shifted, so that the layers' lattices do not line up into a grid.
        let shift = layer as f32 * 0.137;
        let at = vec2(at.x + shift, at.y + shift * 2.3);
        sum += weight * streaks(at, bumps << layer, bumps << layer, seed + layer);
        total += weight;
        weight *= 0.55;
    }
    sum / total
}

/// Where a point lies in a pavement of irregular stones.
pub(super) struct Pebble {
    /// The same throughout one stone, in 0..1.
    pub shade: f32,
    /// Distance to the stone's centre, in stone widths.
    pub centre: f32,
    /// 0 on the joint between two stones.
    pub edge: f32,
}

/// `count` stones a side, a power of two.
pub(super) fn pebble(at: Vec2, count: i32, seed: u32) -> Pebble {
    let ((x, s), (y, t)) = (split(at.x * count as f32), split(at.y * count as f32));
    let (mut nearest, mut second, mut shade) = (9.0, 9.0_f32, 0.0);
    for neighbour in 0..9 {
        let (dx, dy) = (neighbour % 3 - 1, neighbour / 3 - 1);
        let draw = |salt| chance((x + dx) & (count - 1), (y + dy) & (count - 1), seed + salt);
        let centre = vec2(dx as f32 + 0.15 + 0.7 * draw(0), dy as f32 + 0.15 + 0.7 * draw(1));
        let distance = centre.distance(vec2(s, t));
        second = second.min(distance.max(nearest));
        if distance < nearest {
            (nearest, shade) = (distance, draw(2));
        }
    }
    Pebble { shade, centre: nearest, edge: second - nearest }
}
