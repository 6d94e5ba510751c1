//! Small values that many records share. Axes: x east, y north, z up, in metres.

use std::fmt;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::codec::layout;

/// A position and an orientation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub origin: Vec3,
    pub rotation: Quat,
}
layout!(Frame: origin, rotation);

impl Frame {
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    pub const fn at(origin: Vec3) -> Self {
        Self { origin, rotation: Quat::IDENTITY }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}
layout!(Sphere: centre, radius);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    pub normal: Vec3,
    pub d: f32,
}
layout!(Plane: normal, d);

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Color {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
}
layout!(Color: b, g, r, a);

impl Color {
    /// From `0xAARRGGBB`.
    pub(crate) const fn argb(value: u32) -> Self {
        let [a, r, g, b] = value.to_be_bytes();
        Self { r, g, b, a }
    }

    /// An opaque colour from `0xRRGGBB`.
    pub const fn rgb(value: u32) -> Self {
        Self::argb(value | 0xFF00_0000)
    }

    pub(crate) const fn to_argb(self) -> u32 {
        u32::from_be_bytes([self.a, self.r, self.g, self.b])
    }
}

impl fmt::Debug for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:08X}", self.to_argb())
    }
}
