//! Scenery that the terrain scatters by rule.

use serde::Serialize;

use crate::codec::layout;
use crate::{Frame, RecordId};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scene {
    pub id: RecordId,
    pub items: Vec<SceneItem>,
}
layout!(record Scene: items);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SceneItem {
    /// A GfxObj or a Setup; may be none for a server object.
    pub model: RecordId,
    pub base: Frame,
    pub frequency: f32,
    pub displace_x: f32,
    pub displace_y: f32,
    pub min_scale: f32,
    pub max_scale: f32,
    /// Degrees.
    pub max_rotation: f32,
    /// With `max_slope`, bounds the z of the ground's normal.
    pub min_slope: f32,
    pub max_slope: f32,
    pub align_to_slope: u32,
    pub orient: u32,
    /// The client places only items where this is 0.
    pub server_object: u32,
}
layout!(SceneItem:
    model, base, frequency, displace_x, displace_y, min_scale, max_scale, max_rotation,
    min_slope, max_slope, align_to_slope, orient, server_object
);
