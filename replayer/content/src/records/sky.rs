//! The sky of a Region. Times are fractions of a day and angles are degrees.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::codec::{Codec, Layout, Step, fields, layout};
use crate::{Color, RecordId};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SkyDesc {
    /// Seconds between refreshes of the fog. It does not scale the clock.
    pub tick_size: f64,
    /// Seconds between refreshes of the light.
    pub light_tick_size: f64,
    pub day_groups: Vec<DayGroup>,
}
layout!(SkyDesc: tick_size, light_tick_size, day_groups);

/// The sky and weather of one whole day.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DayGroup {
    /// Ignored by the client.
    pub chance: f32,
    pub name: String,
    pub objects: Vec<SkyObject>,
    pub keyframes: Vec<SkyTimeOfDay>,
}
layout!(DayGroup: chance, name, objects, keyframes);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkyObject {
    pub begin_time: f32,
    pub end_time: f32,
    pub begin_angle: f32,
    pub end_angle: f32,
    /// UV units per second.
    pub tex_velocity: Vec2,
    /// A GfxObj or a Setup.
    pub model: RecordId,
    pub pes: RecordId,
    pub properties: u32,
}

impl Layout for SkyObject {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        fields!(codec, self: begin_time, end_time, begin_angle, end_angle, tex_velocity, model);
        if !codec.is_before_2012 {
            fields!(codec, self: pes);
        }
        fields!(codec, self: properties);
        Ok(())
    }
}

/// The bits of `properties`.
impl SkyObject {
    pub const AFTER_LANDSCAPE: u32 = 1;
    pub const HIDDEN_BY_FOG_OVERRIDE: u32 = 2;
    pub const WEATHER: u32 = 4;
    pub const FOLLOWS_HEIGHT: u32 = 8;
}

/// A keyframe of light and fog.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SkyTimeOfDay {
    pub begin: f32,
    pub dir_bright: f32,
    pub dir_heading: f32,
    pub dir_pitch: f32,
    pub dir_color: Color,
    pub amb_bright: f32,
    pub amb_color: Color,
    pub fog_min: f32,
    pub fog_max: f32,
    pub fog_color: Color,
    pub fog_on: bool,
    pub replacements: Vec<SkyObjectReplace>,
}
layout!(SkyTimeOfDay:
    begin, dir_bright, dir_heading, dir_pitch, dir_color, amb_bright, amb_color,
    fog_min, fog_max, fog_color, fog_on, replacements
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkyObjectReplace {
    /// Index into the group's objects.
    pub object_index: u32,
    /// None keeps the model.
    pub model: RecordId,
    /// A heading; 0 keeps it.
    pub rotate: f32,
    /// Percent, like the next two.
    pub transparent: f32,
    pub luminosity: f32,
    pub max_bright: f32,
}
layout!(SkyObjectReplace: object_index, model, rotate, transparent, luminosity, max_bright);
