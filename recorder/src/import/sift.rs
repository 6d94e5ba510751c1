//! Finds the game's datagrams among others by their shape, and works out who is the server.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;
use std::ops::RangeInclusive;

use acreplay_protocol::{Flags, Header, MessageKind, Packet, Route, Sender};

use super::network::Captured;

/// A capture begun mid-play may open with packets that either side could have sent, so each waits
/// for this much of what follows it.
const LOOKAHEAD_DATAGRAMS: usize = 4096;
const LOOKAHEAD_BYTES: usize = 8 << 20;
/// Past this many, all are forgotten and learnt again.
const MOST_FLOWS: usize = 4096;
const USUAL_SERVER_PORTS: RangeInclusive<u16> = 9000..=10013;

/// The traffic between two addresses, of which some had the game's shape.
#[derive(Default)]
struct Flow {
    client: Option<SocketAddr>,
    packets: u64,
}

#[derive(Default)]
pub(super) struct Sifter {
    /// Each with its client, if that was known when it came.
    waiting: VecDeque<(Captured, Option<SocketAddr>)>,
    waiting_bytes: usize,
    flows: BTreeMap<(SocketAddr, SocketAddr), Flow>,
    clients: BTreeSet<SocketAddr>,
}

impl Sifter {
    /// The next datagram of `source` that is the game's.
    pub(super) fn next(
        &mut self,
        mut source: impl FnMut() -> Option<Captured>,
    ) -> Option<(Route, Captured)> {
        loop {
            // With the first one's client known, nothing that follows can change the answer.
            while self.waiting.front().is_none_or(|(_, client)| client.is_none())
                && self.waiting.len() < LOOKAHEAD_DATAGRAMS
                && self.waiting_bytes < LOOKAHEAD_BYTES
                && let Some(captured) = source()
            {
                let client = self.settled_client(&captured);
                if let Some(client) = client.filter(|_| self.waiting.is_empty()) {
                    return Some((route(&captured, client), captured));
                }
                if client.is_some() || self.examine(&captured) {
                    self.waiting_bytes += captured.bytes.len();
                    self.waiting.push_back((captured, client));
                }
            }
            let (captured, client) = self.waiting.pop_front()?;
            self.waiting_bytes -= captured.bytes.len();
            if let Some(client) = client.or_else(|| self.client_of(&captured)) {
                return Some((route(&captured, client), captured));
            }
        }
    }

    fn settled_client(&self, captured: &Captured) -> Option<SocketAddr> {
        self.flows.get(&ends(captured))?.client
    }

    /// Learns from a datagram, and returns whether it may be the game's.
    fn examine(&mut self, captured: &Captured) -> bool {
        let Ok(packet) = Packet::parse(&captured.bytes) else {
            // A damaged packet may come ahead of the first good one of its flow.
            let is_close = |header: Header| {
                header.flags == Flags::LOGIN_REQUEST
                    || usize::from(header.size) + Header::SIZE == captured.bytes.len()
            };
            return self.flows.contains_key(&ends(captured))
                || Header::parse(&captured.bytes).is_ok_and(is_close);
        };
        let header = packet.header();
        // A keyed checksum cannot be checked here, so such a packet must have a body to go by.
        let convincing =
            if header.flags.has(Flags::KEYED) { header.size > 0 } else { packet.key() == 0 };
        if !convincing {
            return true;
        }
        if self.flows.len() == MOST_FLOWS {
            self.flows.clear();
            self.clients.clear();
        }
        let flow = self.flows.entry(ends(captured)).or_default();
        flow.packets += 1;
        if flow.client.is_none() {
            flow.client = sender_by_content(&packet).map(|sender| match sender {
                Sender::Client => captured.from,
                Sender::Server => captured.to,
            });
            self.clients.extend(flow.client);
        }
        true
    }

    fn client_of(&mut self, captured: &Captured) -> Option<SocketAddr> {
        let (from, to) = (captured.from, captured.to);
        let known = || [from, to].into_iter().find(|end| self.clients.contains(end));
        let Some(flow) = self.flows.get_mut(&ends(captured)) else {
            return known().filter(|_| Packet::parse(&captured.bytes).is_ok());
        };
        let is_usual = |end: SocketAddr| USUAL_SERVER_PORTS.contains(&end.port());
        flow.client = flow.client.or_else(known).or_else(|| match (is_usual(from), is_usual(to)) {
            (true, false) => Some(to),
            (false, true) => Some(from),
            // One packet with nothing else in its favour is more likely chance.
            _ if flow.packets < 2 => None,
            _ => Some(if from.port() > to.port() { from } else { to }),
        });
        flow.client
    }
}

fn route(captured: &Captured, client: SocketAddr) -> Route {
    match client == captured.from {
        true => Route { sender: Sender::Client, client, server: captured.to },
        false => Route { sender: Sender::Server, client, server: captured.from },
    }
}

fn ends(captured: &Captured) -> (SocketAddr, SocketAddr) {
    (captured.from.min(captured.to), captured.from.max(captured.to))
}

fn sender_by_content(packet: &Packet<'_>) -> Option<Sender> {
    let flags = packet.header().flags;
    let logging_in = Flags::LOGIN_REQUEST | Flags::WORLD_LOGIN_REQUEST | Flags::CONNECT_RESPONSE;
    if flags.has(logging_in | Flags::ECHO_REQUEST) {
        return Some(Sender::Client);
    }
    if flags.has(Flags::CONNECT_REQUEST | Flags::REFERRAL | Flags::ECHO_RESPONSE) {
        return Some(Sender::Server);
    }
    let mut firsts = packet.fragments().filter(|fragment| fragment.header.index == 0);
    firsts.find_map(|fragment| match MessageKind::of(fragment.data)? {
        MessageKind::Action(_) => Some(Sender::Client),
        MessageKind::Event(_) => Some(Sender::Server),
        plain => plain.is_about_object().then_some(Sender::Server),
    })
}
