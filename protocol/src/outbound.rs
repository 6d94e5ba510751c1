//! The sending half of one direction of a connection.

use crate::codec::{Wire, write_all};
use crate::keys::Keys;
use crate::{ConnectRequest, Flags, Fragment, FragmentHeader, Header, MessageId, MessageKind};
use crate::{Opcode, Packet, PacketBuilder, PacketError, Sender};

const SERVER_ID: u16 = 0x000B;
const CLIENT_VERSION: &str = "1802";
const PASSWORD_LOGIN: u32 = 2;

/// Turns messages into numbered, keyed and signed datagrams, as ACE and the retail client do.
///
/// With the server on ports P and P+1, a connection opens with the client's `login_request` to P,
/// the server's `connect_request` from P, and the client's `connect_response` to P+1. After that
/// the client sends to P and the server from P+1, starting with a `time_sync`.
#[derive(Clone)]
pub struct Outbound {
    sender: Sender,
    handshake: ConnectRequest,
    keys: Keys,
    sequence: u32,
    next_message: u32,
}

type Datagram = Vec<u8>;

impl Outbound {
    /// Both directions of a connection are made from the same `handshake`.
    pub fn new(sender: Sender, handshake: ConnectRequest) -> Self {
        let (seed, next_message) = match sender {
            Sender::Client => (handshake.client_seed, 1),
            Sender::Server => (handshake.server_seed, 0),
        };
        Self { sender, handshake, keys: Keys::new(seed), sequence: 1, next_message }
    }

    /// The latest sequence sent, for the other side to acknowledge.
    pub fn sequence(&self) -> u32 {
        self.sequence
    }

    /// The password is cut to 127 bytes, the most that its length prefix holds.
    pub fn login_request(account: &str, password: &str) -> Result<Datagram, PacketError> {
        let password = &password.as_bytes()[..password.len().min(127)];
        let mut login = Vec::new();
        write_all(&[PASSWORD_LOGIN, 0, 0], &mut login);
        write_all(&[account.to_owned(), String::new()], &mut login);
        [&[password.len() as u8], password].concat().write(&mut login);
        let mut body = Vec::new();
        CLIENT_VERSION.to_owned().write(&mut body);
        login.write(&mut body);
        PacketBuilder::new(Header::default()).optional(Flags::LOGIN_REQUEST, &body).sign(0)
    }

    pub fn connect_request(&self) -> Datagram {
        let mut body = Vec::new();
        self.handshake.write(&mut body);
        0u32.write(&mut body);
        signed(self.packet(0, Flags::default()).optional(Flags::CONNECT_REQUEST, &body), 0)
    }

    pub fn connect_response(&self) -> Datagram {
        let cookie = self.handshake.cookie.to_le_bytes();
        signed(self.packet(0, Flags::default()).optional(Flags::CONNECT_RESPONSE, &cookie), 0)
    }

    /// Acknowledges the other side's packets up to `received`. Uses no sequence and no key.
    pub fn ack(&self, received: u32) -> Datagram {
        let packet = self.packet(self.sequence, Flags::default());
        signed(packet.optional(Flags::ACK, &received.to_le_bytes()), 0)
    }

    pub fn time_sync(&mut self, seconds: f64) -> Datagram {
        let (packet, key) = self.next_packet();
        signed(packet.optional(Flags::TIME_SYNC, &seconds.to_le_bytes()), key)
    }

    /// One datagram for each fragment of an encoded message, because some clients read only a
    /// packet's first. A message past 65,535 fragments (29 MB) cannot be sent and gives none.
    pub fn message(&mut self, message: &[u8]) -> Vec<Datagram> {
        let parts = message.chunks(Fragment::MAX_DATA);
        let Ok(count) = u16::try_from(parts.len()) else { return Vec::new() };
        let upper = if self.sender == Sender::Server { 0x8000_0000 } else { 0x0300_0000 };
        let id = MessageId { number: self.next_message, upper };
        self.next_message = self.next_message.wrapping_add(1);
        let header = FragmentHeader { id, count, queue: queue(message), ..Default::default() };
        let datagrams = parts.zip(0..=u16::MAX).map(|(part, index)| {
            let (packet, key) = self.next_packet();
            signed(packet.fragment(FragmentHeader { index, ..header }, part), key)
        });
        datagrams.collect()
    }

    /// Starts a packet of any other kind. Sign it with the key that comes with it.
    pub fn next_packet(&mut self) -> (PacketBuilder, u32) {
        self.sequence = self.sequence.wrapping_add(1);
        (self.packet(self.sequence, Flags::KEYED), self.keys.next())
    }

    /// An earlier datagram, flagged as a resend and signed with its old key.
    pub fn resend(datagram: &[u8]) -> Result<Datagram, PacketError> {
        let packet = Packet::parse(datagram)?;
        let header = packet.header();
        let mut again = Vec::new();
        Header { flags: header.flags | Flags::RETRANSMISSION, ..*header }.write(&mut again);
        again.extend_from_slice(&datagram[Header::SIZE..]);
        Packet::sign(&mut again, packet.key())?;
        Ok(again)
    }

    fn packet(&self, sequence: u32, flags: Flags) -> PacketBuilder {
        let sender_id = match self.sender {
            Sender::Client => self.handshake.client_id as u16,
            Sender::Server => SERVER_ID,
        };
        PacketBuilder::new(Header { sequence, flags, sender_id, iteration: 1, ..Header::default() })
    }
}

fn signed(packet: PacketBuilder, key: u32) -> Datagram {
    packet.sign(key).expect("each part is built here with the size that its flag calls for")
}

/// The queue that a receiver expects a message in.
fn queue(message: &[u8]) -> u16 {
    match MessageKind::of(message) {
        Some(MessageKind::Action(_)) => 3,
        Some(MessageKind::Plain(Opcode(opcode))) => match opcode {
            0xF655..=0xF657 | 0xF7C8 | 0xF7DE => 4,
            0xF7E2..=0xF7EA => 5,
            0xF619 | 0xF625 | 0xF745..=0xF755 | 0xF7DB => 10,
            _ => 9,
        },
        _ => 9,
    }
}
