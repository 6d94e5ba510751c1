//! Domes, clouds and what hangs between them.
//!
//! A dome's texture runs once round the compass, with north in the middle, and from the zenith down
//! to the horizon. There each dome turns clear, so that the sky meets the land in the fog's colour.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use libm::{cosf, sinf};

use super::{bell, gradient, mottle, radius, rgb};
use crate::world::noise::{chance, ease, fractal, mix, pebble, split, streaks};

/// Degrees above the horizon at `height` of the way up a dome. Most rows go to the low sky.
pub(in crate::world) fn elevation(height: f32) -> f32 {
    90.0 * height * height
}

pub(in crate::world) fn day(at: Vec2) -> Vec4 {
    let up = elevation(1.0 - at.y);
    let blue =
        gradient(&[(0.0, 0xA4CCF4), (12.0, 0x74ACEE), (35.0, 0x4484DE), (90.0, 0x2C60C4)], up);
    blue.extend(ease(0.0, 0.36, 1.0 - at.y))
}

/// Painted for a sun in the north; the keyframes turn it to where the sun is.
pub(in crate::world) fn twilight(at: Vec2) -> Vec4 {
    const SUNWARD: [(f32, u32); 6] = [
        (0.0, 0xFF9440),
        (4.0, 0xFFC062),
        (11.0, 0xF49A70),
        (21.0, 0xB47490),
        (38.0, 0x585C9C),
        (90.0, 0x283470),
    ];
    const AWAY: [(f32, u32); 5] =
        [(0.0, 0x8878A0), (7.0, 0xD094A4), (17.0, 0x8878AC), (38.0, 0x445090), (90.0, 0x283470)];
    let up = elevation(1.0 - at.y);
    let colour = gradient(&AWAY, up).lerp(gradient(&SUNWARD, up), bell(at.x - 0.5, 0.2));
    colour.extend(ease(0.0, 0.2, 1.0 - at.y))
}

/// Deep blue, crossed by a band of star dust.
pub(in crate::world) fn night(at: Vec2) -> Vec4 {
    let (up, round) = (elevation(1.0 - at.y), at.x * TAU);
    let level = cosf(up.to_radians());
    let toward = vec3(level * sinf(round), level * cosf(round), sinf(up.to_radians()));
    let dust = ease(0.3, 0.8, fractal(toward.truncate() * 0.5 + toward.z * 0.3, 8, 4, 71));
    let band = bell(toward.dot(vec3(0.78, 0.3, -0.55)), 0.17) * dust;
    let sky = gradient(&[(0.0, 0x16244A), (25.0, 0x0A1230), (90.0, 0x050818)], up);
    (sky + rgb(0x3C385C) * band).extend(ease(0.0, 0.3, 1.0 - at.y))
}

/// Clouds wherever the noise is above `clear`, darker where they are thick.
fn clouds(at: Vec2, clear: f32, core: u32) -> Vec4 {
    let thickness = fractal(at, 4, 6, 80) - clear;
    let relief = fractal(at, 4, 3, 80) - fractal(at + vec2(0.014, 0.008), 4, 3, 80);
    let colour = gradient(&[(0.02, 0xFFFFFF), (0.3, core)], thickness - relief * 1.3);
    colour.extend(ease(0.0, 0.13, thickness))
}

pub(in crate::world) fn fair_clouds(at: Vec2) -> Vec4 {
    clouds(at, 0.54, 0xB4BCD0)
}

pub(in crate::world) fn heavy_clouds(at: Vec2) -> Vec4 {
    clouds(at, 0.42, 0x98A0B8)
}

pub(in crate::world) fn rain_clouds(at: Vec2) -> Vec4 {
    clouds(at, 0.29, 0x686C84) * vec3(0.84, 0.84, 0.88).extend(1.0)
}

/// A ragged low cloud.
pub(in crate::world) fn scud(at: Vec2) -> Vec4 {
    let billows = fractal(at, 4, 4, 72);
    let colour = mottle(0x484C60, 0x8C8CA0, mix(billows, 1.0 - at.y, 0.5));
    colour.extend(ease(0.9, 0.3, radius(at) + 1.2 * (billows - 0.5)) * ease(1.0, 0.8, radius(at)))
}

/// Rain falling from a cloud, seen from far off.
pub(in crate::world) fn shower(at: Vec2) -> Vec4 {
    let strands = mix(0.5, 1.0, streaks(at + vec2(at.y * 0.1, 0.0), 16, 1, 73));
    rgb(0x70748C).extend(strands * ease(1.0, 0.2, radius(at)))
}

pub(in crate::world) fn rain(at: Vec2) -> Vec4 {
    let (column, _) = split(at.x * 256.0);
    let (_, along) = split(at.y + chance(column, 0, 74));
    let drop = ease(0.0, 0.09, along) * ease(0.11, 0.09, along);
    rgb(0xD8E2F4).extend(drop * ease(0.0, 1.0, chance(column, 1, 74)) * 0.5)
}

fn moon(at: Vec2, dark: u32, light: u32) -> Vec4 {
    let place = (at - 0.5) * 2.1;
    let normal = place.extend((1.0 - place.length_squared()).max(0.0).sqrt());
    let lit = ease(-0.15, 0.45, normal.dot(vec3(0.62, 0.3, 0.72)));
    let crater = pebble(at, 8, dark);
    let pit = ease(0.34, 0.2, crater.centre) * ease(0.5, 0.9, crater.shade);
    let ground = mottle(dark, light, fractal(at, 4, 4, light)) * (1.0 - 0.16 * pit);
    rgb(0x1C2440).lerp(ground, lit).extend(ease(1.0, 0.94, place.length()))
}

pub(in crate::world) fn pale_moon(at: Vec2) -> Vec4 {
    moon(at, 0xB0BCD4, 0xFCFCF4)
}

pub(in crate::world) fn red_moon(at: Vec2) -> Vec4 {
    moon(at, 0xC06C50, 0xFFC49C)
}

/// A curtain of rays: a sharp green hem that fades upward into violet.
pub(in crate::world) fn aurora(at: Vec2) -> Vec4 {
    let rays = mix(streaks(at, 16, 1, 75), streaks(at, 64, 1, 76), 0.4);
    let up = 1.0 - at.y - 0.06 * streaks(at, 8, 1, 77);
    let strength = ease(0.02, 0.12, up) * ease(mix(0.5, 0.94, rays), 0.0, up);
    let colour =
        gradient(&[(0.08, 0x70FFB0), (0.3, 0x20E0A0), (0.5, 0x5878F0), (0.7, 0xD050E0)], up);
    colour.extend(strength * mix(0.25, 1.0, rays) * mix(0.2, 0.9, streaks(at, 4, 1, 78)))
}

/// A forked bolt under the cloud that it lights.
pub(in crate::world) fn lightning(at: Vec2) -> Vec4 {
    let wander = |seed| (fractal(vec2(0.0, at.y), 4, 5, seed) - 0.5) * 0.36;
    let trunk = 0.5 + wander(90);
    let mut light = 0.0;
    for (from, to, lean, seed) in
        [(0.16, 1.2, 0.0, 0), (0.3, 0.75, -0.7, 97), (0.48, 0.9, 0.6, 104)]
    {
        let run = at.y - from;
        let stray = if seed == 0 { 0.0 } else { lean * run + wander(seed) * ease(0.0, 0.1, run) };
        let away = at.x - trunk - stray;
        let stroke = bell(away, 0.008) + 0.22 * bell(away, 0.07);
        light += stroke * ease(-0.04, 0.02, run) * ease(to, mix(from, to, 0.6), at.y);
    }
    let cloud = bell(at.x - 0.5, 0.26) * bell(at.y - 0.17, 0.08) * fractal(at, 8, 3, 79);
    let light = ((light + cloud) * ease(0.0, 0.3, sinf(at.x * PI))).min(1.0);
    rgb(0x98A0FF).lerp(Vec3::ONE, light).extend(light)
}
