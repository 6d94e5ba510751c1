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
use crate::kinds::plain;
pub use crate::kinds::{ActionBody, EventBody, Message};
use crate::{MessageKind, Opcode, Sender};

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
        if (opcode == plain::GameAction.opcode()) != (sender == Sender::Client) {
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
