//! Whole messages, as plain data.

mod appearance;
mod game;
mod movement;
mod physics;
mod server;
mod weenie;

pub use appearance::*;
pub use game::*;
pub use movement::*;
pub use physics::*;
pub use server::*;
pub use weenie::*;

use crate::codec::{Reader, Result, Wire};
use crate::{MessageKind, Opcode, Sender};

/// Declares an enum of bodies, each led on the wire by its opcode, with `Other` for the rest.
macro_rules! bodies {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$doc:meta])* $opcode:literal => $variant:ident $(($body:ty))?,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant $(($body))?,)*
            Other($crate::Other),
        }

        impl $name {
            pub fn opcode(&self) -> Opcode {
                match self {
                    $(Self::$variant { .. } => Opcode($opcode),)*
                    Self::Other(other) => other.opcode,
                }
            }
        }

        impl $crate::codec::Wire for $name {
            fn read(input: &mut $crate::codec::Reader<'_>) -> $crate::codec::Result<Self> {
                Ok(match input.read()? {
                    $(Opcode($opcode) => Self::$variant $((input.read::<$body>()?))?,)*
                    opcode => Self::Other($crate::Other { opcode, body: input.rest().to_vec() }),
                })
            }

            fn write(&self, out: &mut Vec<u8>) {
                self.opcode().write(out);
                match self {
                    $($(Self::$variant(body) => <$body>::write(body, out),)?)*
                    Self::Other(other) => out.extend_from_slice(&other.body),
                    #[allow(unreachable_patterns, reason = "only for variants without a body")]
                    _ => {}
                }
            }
        }
    };
}
use bodies;

bodies! {
    pub enum Message {
        0x0024 => InventoryRemove(InventoryRemove),
        0x02DA => GuidProperty(GuidProperty),
        0xEA60 => AdminEnvirons(AdminEnvirons),
        0xF619 => PositionAndMovement(PositionAndMovement),
        0xF625 => ObjDescEvent(ObjDescEvent),
        /// The server sends the client back to the character list.
        0xF653 => LogOff,
        0xF745 => CreateObject(Box<ObjectDescription>),
        0xF746 => PlayerCreate(PlayerCreate),
        0xF747 => DeleteObject(DeleteObject),
        0xF748 => UpdatePosition(UpdatePosition),
        0xF749 => ParentEvent(ParentEvent),
        0xF74A => PickupEvent(PickupEvent),
        0xF74B => SetState(SetState),
        0xF74C => MovementEvent(MovementEvent),
        0xF74E => VectorUpdate(VectorUpdate),
        0xF750 => Sound(Sound),
        0xF751 => PlayerTeleport(PlayerTeleport),
        0xF754 => PlayScriptId(PlayScriptId),
        0xF755 => PlayScriptType(PlayScriptType),
        0xF7B0 => GameEvent(GameEvent),
        /// The only variant, besides `Other`, that the client sends.
        0xF7B1 => GameAction(GameAction),
        0xF7DB => UpdateObject(Box<ObjectDescription>),
        0xF7E0 => ServerText(ServerText),
        0xF7E1 => WorldName(WorldName),
    }
}

/// A message, event or action whose body is kept as it came.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Other {
    pub opcode: Opcode,
    pub body: Vec<u8>,
}

impl Message {
    /// Bytes beyond a known layout are ignored, as the client ignores them.
    pub fn decode(sender: Sender, bytes: &[u8]) -> Result<Self> {
        let mut input = Reader::new(bytes);
        let opcode = input.read()?;
        // Some opcodes travel both ways, with different bodies.
        if (opcode == Opcode::GAME_ACTION) != (sender == Sender::Client) {
            return Ok(Self::Other(Other { opcode, body: input.rest().to_vec() }));
        }
        Reader::new(bytes).read()
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }

    pub fn kind(&self) -> MessageKind {
        match self {
            Self::GameEvent(event) => MessageKind::Event(event.event_type()),
            Self::GameAction(action) => MessageKind::Action(action.action_type()),
            other => MessageKind::Plain(other.opcode()),
        }
    }
}
