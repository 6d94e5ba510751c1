//! Positions that keep their precision anywhere in the world, and arithmetic on frames.

use acreplay_content::Frame;
use acreplay_protocol::{CellId, LandblockId, Position};
use glam::{Quat, Vec3};

use crate::scene::block_offset;

/// Retail's threshold for "no time" and "no length".
pub(crate) const EPSILON: f32 = 0.0002;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub(crate) cell: CellId,
    /// Relative to the landblock of `cell`.
    pub(crate) frame: Frame,
}

impl Place {
    pub(crate) fn frame_from(&self, origin: LandblockId) -> Frame {
        let offset = block_offset(origin, self.cell.landblock());
        Frame { origin: self.frame.origin + offset, ..self.frame }
    }

    pub(crate) fn toward(&self, other: &Self) -> Vec3 {
        other.frame_from(self.cell.landblock()).origin - self.frame.origin
    }

    pub(crate) fn distance(&self, other: &Self) -> f32 {
        self.toward(other).length()
    }

    /// To the bit.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let bits = |Self { cell, frame }: &Self| {
            (
                *cell,
                frame.origin.to_array().map(f32::to_bits),
                frame.rotation.to_array().map(f32::to_bits),
            )
        };
        bits(self) == bits(other)
    }

    pub(crate) fn then(&self, local: Frame, scale: f32) -> Self {
        Self { cell: self.cell, frame: combine(self.frame, local, scale) }
    }
}

impl From<Position> for Place {
    fn from(position: Position) -> Self {
        let turn = position.rotation;
        let rotation = glam::Vec4::new(turn.x, turn.y, turn.z, turn.w).try_normalize();
        let rotation = rotation.map_or(Quat::IDENTITY, Quat::from_vec4);
        Self { cell: position.cell, frame: Frame { origin: vector(position.origin), rotation } }
    }
}

/// A vector from the wire. One that is not finite counts as zero.
pub(crate) fn vector(wire: [f32; 3]) -> Vec3 {
    Some(Vec3::from(wire)).filter(|vector| vector.is_finite()).unwrap_or_default()
}

/// `local`, given in the space of `outer` scaled by `scale`.
pub(crate) fn combine(outer: Frame, local: Frame, scale: f32) -> Frame {
    Frame {
        origin: outer.origin + outer.rotation * (local.origin * scale),
        rotation: outer.rotation * local.rotation,
    }
}

/// A compass heading: degrees clockwise from north.
pub(crate) fn heading(degrees: f32) -> Quat {
    Quat::from_rotation_z(-degrees.to_radians())
}

pub(crate) fn facing(direction: Vec3) -> Quat {
    Quat::from_rotation_z(-libm::atan2f(direction.x, direction.y))
}

/// The rotation after turning at `omega` radians a second, exact even hours later.
pub(crate) fn spun(omega: Vec3, seconds: f64) -> Quat {
    let Some(axis) = omega.try_normalize() else { return Quat::IDENTITY };
    let angle = f64::from(omega.length()) * seconds % std::f64::consts::TAU;
    Quat::from_axis_angle(axis, angle as f32)
}

pub(crate) fn lerp(from: f32, to: f32, weight: f32) -> f32 {
    from + (to - from) * weight
}
