//! The bodies of the server's messages, other than game events.

use serde::Serialize;

use super::{Appearance, Movement, Physics, PhysicsState, Weenie};
use crate::codec::{Reader, Result, Wire, flag, wire_struct, write_all};
use crate::{DataId, Guid, Position, Quaternion, Stamp, Vec3};

wire_struct! {
    /// The body of CreateObject and UpdateObject.
    #[derive(Default)]
    pub struct ObjectDescription {
        pub guid: Guid,
        pub appearance: Appearance,
        pub physics: Physics,
        pub weenie: Weenie,
    }

    /// Names the player's object, ahead of its CreateObject.
    #[derive(Copy, Default)]
    pub struct PlayerCreate {
        pub guid: Guid,
    }

    #[derive(Copy, Default)]
    pub struct DeleteObject {
        pub guid: Guid,
        pub instance: Stamp => align,
    }

    #[derive(Copy, Default)]
    pub struct UpdatePosition {
        pub guid: Guid,
        pub pack: PositionPack,
    }

    #[derive(Copy, Default)]
    pub struct ParentEvent {
        pub parent: Guid,
        pub child: Guid,
        pub location: u32,
        pub placement: u32,
        pub parent_instance: Stamp,
        pub child_position_stamp: Stamp,
    }

    /// Takes an object out of the world. It stays known.
    #[derive(Copy, Default)]
    pub struct PickupEvent {
        pub guid: Guid,
        pub instance: Stamp,
        pub position_stamp: Stamp,
    }

    #[derive(Copy, Default)]
    pub struct SetState {
        pub guid: Guid,
        pub state: PhysicsState,
        pub instance: Stamp,
        pub state_stamp: Stamp,
    }

    #[derive(Default)]
    pub struct MovementEvent {
        pub guid: Guid,
        pub instance: Stamp,
        pub update: MovementUpdate,
    }

    #[derive(Default)]
    pub struct MovementUpdate {
        pub movement_stamp: Stamp,
        pub server_control_stamp: Stamp,
        pub autonomous: bool => align,
        pub movement: Movement,
    }

    #[derive(Copy, Default)]
    pub struct VectorUpdate {
        pub guid: Guid,
        pub velocity: Vec3,
        pub angular_velocity: Vec3,
        pub instance: Stamp,
        pub vector_stamp: Stamp,
    }

    #[derive(Default)]
    pub struct PositionAndMovement {
        pub guid: Guid,
        pub pack: PositionPack,
        pub update: MovementUpdate,
    }

    #[derive(Default)]
    pub struct ObjDescEvent {
        pub guid: Guid,
        pub appearance: Appearance,
        pub instance: Stamp,
        pub appearance_stamp: Stamp,
    }

    #[derive(Copy, Default)]
    pub struct Sound {
        pub guid: Guid,
        /// A key into the object's sound table.
        pub sound_type: u32,
        pub volume: f32,
    }

    #[derive(Copy, Default)]
    pub struct PlayerTeleport {
        pub teleport_stamp: Stamp => align,
    }

    #[derive(Copy, Default)]
    pub struct PlayScriptId {
        pub guid: Guid,
        pub script: DataId,
    }

    #[derive(Copy, Default)]
    pub struct PlayScriptType {
        pub guid: Guid,
        /// A key into the object's script table.
        pub script_type: u32,
        pub intensity: f32,
    }

    #[derive(Copy, Default)]
    pub struct AdminEnvirons {
        /// 0 clears; 1 red, 2 blue, 3 white, 4 green, 5 and 6 black fog; 0x65 to 0x7B are sounds.
        pub change: u32,
    }

    /// An owned item is gone.
    #[derive(Copy, Default)]
    pub struct InventoryRemove {
        pub guid: Guid,
    }

    #[derive(Copy, Default)]
    pub struct GuidProperty {
        pub stamp: u8,
        pub guid: Guid,
        /// Such as [`GuidProperty::CONTAINER`].
        pub key: u32,
        pub value: Guid,
    }

    #[derive(Default)]
    pub struct ServerText {
        pub text: String,
        pub kind: u32,
    }

    #[derive(Default)]
    pub struct WorldName {
        pub players: u32,
        pub limit: i32,
        pub name: String,
    }
}

impl GuidProperty {
    pub const CONTAINER: u32 = 2;
    pub const WIELDER: u32 = 3;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct PositionPack {
    pub position: Position,
    pub on_ground: bool,
    pub velocity: Option<Vec3>,
    pub placement: Option<u32>,
    pub instance: Stamp,
    pub position_stamp: Stamp,
    pub teleport_stamp: Stamp,
    pub force_position_stamp: Stamp,
    /// Which of the rotation's w, x, y and z the sender left out as zero.
    #[serde(skip)]
    pub left_out: [bool; 4],
}

const HAS_VELOCITY: u32 = 0x1;
const HAS_PLACEMENT: u32 = 0x2;
const ON_GROUND: u32 = 0x4;
const LEFT_OUT: [u32; 4] = [0x8, 0x10, 0x20, 0x40];

impl Wire for PositionPack {
    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let flags: u32 = input.read()?;
        let (cell, origin) = (input.read()?, input.read()?);
        let left_out = LEFT_OUT.map(|bit| flags & bit != 0);
        let [w, x, y, z] = left_out.map(|zero| if zero { Ok(0.0) } else { input.read() });
        let rotation = Quaternion { w: w?, x: x?, y: y?, z: z? };
        Ok(Self {
            position: Position { cell, origin, rotation },
            on_ground: flags & ON_GROUND != 0,
            velocity: input.read_if(flags & HAS_VELOCITY != 0)?,
            placement: input.read_if(flags & HAS_PLACEMENT != 0)?,
            instance: input.read()?,
            position_stamp: input.read()?,
            teleport_stamp: input.read()?,
            force_position_stamp: input.read()?,
            left_out,
        })
    }

    fn write(&self, out: &mut Vec<u8>) {
        let Position { cell, origin, rotation: Quaternion { w, x, y, z } } = self.position;
        let mut flags = flag(self.velocity.is_some(), HAS_VELOCITY)
            | flag(self.placement.is_some(), HAS_PLACEMENT)
            | flag(self.on_ground, ON_GROUND);
        let mut rotation = Vec::new();
        for ((part, bit), left_out) in [w, x, y, z].into_iter().zip(LEFT_OUT).zip(self.left_out) {
            if left_out && part == 0.0 {
                flags |= bit;
            } else {
                rotation.push(part);
            }
        }
        write_all(&[flags, cell.0], out);
        write_all(origin.iter().chain(&rotation), out);
        write_all(&self.velocity, out);
        write_all(&self.placement, out);
        write_all(&[self.instance, self.position_stamp], out);
        write_all(&[self.teleport_stamp, self.force_position_stamp], out);
    }
}
