//! The coloured fogs that an administrator can lay over the world.

use acreplay_content::Color;

use super::keyframes::color_bytes;
use crate::place::lerp;
use crate::{Fog, Lighting};

/// What each refresh of the fog or the light adds to the weight.
const FADE_STEP: f32 = 0.04;

#[derive(Clone, Copy, Debug)]
pub(super) struct Override {
    ambient_level: f32,
    ambient: Color,
    fog: Color,
    fog_end: f32,
    weight: f32,
}

/// Applies an AdminEnvirons value, and says what it means.
pub(super) fn apply(current: &mut Option<Override>, value: u32) -> &'static str {
    let (effect, ambient_level, ambient, fog, fog_end) = match value {
        0 => {
            *current = None;
            return "clear";
        }
        1 => ("red fog", 0.4, 0x96_0000, 0x96_0000, 50.0),
        2 => ("blue fog", 0.3, 0x32_0096, 0x32_0096, 50.0),
        3 | 9999 => ("white fog", 0.4, 0x64_6464, 0x64_6464, 30.0),
        4 => ("green fog", 0.3, 0x1E_6400, 0x1E_6400, 50.0),
        5 | 6 => ("black fog", 0.8, 0x96_9696, 0, 40.0),
        118..=123 => return "thunder",
        101..=124 => return "a sound",
        _ => return "unknown",
    };
    let (ambient, fog) = (Color::rgb(ambient), Color::rgb(fog));
    *current = Some(Override { ambient_level, ambient, fog, fog_end, weight: 0.0 });
    effect
}

impl Override {
    pub(super) fn fade_in(&mut self) {
        self.weight = (self.weight + FADE_STEP).min(1.0);
    }

    /// The sun is unaffected.
    pub(super) fn over(&self, normal: Lighting) -> Lighting {
        let weight = self.weight;
        let color = color_bytes(self.fog) / 255.0;
        let whole = Fog { color, start: 0.0, end: self.fog_end, overridden: true };
        let from = normal.fog.unwrap_or(whole);
        Lighting {
            ambient_level: lerp(normal.ambient_level, self.ambient_level, weight),
            ambient_color: normal.ambient_color.lerp(color_bytes(self.ambient) / 255.0, weight),
            fog: Some(Fog {
                color: from.color.lerp(color, weight),
                start: lerp(from.start, 0.0, weight),
                end: lerp(from.end, self.fog_end, weight),
                overridden: true,
            }),
            ..normal
        }
    }
}
