//! Light and fog between two keyframes.

use acreplay_content::{Color, SkyTimeOfDay};
use glam::Vec3;

use crate::place::lerp;
use crate::{Fog, Lighting, Rules};

const RETAIL_AMBIENT_FLOOR: f32 = 0.2;

/// The two keyframes around a day fraction, by index, and how far it is from one to the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bracket {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) weight: f32,
}

impl Bracket {
    pub(super) fn around(fraction: f32, keyframes: &[SkyTimeOfDay], rules: Rules) -> Option<Self> {
        let last = keyframes.len().checked_sub(1)?;
        let (from, to, elapsed, span);
        if rules.keyframes_wrap_past_midnight() {
            // In order of time, whatever the stored order.
            let since = |index: usize| {
                let since = fraction - keyframes[index].begin;
                if since < 0.0 { since + 1.0 } else { since }
            };
            from = (0..=last).rev().min_by(|&a, &b| since(a).total_cmp(&since(b)))?;
            to = (0..=last).rev().max_by(|&a, &b| since(a).total_cmp(&since(b)))?;
            let gap = keyframes[to].begin - keyframes[from].begin;
            (elapsed, span) = (since(from), if gap > 0.0 { gap } else { gap + 1.0 });
        } else {
            from = keyframes.iter().rposition(|it| it.begin <= fraction).unwrap_or(0);
            to = if from == last { 0 } else { from + 1 };
            let end = if from == last { 1.0 } else { keyframes[to].begin };
            (elapsed, span) = (fraction - keyframes[from].begin, end - keyframes[from].begin);
        }
        let weight = elapsed / span;
        Some(Self { from, to, weight: if weight > 0.0 { weight.min(1.0) } else { 0.0 } })
    }
}

/// Colour and brightness blend separately and multiply afterwards, as the retail client does.
/// Blending the product gives a different dawn. There is fog only if both keyframes have it.
pub(super) fn blend(from: &SkyTimeOfDay, to: &SkyTimeOfDay, weight: f32, rules: Rules) -> Lighting {
    let number = |field: fn(&SkyTimeOfDay) -> f32| lerp(field(from), field(to), weight);
    let color = |field: fn(&SkyTimeOfDay) -> Color| {
        let bytes = color_bytes(field(from)).lerp(color_bytes(field(to)), weight);
        if rules.light_moves_in_steps() { bytes.round() / 255.0 } else { bytes / 255.0 }
    };
    let mut turn = to.dir_heading - from.dir_heading;
    if rules.sun_takes_shortest_arc() && turn.abs() > 180.0 {
        turn -= 360.0 * (turn / 360.0).round();
    }
    let heading = from.dir_heading + turn * weight;
    let floor = if rules.light_moves_in_steps() { RETAIL_AMBIENT_FLOOR } else { f32::MIN };
    Lighting {
        sun: sun_vector(heading, number(|it| it.dir_pitch)) * number(|it| it.dir_bright),
        sun_color: color(|it| it.dir_color),
        ambient_color: color(|it| it.amb_color),
        ambient_level: number(|it| it.amb_bright).max(floor),
        fog: (from.fog_on && to.fog_on).then(|| Fog {
            color: color(|it| it.fog_color),
            start: number(|it| it.fog_min),
            end: number(|it| it.fog_max),
            overridden: false,
        }),
    }
}

fn sun_vector(heading: f32, pitch: f32) -> Vec3 {
    let (sin_heading, cos_heading) = libm::sincosf(heading.to_radians());
    let (sin_pitch, cos_pitch) = libm::sincosf(pitch.to_radians());
    Vec3::new(sin_heading * cos_pitch, cos_heading * cos_pitch, sin_pitch)
}

pub(super) fn color_bytes(color: Color) -> Vec3 {
    Vec3::new(color.r.into(), color.g.into(), color.b.into())
}

/// Midnight, dawn, noon and dusk as acdream shows them when it has no Region's sky.
pub(super) fn fallback() -> Vec<SkyTimeOfDay> {
    let rows = [
        (0.00, 0.0, -30.0, [0x05_0514, 0x0D_0D1F, 0x05_050D], 30.0, 180.0),
        (0.25, 90.0, 0.0, [0xFF_B366, 0x66_594D, 0xCC_8C66], 60.0, 260.0),
        (0.50, 180.0, 70.0, [0xFF_FAF2, 0x80_808C, 0xB3_BFD9], 120.0, 500.0),
        (0.75, 270.0, 0.0, [0xF2_6640, 0x59_4040, 0xD9_7359], 60.0, 260.0),
    ];
    let keyframes = rows.map(|(begin, dir_heading, dir_pitch, colors, fog_min, fog_max)| {
        let [dir_color, amb_color, fog_color] = colors.map(Color::rgb);
        SkyTimeOfDay {
            begin,
            dir_bright: 1.0,
            dir_heading,
            dir_pitch,
            dir_color,
            amb_bright: 1.0,
            amb_color,
            fog_min,
            fog_max,
            fog_color,
            fog_on: true,
            replacements: Vec::new(),
        }
    });
    keyframes.into()
}
