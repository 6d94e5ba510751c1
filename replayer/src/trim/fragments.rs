//! Takes the messages that a window does not need out of the datagrams that a trim keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::ops::Range;

use acreplay_db::{Datagram, Session};
use acreplay_protocol::{
    Decoder, Flags, FragmentHeader, Header, MessageId, Packet, RawMessage, Sender,
};
use acreplay_recorder::route_of;
use acreplay_sim::FrameNumber;

use super::anonymize::header_length;
use crate::Result;

/// How many datagrams later another fragment or copy of a message is still looked for.
const FRAGMENT_REACH: u64 = 4096;
/// Where a packet's header gives the size of what follows it.
const SIZE_FIELD: Range<usize> = 16..18;

/// What a trim keeps of a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    /// Its opcode, and the player's guid in a game event. The rest becomes zeros.
    Header,
    Whole,
}

/// The window's datagrams, and what is needed of each fragment and each datagram up to its end.
#[derive(Default)]
pub(super) struct Fragments {
    /// Indexes of datagrams.
    pub(super) window: Range<u64>,
    /// The first datagram after the window. It is kept, emptied, so that the session is that long.
    pub(super) following: Option<u64>,
    /// By datagram and offset. What is not listed stays within the window, and goes outside it.
    needs: BTreeMap<(u64, usize), Need>,
    /// The first datagram needs the second, for a fragment of its message.
    pub(super) links: BTreeSet<(u64, u64)>,
    connections: Connections,
}

/// The fragments of one message that have been seen.
#[derive(Default)]
struct Seen {
    /// Datagrams and offsets.
    places: Vec<(u64, usize)>,
    completed_in: Option<u64>,
    latest: u64,
}

impl Fragments {
    /// `need` is asked about each message that is completed before the window, with its datagram.
    pub(super) fn of(
        session: &Session,
        window: &Range<FrameNumber>,
        mut need: impl FnMut(u64, Sender, &RawMessage<'_>) -> Need,
    ) -> Result<Self> {
        let (mut found, mut decoder) = (Self::default(), Decoder::new());
        let mut messages: BTreeMap<(Connection, Sender, MessageId), Seen> = BTreeMap::new();
        for datagram in session.datagrams() {
            let datagram = datagram?;
            let (index, frame) = (datagram.index, FrameNumber::at_micros(datagram.time.0));
            if frame >= window.end {
                found.following = Some(index);
                break;
            }
            let is_inside = frame >= window.start;
            found.window = if is_inside { found.window.start } else { index + 1 }..index + 1;
            let Ok(packet) = Packet::parse(&datagram.bytes) else { continue };
            let route = route_of(&datagram);
            let connection = found.connections.follow(&datagram, packet.header().flags);
            let completed = decoder.decode(route, &datagram.bytes).messages;
            for fragment in packet.fragments() {
                let (id, place) = (fragment.header.id, (index, fragment.offset));
                let seen = messages.entry((connection, route.sender, id)).or_default();
                let is_new = completed.iter().any(|message| message.id == id);
                seen.latest = index;
                match seen.completed_in.filter(|_| !is_new) {
                    None => seen.places.push(place),
                    // Without its original, a copy would be taken for a new message.
                    Some(original) if is_inside && original < found.window.start => {
                        found.needs.insert(place, Need::Nothing);
                    }
                    Some(_) => {}
                }
            }
            for message in &completed {
                let seen = messages.entry((connection, route.sender, message.id)).or_default();
                let need = if is_inside { Need::Whole } else { need(index, route.sender, message) };
                seen.completed_in = Some(index);
                let places = std::mem::take(&mut seen.places);
                for place in places.into_iter().filter(|_| need != Need::Nothing) {
                    if place.0 < found.window.start {
                        found.needs.insert(place, need);
                        found.links.insert((index, place.0));
                    }
                }
            }
            if index.is_multiple_of(FRAGMENT_REACH) {
                messages.retain(|_, seen| seen.latest + FRAGMENT_REACH > index);
            }
        }
        Ok(found)
    }

    /// The datagrams whose seeds verify the checksum of this one.
    pub(super) fn handshake_of(&self, datagram: u64) -> impl Iterator<Item = u64> {
        let run = self.connections.handshakes.range(..=datagram).next_back();
        run.into_iter().flat_map(|(_, handshake)| handshake.iter().flatten().copied())
    }

    /// Removes or blanks the fragments that are not needed, and signs the packet with its own key.
    pub(super) fn strip(&self, datagram: &mut Datagram) {
        let Ok(packet) = Packet::parse(&datagram.bytes) else { return };
        let Some(first) = packet.fragments().next() else { return };
        let otherwise =
            if self.window.contains(&datagram.index) { Need::Whole } else { Need::Nothing };
        let mut bytes = datagram.bytes[..first.offset - FragmentHeader::SIZE].to_vec();
        for fragment in packet.fragments() {
            let kept =
                match self.needs.get(&(datagram.index, fragment.offset)).unwrap_or(&otherwise) {
                    Need::Nothing => continue,
                    Need::Header if fragment.header.index == 0 => header_length(fragment.data),
                    Need::Header => 0,
                    Need::Whole => fragment.data.len(),
                };
            let end = bytes.len() + fragment.bytes.len();
            bytes.extend(fragment.bytes.iter().take(FragmentHeader::SIZE + kept));
            bytes.resize(end, 0);
        }
        let size = (bytes.len() - Header::SIZE) as u16;
        bytes[SIZE_FIELD].copy_from_slice(&size.to_le_bytes());
        // It is made of whole parts of a packet that parsed.
        let _ = Packet::sign(&mut bytes, packet.key());
        datagram.bytes = bytes;
    }
}

/// The datagrams with the client's login request and the server's answer, where they were captured.
type Handshake = [Option<u64>; 2];
/// The client, the server with the lower of its two ports, and the latest handshake between them.
type Connection = (SocketAddr, SocketAddr, Handshake);

#[derive(Default)]
struct Connections {
    open: BTreeMap<(SocketAddr, SocketAddr), Handshake>,
    /// By the first datagram of each run of datagrams that have the same handshake.
    handshakes: BTreeMap<u64, Handshake>,
}

impl Connections {
    fn follow(&mut self, datagram: &Datagram, flags: Flags) -> Connection {
        let (client, server) = (datagram.client, datagram.server);
        let on_port = |port| (client, SocketAddr::new(server.ip(), port));
        if flags.has(Flags::LOGIN_REQUEST | Flags::WORLD_LOGIN_REQUEST) {
            self.open.entry((client, server)).or_default()[0] = Some(datagram.index);
        } else if flags.has(Flags::CONNECT_REQUEST) {
            self.open.entry((client, server)).or_default()[1] = Some(datagram.index);
        }
        let mut pairs = [server.port(), server.port().wrapping_sub(1)].map(on_port).into_iter();
        let pair = pairs.find(|pair| self.open.contains_key(pair));
        let pair = pair.unwrap_or(on_port(server.port() & !1));
        let handshake = self.open.get(&pair).copied().unwrap_or_default();
        if self.handshakes.values().next_back() != Some(&handshake) {
            self.handshakes.insert(datagram.index, handshake);
        }
        (pair.0, pair.1, handshake)
    }
}
