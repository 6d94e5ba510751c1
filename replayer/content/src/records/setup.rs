//! Models made of several meshes.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Serialize;

use crate::codec::{Codec, Layout, Step, fields, layout};
use crate::{Color, Frame, Hook, RecordId, Sphere};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Setup {
    pub id: RecordId,
    pub free_heading: bool,
    pub has_physics_bsp: bool,
    /// GfxObjs.
    pub parts: Vec<RecordId>,
    /// Empty, or each part's parent or -1. Posing does not use it.
    pub parents: Vec<i32>,
    /// Empty, or each part's scale.
    pub scales: Vec<Vec3>,
    pub holding_locations: BTreeMap<u32, Location>,
    pub connection_points: BTreeMap<u32, Location>,
    pub placements: BTreeMap<u32, Pose>,
    pub cylinders: Vec<Cylinder>,
    pub spheres: Vec<Sphere>,
    pub height: f32,
    pub radius: f32,
    pub step_up: f32,
    pub step_down: f32,
    pub sorting_sphere: Sphere,
    pub selection_sphere: Sphere,
    pub lights: BTreeMap<i32, Light>,
    pub default_animation: RecordId,
    pub default_script: RecordId,
    pub default_motion_table: RecordId,
    pub default_sound_table: RecordId,
    pub default_script_table: RecordId,
}

/// Keys of `placements`.
impl Setup {
    pub const DEFAULT_PLACEMENT: u32 = 0;
    pub const RESTING_PLACEMENT: u32 = 0x65;
}

impl Layout for Setup {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.own_id(&mut self.id)?;
        let (parents, scales);
        [parents, scales, self.free_heading, self.has_physics_bsp] = codec.flags([
            (1, !self.parents.is_empty()),
            (2, !self.scales.is_empty()),
            (4, self.free_heading),
            (8, self.has_physics_bsp),
        ])?;
        fields!(codec, self: parts);
        let parts = self.parts.len();
        if parents {
            codec.items("parents", parts, &mut self.parents)?;
        }
        if scales {
            codec.items("scales", parts, &mut self.scales)?;
        }
        fields!(codec, self: holding_locations, connection_points);
        codec.named("placements", |codec| {
            codec.map(&mut self.placements, |pose, codec| pose.walk(parts, codec))
        })?;
        fields!(codec, self:
            cylinders, spheres, height, radius, step_up, step_down, sorting_sphere,
            selection_sphere, lights, default_animation, default_script, default_motion_table,
            default_sound_table, default_script_table
        );
        Ok(())
    }
}

/// A place on a part where another object attaches.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Location {
    pub part: i32,
    pub frame: Frame,
}
layout!(Location: part, frame);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Pose {
    /// One for each part, relative to the object and not to a parent part.
    pub frames: Vec<Frame>,
    pub hooks: Vec<Hook>,
}

impl Pose {
    pub(super) fn walk(&mut self, parts: usize, codec: &mut Codec) -> Step {
        codec.items("frames", parts, &mut self.frames)?;
        fields!(codec, self: hooks);
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Cylinder {
    pub base: Vec3,
    pub radius: f32,
    pub height: f32,
}
layout!(Cylinder: base, radius, height);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Light {
    pub frame: Frame,
    pub color: Color,
    pub intensity: f32,
    pub falloff: f32,
    /// Uninitialised in retail.
    pub cone: f32,
}
layout!(Light: frame, color, intensity, falloff, cone);
