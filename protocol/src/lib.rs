//! Packets, fragments and messages of the Asheron's Call wire protocol. No I/O.

mod codec;
mod ids;
mod message;
mod names;
mod opcode;
mod position;

pub use codec::MessageError;
pub use ids::{CellId, DataId, Guid, LandblockId, ParseIdError, Sender, Stamp};
pub use message::*;
pub use opcode::{MessageKind, Opcode};
pub use position::{Position, Quaternion, Vec3};
