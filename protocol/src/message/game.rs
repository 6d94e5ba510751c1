//! Game events, which the server sends, and game actions, which the client sends.

use super::{ActionBody, EventBody, RawMotion};
use crate::codec::wire_struct;
use crate::{Guid, Opcode, Position, Stamp, Vec3};

wire_struct! {
    pub struct GameEvent {
        /// The player's.
        pub guid: Guid,
        pub sequence: u32,
        pub body: EventBody,
    }

    pub struct GameAction {
        pub sequence: u32,
        pub body: ActionBody,
    }
}

impl GameEvent {
    pub fn event_type(&self) -> Opcode {
        self.body.opcode()
    }
}

impl GameAction {
    pub(crate) fn action_type(&self) -> Opcode {
        self.body.opcode()
    }
}

wire_struct! {
    #[derive(Copy, Default)]
    pub struct PutInContainer {
        pub item: Guid,
        pub container: Guid,
        pub slot: u32,
        pub kind: u32,
    }

    #[derive(Copy, Default)]
    pub struct Wield {
        pub item: Guid,
        pub slot_mask: u32,
    }

    #[derive(Default)]
    pub struct ContainerContents {
        pub container: Guid,
        pub items: Vec<ContainedItem>,
    }

    #[derive(Copy, Default)]
    pub struct ContainedItem {
        pub guid: Guid,
        pub kind: u32,
    }

    /// The server's stamps for the player, as the client last heard them.
    #[derive(Copy, Default)]
    pub struct PlayerStamps {
        pub instance: Stamp,
        pub server_control: Stamp,
        pub teleport: Stamp,
        pub force_position: Stamp,
    }

    /// Where the client has moved its own player.
    #[derive(Copy, Default)]
    pub struct PlayerPosition {
        pub position: Position,
        pub stamps: PlayerStamps,
        /// 0x1 on the ground, 0x2 in a standing long jump.
        pub contact: u8 => align,
    }

    #[derive(Default)]
    pub struct MoveToState {
        pub motion: RawMotion,
        pub at: PlayerPosition,
    }

    #[derive(Copy, Default)]
    pub struct Jump {
        pub power: f32,
        pub velocity: Vec3,
        pub position: Position,
        pub stamps: PlayerStamps,
    }
}
