//! The physical half of an object's description.

use serde::Serialize;

use super::Movement;
use crate::codec::{Reader, Result, Wire, align, flagged_struct, wire_struct};
use crate::{DataId, Guid, Position, Stamp, Vec3};

/// The client's PhysicsDesc.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Physics {
    pub state: PhysicsState,
    #[serde(flatten)]
    pub fields: PhysicsFields,
    pub stamps: ObjectStamps,
}

flagged_struct! {
    pub struct PhysicsFields {
        0x10000 => pub movement: Option<InitialMovement>,
        /// Never sent together with `movement`.
        0x20000 => pub placement: Option<u32>,
        /// Absent for an item in a pack. A held item has both this and a parent.
        0x8000 => pub position: Option<Position>,
        0x2 => pub motion_table: Option<DataId>,
        0x800 => pub sound_table: Option<DataId>,
        0x1000 => pub script_table: Option<DataId>,
        0x1 => pub setup: Option<DataId>,
        0x20 => pub parent: Option<Attachment>,
        0x40 => pub children: Option<Vec<Attachment>>,
        0x80 => pub scale: Option<f32>,
        0x100 => pub friction: Option<f32>,
        0x200 => pub elasticity: Option<f32>,
        0x40000 => pub translucency: Option<f32>,
        0x4 => pub velocity: Option<Vec3>,
        0x8 => pub acceleration: Option<Vec3>,
        0x10 => pub angular_velocity: Option<Vec3>,
        /// A script type: a key into the script table, not a script's id.
        0x2000 => pub default_script: Option<u32>,
        0x4000 => pub default_script_intensity: Option<f32>,
    }
}

wire_struct! {
    /// One end of a parent and child link.
    #[derive(Copy, Default)]
    pub struct Attachment {
        pub guid: Guid,
        /// 1 right hand, 2 left hand, 3 shield, 4 belt, 5 quiver, ...
        pub location: u32,
    }

    #[derive(Copy, Default)]
    pub struct ObjectStamps {
        pub position: Stamp,
        pub movement: Stamp,
        pub state: Stamp,
        pub vector: Stamp,
        pub teleport: Stamp,
        pub server_control: Stamp,
        pub force_position: Stamp,
        pub appearance: Stamp,
        pub instance: Stamp,
    }
}

/// An object's state bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PhysicsState(pub u32);
crate::ids::hex_text!(PhysicsState, 8, PhysicsState);

impl PhysicsState {
    pub const NO_DRAW: Self = Self(0x20);
    pub const MISSILE: Self = Self(0x40);
    pub const GRAVITY: Self = Self(0x400);
    pub const LIGHTING_ON: Self = Self(0x800);
    pub const HIDDEN: Self = Self(0x4000);

    pub const fn contains(self, bits: Self) -> bool {
        self.0 & bits.0 == bits.0
    }
}

/// What an object is doing as it is created.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct InitialMovement {
    pub movement: Option<Movement>,
    pub autonomous: bool,
}

impl Wire for InitialMovement {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let length: u32 = input.read()?;
        if length == 0 {
            return Ok(Self::default());
        }
        let movement = Reader::new(input.take(length as usize)?).read()?;
        Ok(Self { movement: Some(movement), autonomous: input.read::<u32>()? != 0 })
    }

    fn write(&self, out: &mut Vec<u8>) {
        let Some(movement) = &self.movement else { return 0u32.write(out) };
        let mut bytes = Vec::new();
        movement.write(&mut bytes);
        bytes.write(out);
        u32::from(self.autonomous).write(out);
    }
}

/// Clears the placement flag when the movement flag is set: the two share one slot.
fn without_unused_placement(flags: u32) -> u32 {
    if flags & 0x10000 != 0 { flags & !0x20000 } else { flags }
}

impl Wire for Physics {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let flags = without_unused_placement(input.read()?);
        let state = input.read()?;
        let fields = PhysicsFields::read_flagged(flags.into(), input)?;
        let stamps = input.read()?;
        input.align()?;
        Ok(Self { state, fields, stamps })
    }

    fn write(&self, out: &mut Vec<u8>) {
        let placement = self.fields.placement.filter(|_| self.fields.movement.is_none());
        let fields = PhysicsFields { placement, ..self.fields.clone() };
        (fields.flags() as u32).write(out);
        self.state.write(out);
        fields.write_flagged(out);
        self.stamps.write(out);
        align(out);
    }
}
