//! Textures, each a function from a point of the unit square (origin top left) to a colour.

pub(super) mod building;
pub(super) mod clothes;
pub(super) mod ground;
pub(super) mod heavens;
pub(super) mod sprites;

use glam::{Vec2, Vec3, Vec4, vec3};

/// Red, green, blue and alpha, each in 0..1.
pub(super) type Painter = fn(Vec2) -> Vec4;

/// From 0xRRGGBB.
pub(super) fn rgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes().map(f32::from);
    vec3(red, green, blue) / 255.0
}

/// The colour at `value` on a gradient whose stops ascend.
fn gradient(stops: &[(f32, u32)], value: f32) -> Vec3 {
    let next = stops.iter().position(|stop| stop.0 > value).unwrap_or(stops.len() - 1).max(1);
    let ((low, from), (high, to)) = (stops[next - 1], stops[next]);
    rgb(from).lerp(rgb(to), ((value - low) / (high - low)).clamp(0.0, 1.0))
}

/// A blend of two colours that spreads noise, which stays near 0.5, over the whole range.
fn mottle(dark: u32, light: u32, noise: f32) -> Vec3 {
    gradient(&[(0.25, dark), (0.75, light)], noise)
}

fn opaque(colour: Vec3) -> Vec4 {
    colour.extend(1.0)
}

/// 0 at the centre of the square and 1 at the middle of each side.
fn radius(at: Vec2) -> f32 {
    (at - 0.5).length() * 2.0
}

/// 1 at 0, falling smoothly to nearly nothing at twice `width`.
fn bell(value: f32, width: f32) -> f32 {
    libm::expf(-(value * value) / (width * width))
}
