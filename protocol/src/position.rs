//! Where things are.

use crate::CellId;
use crate::codec::wire_struct;

/// x east, y north, z up, in metres.
pub type Vec3 = [f32; 3];

wire_struct! {
    /// A place in the world. `origin` is relative to the landblock of `cell`.
    #[derive(Copy, Default)]
    pub struct Position {
        pub cell: CellId,
        pub origin: Vec3,
        pub rotation: Quaternion,
    }

    #[derive(Copy)]
    pub struct Quaternion {
        pub w: f32,
        pub x: f32,
        pub y: f32,
        pub z: f32,
    }
}

impl Default for Quaternion {
    /// Facing north.
    fn default() -> Self {
        Self { w: 1.0, x: 0.0, y: 0.0, z: 0.0 }
    }
}
