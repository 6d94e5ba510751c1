//! The sky's colours, the sun and the clouds.

use std::f32::consts::PI;
use std::time::SystemTime;

use glam::{Vec3, Vec4};

// As fractions of a day.
const SUNRISE: f32 = 0.24;
const SUNSET: f32 = 0.86;
/// The clouds' pattern repeats after this many cells, as in the shader.
const CLOUD_PERIOD: f64 = 256.0;
/// Cells a second.
pub(super) const CLOUD_SPEED: f64 = 0.08;

/// The colours of the zenith, the horizon and the light.
type Palette = [[f32; 3]; 3];
const NIGHT: Palette = [[0.01, 0.02, 0.08], [0.07, 0.12, 0.22], [0.30, 0.36, 0.55]];
const TWILIGHT: Palette = [[0.20, 0.24, 0.48], [0.96, 0.58, 0.36], [0.85, 0.62, 0.52]];
const DAY: Palette = [[0.20, 0.44, 0.86], [0.74, 0.85, 0.94], [1.00, 0.98, 0.92]];
const DUNGEON: Palette = [[0.0; 3], [0.05, 0.04, 0.04], [0.85, 0.68, 0.50]];

/// As the shader takes it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Sky {
    zenith: Vec4,
    horizon: Vec4,
    light: Vec4,
    /// The direction of the sun, and how far the clouds have drifted.
    sun_and_drift: Vec4,
}

impl Sky {
    pub(super) fn new(day_fraction: f32, cloud_speed: f64, indoors: bool) -> Self {
        let sun = sun_direction(day_fraction);
        let (towards, weight) =
            if sun.z < 0.0 { (NIGHT, -sun.z * 5.0) } else { (DAY, sun.z * 3.0) };
        let [zenith, horizon, light] = std::array::from_fn(|i| {
            let outdoors = Vec3::from(TWILIGHT[i]).lerp(towards[i].into(), weight.min(1.0));
            if indoors { DUNGEON[i].into() } else { outdoors }.extend(1.0)
        });
        // The clouds follow the wall clock, so no two runs show the same sky.
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let drift = (seconds * cloud_speed % CLOUD_PERIOD) as f32;
        Self { zenith, horizon, light, sun_and_drift: sun.extend(drift) }
    }
}

/// Half a circle from east to west by day, and the other half by night.
fn sun_direction(day_fraction: f32) -> Vec3 {
    let (since_sunrise, daylight) = ((day_fraction - SUNRISE).rem_euclid(1.0), SUNSET - SUNRISE);
    let half_turns = if since_sunrise < daylight {
        since_sunrise / daylight
    } else {
        1.0 + (since_sunrise - daylight) / (1.0 - daylight)
    };
    let (up, east) = (half_turns * PI).sin_cos();
    Vec3::new(east, -0.5 * up, up).normalize()
}
