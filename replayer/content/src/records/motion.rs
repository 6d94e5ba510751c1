//! Animations, and the tables that choose them.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::codec::{Codec, Count, Layout, Step, fields, layout};
use crate::{Frame, Pose, RecordId};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Animation {
    pub id: RecordId,
    pub part_count: u32,
    /// Empty, or one frame for each pose.
    pub root_motion: Vec<Frame>,
    pub poses: Vec<Pose>,
}

impl Layout for Animation {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.own_id(&mut self.id)?;
        let [root_motion] = codec.flags([(1, !self.root_motion.is_empty())])?;
        fields!(codec, self: part_count);
        let poses = codec.count(Count::U32, self.poses.len())?;
        if root_motion {
            codec.items("root_motion", poses, &mut self.root_motion)?;
        }
        let parts = self.part_count as usize;
        codec.named("poses", |codec| {
            codec.each(poses, &mut self.poses, |pose, codec| pose.walk(parts, codec))
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct MotionTable {
    pub id: RecordId,
    pub default_style: u32,
    /// The motion that each style rests in.
    pub style_defaults: BTreeMap<u32, u32>,
    /// By [`MotionTable::motion_key`], like `modifiers`.
    pub cycles: BTreeMap<u32, MotionData>,
    pub modifiers: BTreeMap<u32, MotionData>,
    /// By the key of the motion being left, then by the whole number of the next.
    pub links: BTreeMap<u32, BTreeMap<u32, MotionData>>,
}
layout!(record MotionTable: default_style, style_defaults, cycles, modifiers, links);

impl MotionTable {
    pub const NON_COMBAT: u32 = 0x8000_003D;
    pub const READY: u32 = 0x4100_0003;
    pub const WALK: u32 = 0x4500_0005;
    pub const RUN: u32 = 0x4400_0007;

    pub const fn motion_key(style: u32, motion: u32) -> u32 {
        style << 16 | motion & 0xFF_FFFF
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct MotionData {
    pub bits: u8,
    pub animations: Vec<AnimationSpan>,
    pub velocity: Option<Vec3>,
    pub omega: Option<Vec3>,
}

impl Layout for MotionData {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        let animations = codec.count(Count::U8, self.animations.len())?;
        fields!(codec, self: bits);
        let flags = u8::from(self.velocity.is_some()) | u8::from(self.omega.is_some()) << 1;
        let flags = codec.derived("flags", flags)?;
        codec.align()?;
        codec.items("animations", animations, &mut self.animations)?;
        codec.optional("velocity", flags & 1 != 0, &mut self.velocity, Layout::layout)?;
        codec.optional("omega", flags & 2 != 0, &mut self.omega, Layout::layout)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnimationSpan {
    pub animation: RecordId,
    pub low_frame: i32,
    /// -1 for the last.
    pub high_frame: i32,
    /// Negative plays backward.
    pub fps: f32,
}
layout!(AnimationSpan: animation, low_frame, high_frame, fps);
