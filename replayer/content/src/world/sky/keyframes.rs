//! Light, fog and the fading of sky objects through a day.

use glam::{Quat, Vec3, vec3};
use libm::{asinf, atan2f, cosf, sinf};

use super::{Day, Role, STORM};
use crate::world::materials::colour;
use crate::world::noise::{ease, mix};
use crate::world::paint::rgb;
use crate::{RecordId, SkyObjectReplace, SkyTimeOfDay};

/// A path across the sky from east to west, as day fractions and degrees.
#[derive(Clone, Copy)]
pub(super) struct Orbit {
    pub rise: f32,
    pub set: f32,
    /// How far south of the zenith it passes.
    pub tilt: f32,
}

pub(super) const SUN: Orbit = Orbit { rise: 0.24, set: 0.86, tilt: 14.0 };
pub(super) const MOON: Orbit = Orbit { rise: 0.87, set: 1.27, tilt: -38.0 };

impl Orbit {
    pub(super) fn angle(self, time: f32) -> f32 {
        180.0 * (time - self.rise) / (self.set - self.rise)
    }

    /// Where the body must be in its model, which the sky turns about the north-south axis.
    pub(super) fn at_rising(self) -> Vec3 {
        vec3(cosf(self.tilt.to_radians()), -sinf(self.tilt.to_radians()), 0.0)
    }

    /// Heading and pitch in degrees.
    fn bearing(self, time: f32) -> (f32, f32) {
        let toward = Quat::from_rotation_y(-self.angle(time).to_radians()) * self.at_rising();
        (atan2f(toward.x, toward.y).to_degrees().rem_euclid(360.0), asinf(toward.z).to_degrees())
    }
}

/// A moment of a fine day. Each light is a colour and a brightness.
struct Moment {
    time: f32,
    sun: (u32, f32),
    ambient: (u32, f32),
    fog: u32,
    /// How much of the night, day and twilight domes shows.
    domes: [f32; 3],
    /// The clouds' own light, beside what falls on them.
    clouds: f32,
}

const fn moment(
    time: f32,
    sun: (u32, f32),
    ambient: (u32, f32),
    fog: u32,
    domes: [f32; 3],
    clouds: f32,
) -> Moment {
    Moment { time, sun, ambient, fog, domes, clouds }
}

#[rustfmt::skip]
const MOMENTS: [Moment; 15] = [
    moment(0.0,   (0xA8C0FF, 0.26), (0x8898D8, 0.44), 0x16203C, [1.0, 0.0, 0.0],  0.0),
    moment(0.18,  (0xA8C0FF, 0.20), (0x8898D8, 0.44), 0x182240, [1.0, 0.0, 0.0],  0.0),
    moment(0.215, (0xFF8070, 0.12), (0xA090E0, 0.46), 0x584868, [1.0, 0.0, 0.45], 0.0),
    moment(0.245, (0xFF9050, 0.75), (0xD8C0E8, 0.58), 0xD09C8C, [0.0, 0.0, 1.0],  0.0),
    moment(0.28,  (0xFFC078, 0.85), (0xD8D0F0, 0.57), 0xE4C4A8, [0.0, 1.0, 0.55], 0.15),
    moment(0.34,  (0xFFE8C0, 0.72), (0xDCE4FF, 0.54), 0xC8DAEC, [0.0, 1.0, 0.0],  0.5),
    moment(0.55,  (0xFFF4DC, 0.62), (0xE0E8FF, 0.56), 0xC4DAF0, [0.0, 1.0, 0.0],  0.5),
    moment(0.75,  (0xFFE8C0, 0.72), (0xDCE4FF, 0.54), 0xCCDAE8, [0.0, 1.0, 0.0],  0.5),
    moment(0.812, (0xFFC878, 0.85), (0xE0D4F0, 0.57), 0xE8C8A0, [0.0, 1.0, 0.5],  0.15),
    moment(0.828, (0xFFB060, 0.88), (0xDCC4E8, 0.58), 0xE4B490, [0.0, 1.0, 0.75], 0.05),
    moment(0.855, (0xFF8440, 0.80), (0xD4B8E4, 0.58), 0xC88878, [0.0, 0.0, 1.0],  0.0),
    moment(0.885, (0xFF6858, 0.14), (0xA088D8, 0.47), 0x544064, [1.0, 0.0, 0.45], 0.0),
    moment(0.905, (0xC090C0, 0.02), (0x8888D8, 0.43), 0x282A4C, [1.0, 0.0, 0.12], 0.0),
    moment(0.925, (0xA8C0FF, 0.22), (0x8898D8, 0.44), 0x182240, [1.0, 0.0, 0.0],  0.0),
    moment(0.999, (0xA8C0FF, 0.26), (0x8898D8, 0.44), 0x16203C, [1.0, 0.0, 0.0],  0.0),
];

/// A low light is raised to this pitch, or level ground would get none of a sunset's colour.
const LOWEST_PITCH: f32 = 14.0;

pub(super) fn of(day: Day, roles: &[Role]) -> Vec<SkyTimeOfDay> {
    MOMENTS.iter().map(|moment| keyframe(moment, day, roles)).collect()
}

fn keyframe(moment: &Moment, day: Day, roles: &[Role]) -> SkyTimeOfDay {
    let Moment { time, sun, ambient, domes: [night, daylight, twilight], .. } = *moment;
    let stormy = day == Day::Rainy && (STORM.0..STORM.1).contains(&time);
    let storm = f32::from(stormy);
    let gloom = match day {
        Day::Sunny | Day::Clear => 0.0,
        Day::Cloudy => 0.35,
        Day::Rainy => 0.75 + 0.25 * storm,
    };
    let (dir_heading, pitch) = match time {
        ..0.2 => MOON.bearing(time + 1.0),
        0.9.. => MOON.bearing(time),
        _ => SUN.bearing(time),
    };
    let replacement = |(index, role): (usize, &Role)| {
        let (opacity, luminosity, rotate) = match role {
            Role::Night => (Some(night), 1.0, 0.0),
            Role::Stars => (Some(night * ease(0.6, 0.0, twilight) * (1.0 - gloom)), 1.0, 0.0),
            Role::Aurora => {
                (Some(night * ease(0.2, 0.0, twilight) * ease(0.7, 0.0, gloom)), 1.0, 0.0)
            }
            Role::Day => (Some(daylight * (1.0 - gloom)), 1.0, 0.0),
            Role::Twilight => (Some(twilight), 1.0, SUN.bearing(time).0),
            Role::Moon => (Some(night * (1.0 - gloom)), 1.0, 0.0),
            Role::Sun => (Some((1.0 - night) * (1.0 - gloom * mix(1.0, 0.4, twilight))), 1.0, 0.0),
            Role::Clouds => (None, moment.clouds * (1.0 - 0.6 * gloom), 0.0),
            Role::Rain => (Some(mix(0.45, 1.0, storm)), 0.25, 0.0),
            Role::Untouched => return None,
        };
        Some(SkyObjectReplace {
            object_index: index as u32,
            model: RecordId::NONE,
            rotate,
            // A negative value is never written, which leaves each surface its own translucency.
            transparent: opacity.map_or(-1.0, |opacity| 100.0 * (1.0 - opacity)),
            // Nor is a luminosity of 0.
            luminosity: (100.0 * luminosity).max(0.1),
            // In the full sun, white clouds would be too bright to show its colour.
            max_bright: if matches!(role, Role::Clouds) { mix(42.0, 100.0, gloom) } else { 100.0 },
        })
    };
    let fog = rgb(moment.fog);
    let overcast = rgb(0xB4BCD0) * fog.max_element() * mix(0.74, 0.5, storm);
    SkyTimeOfDay {
        begin: time,
        dir_bright: sun.1 * (1.0 - gloom * mix(0.75, 0.4, twilight)),
        dir_heading,
        dir_pitch: pitch.max(LOWEST_PITCH),
        dir_color: colour(rgb(sun.0)),
        amb_bright: ambient.1 * mix(1.0, 0.85, storm),
        amb_color: colour(rgb(ambient.0).lerp(rgb(0xB8C4E8), 0.5 * gloom * (1.0 - night))),
        fog_min: mix(120.0, 20.0, gloom),
        fog_max: mix(1750.0, 1150.0, gloom),
        fog_color: colour(fog.lerp(overcast, 0.8 * gloom)),
        fog_on: true,
        replacements: roles.iter().enumerate().filter_map(replacement).collect(),
    }
}
