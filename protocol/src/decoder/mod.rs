//! Datagrams of any number of connections in, whole messages out.

mod connections;
mod gaps;
mod totals;

use std::net::SocketAddr;

use connections::{Connections, Stream};
pub use gaps::Gap;
use gaps::{GapList, Sequences};
pub use totals::{SenderTotals, Totals};

use crate::reassembly::Arrival;
use crate::{Flags, Packet, PacketError, RawMessage, Sender};

/// Who sent a datagram, and between which addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Route {
    pub sender: Sender,
    pub client: SocketAddr,
    pub server: SocketAddr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Checksum {
    Good,
    Bad,
    /// Keyed, on a connection whose handshake was not seen.
    Unverifiable,
    /// The datagram is not a well-formed packet.
    #[default]
    Absent,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    #[error(transparent)]
    Malformed(PacketError),
    #[error("packet {sequence} has a bad checksum")]
    BadChecksum { sequence: u32 },
    #[error("the game clock cannot be {0}")]
    ImpossibleTime(f64),
    #[error("message {number} ends after {length} bytes, before its opcode or type")]
    NoOpcode { number: u32, length: usize },
}

/// What one datagram held.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Decoded<'a> {
    pub checksum: Checksum,
    pub flags: Flags,
    /// The game clock in seconds, always finite. A duplicate packet gives none.
    pub time_sync: Option<f64>,
    /// The game clock in a ConnectRequest, always finite.
    pub connect_time: Option<f64>,
    /// Flagged as a resend. It may still be the only copy.
    pub resend: bool,
    /// The same sequence and content came before.
    pub duplicate: bool,
    pub duplicate_fragments: u32,
    /// The messages that this datagram completed, in order and each once. A bad checksum does not
    /// withhold them.
    pub messages: Vec<RawMessage<'a>>,
    pub problems: Vec<Problem>,
}

/// Memory is bounded whatever the input. The decoder follows 16 connections, and in each direction
/// of each it waits for 256 messages or 2 MiB of fragments, and knows the last 4,096 packets and
/// fragments again.
#[derive(Clone, Default)]
pub struct Decoder {
    connections: Connections,
    totals: Totals,
    /// The client's, then the server's.
    gaps: [GapList; 2],
    counts_losses_from: u64,
}

impl Decoder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks for lost packets only among those given to [`Decoder::decode_at`] from `time` on.
    #[doc(hidden)]
    pub fn counting_losses_from(time: u64) -> Self {
        Self { counts_losses_from: time, ..Self::default() }
    }

    pub fn decode<'a>(&mut self, route: Route, datagram: &'a [u8]) -> Decoded<'a> {
        self.decode_at(0, route, datagram)
    }

    /// Decodes a datagram that came at `time`, in microseconds, so that gaps can be dated.
    #[doc(hidden)]
    pub fn decode_at<'a>(&mut self, time: u64, route: Route, datagram: &'a [u8]) -> Decoded<'a> {
        let mut decoded = Decoded::default();
        match Packet::parse(datagram) {
            Ok(packet) => self.take_packet(time, route, &packet, &mut decoded),
            Err(error) => decoded.problems.push(Problem::Malformed(error)),
        }
        self.totals.of_mut(route.sender).count(datagram.len(), &decoded);
        decoded
    }

    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// The packets lost so far, earliest first.
    #[doc(hidden)]
    pub fn gaps(&self, sender: Sender) -> impl Iterator<Item = Gap> {
        self.gaps[usize::from(sender == Sender::Server)].iter()
    }

    fn take_packet<'a>(
        &mut self,
        time: u64,
        route: Route,
        packet: &Packet<'a>,
        decoded: &mut Decoded<'a>,
    ) {
        let (sequence, flags) = (packet.header().sequence, packet.header().flags);
        let counts_losses = time >= self.counts_losses_from;
        if flags.has(Flags::LOGIN_REQUEST | Flags::WORLD_LOGIN_REQUEST) {
            self.connections.note_login(&route);
        }
        if let Some(request) = packet.connect_request().filter(|_| route.sender == Sender::Server) {
            let sequences = counts_losses.then(|| Sequences::after_handshake(time));
            self.connections.connect(&route, &request, sequences.unwrap_or_default());
            decoded.connect_time = decoded.finite(request.server_time);
        }
        let stream = self.connections.stream(&route);
        decoded.flags = flags;
        decoded.resend = flags.has(Flags::RETRANSMISSION);
        decoded.checksum = verify(stream, packet);
        if decoded.checksum == Checksum::Bad {
            decoded.problems.push(Problem::BadChecksum { sequence });
        }
        if counts_losses {
            let change = stream.sequences.add(packet.header(), decoded.checksum, time);
            let lost = &mut self.totals.of_mut(route.sender).lost_packets;
            self.gaps[usize::from(route.sender == Sender::Server)].apply(change, time, lost);
        }
        // Bare acks and requests repeat their sender's latest sequence, and handshakes use 0.
        let owns_sequence = sequence != 0 && flags.has(Flags::KEYED | Flags::FRAGMENTS);
        decoded.duplicate =
            owns_sequence && !stream.packets.insert_numbered(sequence, packet.body());
        if let Some(time) = packet.time_sync().filter(|_| !decoded.duplicate) {
            decoded.time_sync = decoded.finite(time);
        }

        let incomplete = &mut self.totals.of_mut(route.sender).incomplete_messages;
        *incomplete -= stream.reassembly.incomplete();
        for fragment in packet.fragments() {
            match stream.reassembly.add(fragment) {
                Arrival::Whole(message) => decoded.complete(message),
                Arrival::Duplicate => decoded.duplicate_fragments += 1,
                Arrival::Waiting => {}
            }
        }
        *incomplete += stream.reassembly.incomplete();
    }
}

impl<'a> Decoded<'a> {
    fn finite(&mut self, time: f64) -> Option<f64> {
        if !time.is_finite() {
            self.problems.push(Problem::ImpossibleTime(time));
        }
        time.is_finite().then_some(time)
    }

    fn complete(&mut self, message: RawMessage<'a>) {
        if message.kind().is_none() {
            let (number, length) = (message.id.number, message.bytes.len());
            self.problems.push(Problem::NoOpcode { number, length });
        }
        self.messages.push(message);
    }
}

fn verify(stream: &mut Stream, packet: &Packet<'_>) -> Checksum {
    let header = packet.header();
    let good = if header.flags.has(Flags::KEYED) {
        stream.keys.as_mut().and_then(|keys| keys.accepts(packet.key(), header.sequence))
    } else {
        Some(packet.key() == 0)
    };
    match good {
        Some(true) => Checksum::Good,
        Some(false) => Checksum::Bad,
        None => Checksum::Unverifiable,
    }
}
