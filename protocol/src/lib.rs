//! Packets, fragments and messages of the Asheron's Call wire protocol. No I/O.
//!
//! A [`Decoder`] turns datagrams into raw messages, which [`Message::decode`] reads.
//! [`Message::encode`] and an [`Outbound`] go the other way.

mod codec;
mod decoder;
mod ids;
mod keys;
#[doc(hidden)]
pub mod kinds;
#[doc(hidden)]
pub mod layout;
mod message;
mod opcode;
mod outbound;
mod packet;
mod position;
mod reassembly;
mod recent;

pub use codec::MessageError;
pub use decoder::{Checksum, Decoded, Decoder, Gap, Problem, Route, SenderTotals, Totals};
pub use ids::{CellId, DataId, Guid, LandblockId, ParseIdError, Sender, Stamp};
pub use message::*;
pub use opcode::{MessageKind, Opcode};
pub use outbound::Outbound;
pub use packet::{
    ConnectRequest, Flags, Fragment, FragmentHeader, Header, MessageId, Packet, PacketBuilder,
    PacketError,
};
pub use position::{Position, Quaternion, Vec3};
pub use reassembly::RawMessage;
pub use recent::Recent;
