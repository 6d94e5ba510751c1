//! Particles and halos. Most take the colour to paint in.

use glam::{Vec2, Vec3, Vec4, vec2};
use libm::{atan2f, sinf};

use super::{bell, gradient, mottle, radius, rgb};
use crate::world::noise::{ease, fractal, mix};

/// Light of one colour that burns white where it is strongest.
fn hot(colour: u32, strength: f32) -> Vec4 {
    rgb(colour).lerp(Vec3::ONE, ease(0.6, 1.2, strength)).extend(strength.min(1.0))
}

/// Soft light with no core.
pub(in crate::world) fn halo(at: Vec2, colour: u32) -> Vec4 {
    let near = (1.0 - radius(at)).max(0.0);
    rgb(colour).extend(near * near * mix(0.4, 1.0, near * near))
}

pub(in crate::world) fn orb(at: Vec2, colour: u32) -> Vec4 {
    let out = radius(at);
    hot(colour, (bell(out, 0.22) * 0.7 + bell(out, 0.55) * 0.6) * ease(1.0, 0.7, out))
}

pub(in crate::world) fn sun(at: Vec2) -> Vec4 {
    let out = radius(at);
    hot(0xFFE0A0, 1.2 * ease(0.4, 0.33, out) + 0.6 * ease(1.0, 0.1, out))
}

/// A four-pointed glint.
pub(in crate::world) fn spark(at: Vec2, colour: u32) -> Vec4 {
    let rays = bell((at - 0.5).abs().min_element(), 0.035) * ease(1.0, 0.0, radius(at));
    hot(colour, rays + bell(radius(at), 0.3))
}

/// Two rings with marks between them.
pub(in crate::world) fn sigil(at: Vec2, colour: u32) -> Vec4 {
    let (out, angle) = (radius(at), atan2f(at.y - 0.5, at.x - 0.5));
    let rings = bell(out - 0.9, 0.025) + bell(out - 0.66, 0.02);
    let zigzag = bell(out - 0.78 - 0.08 * sinf(angle * 9.0), 0.022);
    hot(colour, (rings + 0.8 * zigzag + 0.25 * bell(out - 0.78, 0.2)) * ease(1.0, 0.95, out))
}

/// Three spiral arms round a bright eye.
pub(in crate::world) fn vortex(at: Vec2) -> Vec4 {
    let (out, angle) = (radius(at), atan2f(at.y - 0.5, at.x - 0.5));
    let arms = 0.5 + 0.5 * sinf(angle * 3.0 + out * 11.0 + 4.0 * fractal(at, 4, 3, 111));
    let colour = gradient(&[(0.0, 0xFFE8FF), (0.3, 0xC060FF), (0.9, 0x5020D0)], out);
    colour.extend(mix(0.25, 1.0, (arms * arms).max(bell(out, 0.25))) * ease(1.0, 0.6, out))
}

pub(in crate::world) fn rift(at: Vec2) -> Vec4 {
    gradient(&[(0.3, 0x180430), (1.0, 0x6028C0)], radius(at)).extend(ease(1.0, 0.55, radius(at)))
}

/// A tongue of fire, black at its edges so that it can be added without alpha.
pub(in crate::world) fn flame(at: Vec2) -> Vec4 {
    let taper = vec2((at.x - 0.5) * mix(4.2, 1.6, at.y), (at.y - 0.55) * 2.2);
    let heat = ease(1.0, 0.0, taper.length() + 0.6 * (fractal(at, 4, 3, 112) - 0.5));
    let heat = heat * ease(1.0, 0.8, radius(at));
    gradient(&[(0.0, 0), (0.3, 0x701800), (0.65, 0xD86410), (1.0, 0xFFC860)], heat).extend(1.0)
}

pub(in crate::world) fn smoke(at: Vec2) -> Vec4 {
    let billows = fractal(at, 4, 3, 113);
    mottle(0x383438, 0x787074, billows).extend(ease(1.0, 0.2, radius(at)) * mix(0.5, 1.0, billows))
}

/// A dark puff for inverse-alpha blending, where alpha 1 keeps what is beneath.
pub(in crate::world) fn gloom(at: Vec2) -> Vec4 {
    rgb(0x180828).extend(1.0 - smoke(at).w)
}
