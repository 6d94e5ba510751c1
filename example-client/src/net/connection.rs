//! One connection: the handshake, checksums, packet order, acknowledgements and resends.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use acreplay_protocol::{
    Checksum, Decoded, Decoder, Flags, Header, Message, Outbound, Packet, PacketBuilder, Route,
    Sender,
};
use anyhow::{Result, ensure};

use super::{ACCOUNT, Event};

// The retail client's timings.
const LOGIN_ATTEMPTS: u32 = 20;
const HEARTBEAT: Duration = Duration::from_secs(2);
const SILENCE_LIMIT: Duration = Duration::from_secs(140);

const ASK_AGAIN_EVERY: Duration = Duration::from_millis(200);
const MOST_ASKED_AT_ONCE: usize = 100;

pub(super) struct Connection {
    socket: UdpSocket,
    route: Route,
    decoder: Decoder,
    /// `None` until the server has answered the login.
    outbound: Option<Outbound>,
    login_attempts: u32,
    /// Our packets that the server may still ask for, by sequence.
    unacknowledged: BTreeMap<u32, Vec<u8>>,
    /// The server's sequences: every one up to `in_order` was used, and `newest` is known to exist.
    in_order: u32,
    newest: u32,
    /// What came in packets that wait for an earlier one.
    early: BTreeMap<u32, Vec<Event>>,
    last_heard: Instant,
    next_heartbeat: Instant,
    next_ask: Instant,
}

impl Connection {
    pub(super) fn new(socket: UdpSocket, server: SocketAddr) -> Result<Self> {
        let now = Instant::now();
        Ok(Self {
            route: Route { sender: Sender::Server, client: socket.local_addr()?, server },
            socket,
            decoder: Decoder::new(),
            outbound: None,
            login_attempts: 0,
            unacknowledged: BTreeMap::new(),
            in_order: 1,
            newest: 1,
            early: BTreeMap::new(),
            last_heard: now,
            next_heartbeat: now,
            next_ask: now,
        })
    }

    pub(super) fn run_timers(&mut self) -> Result<()> {
        let (now, server) = (Instant::now(), self.route.server);
        ensure!(now - self.last_heard < SILENCE_LIMIT, "{server} has fallen silent");
        if now >= self.next_heartbeat {
            self.next_heartbeat = now + HEARTBEAT;
            if let Some(outbound) = &self.outbound {
                self.send(&outbound.ack(self.in_order));
            } else {
                ensure!(self.login_attempts < LOGIN_ATTEMPTS, "{server} does not answer");
                self.login_attempts += 1;
                self.send(&Outbound::login_request(ACCOUNT, "password")?);
            }
        }
        if self.newest > self.in_order && now >= self.next_ask {
            self.next_ask = now + ASK_AGAIN_EVERY;
            let missing = (self.in_order + 1..=self.newest).filter(|n| !self.early.contains_key(n));
            let mut list: Vec<u32> = missing.take(MOST_ASKED_AT_ONCE).collect();
            list.insert(0, list.len() as u32);
            let bytes: Vec<u8> = list.into_iter().flat_map(u32::to_le_bytes).collect();
            self.send_unkeyed(Flags::REQUEST_RETRANSMIT, &bytes);
        }
        Ok(())
    }

    /// Gives the events that this datagram makes due, in the server's order. The retail client
    /// drops a damaged packet; here it is an error, so that a faulty server is noticed.
    pub(super) fn receive(&mut self, datagram: &[u8], from: SocketAddr) -> Result<Vec<Event>> {
        if from.ip() != self.route.server.ip() {
            return Ok(Vec::new());
        }
        let packet = Packet::parse(datagram)?;
        let sequence = packet.header().sequence;
        let decoded = self.decoder.decode(self.route, datagram);
        ensure!(decoded.checksum == Checksum::Good, "packet {sequence} has a bad checksum");
        self.last_heard = Instant::now();
        self.newest = self.newest.max(sequence);
        self.answer_headers(&packet);
        let mut due = Vec::new();
        if !decoded.flags.has(Flags::KEYED) {
            due = events_of(&decoded);
        } else if sequence > self.in_order {
            self.early.entry(sequence).or_insert_with(|| events_of(&decoded));
        }
        while let Some(events) = self.early.remove(&(self.in_order + 1)) {
            self.in_order += 1;
            due.extend(events);
        }
        Ok(due)
    }

    fn answer_headers(&mut self, packet: &Packet<'_>) {
        if let Some(request) = packet.connect_request() {
            let outbound = self.outbound.get_or_insert(Outbound::new(Sender::Client, request));
            let second_port = (self.route.server.ip(), self.route.server.port() + 1);
            let _ = self.socket.send_to(&outbound.connect_response(), second_port);
        }
        for acknowledged in words(packet, Flags::ACK) {
            self.unacknowledged.retain(|sequence, _| *sequence > acknowledged);
        }
        // Each of these two lists starts with its length.
        for wanted in words(packet, Flags::REQUEST_RETRANSMIT).skip(1) {
            if let Some(Ok(again)) = self.unacknowledged.get(&wanted).map(|it| Outbound::resend(it))
            {
                self.send(&again);
            }
        }
        for lost in words(packet, Flags::REJECT_RETRANSMIT).skip(1) {
            if lost > self.in_order {
                self.early.entry(lost).or_default();
            }
        }
    }

    pub(super) fn send_message(&mut self, message: &Message) {
        let Some(outbound) = &mut self.outbound else { return };
        for datagram in outbound.message(&message.encode()) {
            self.send(&datagram);
            if let Ok(header) = Header::parse(&datagram) {
                self.unacknowledged.insert(header.sequence, datagram);
            }
        }
    }

    pub(super) fn disconnect(&self) {
        self.send_unkeyed(Flags::DISCONNECT, &[]);
    }

    fn send_unkeyed(&self, flag: Flags, body: &[u8]) {
        // An acknowledgement has the header that any unkeyed packet needs.
        let Some(Ok(header)) = self.outbound.as_ref().map(|it| Header::parse(&it.ack(0))) else {
            return;
        };
        let packet = PacketBuilder::new(Header { flags: Flags::default(), ..header });
        if let Ok(datagram) = packet.optional(flag, body).sign(0) {
            self.send(&datagram);
        }
    }

    /// A datagram that cannot be sent is as good as lost, which the protocol allows for.
    fn send(&self, datagram: &[u8]) {
        let _ = self.socket.send_to(datagram, self.route.server);
    }
}

fn events_of(decoded: &Decoded<'_>) -> Vec<Event> {
    let arrival = Instant::now();
    let sync = decoded.time_sync.map(|server_time| Event::TimeSync { server_time, arrival });
    let messages = decoded.messages.iter().map(|raw| Message::decode(Sender::Server, &raw.bytes));
    let ends = decoded.flags.has(Flags::DISCONNECT | Flags::NET_ERROR_DISCONNECT);
    let events = sync.into_iter().chain(messages.flatten().map(Event::Message));
    events.chain(ends.then_some(Event::Disconnected)).collect()
}

/// The optional header of `flag`, as 32-bit numbers.
fn words<'a>(packet: &Packet<'a>, flag: Flags) -> impl Iterator<Item = u32> + use<'a> {
    let (words, _) = packet.optional(flag).unwrap_or_default().as_chunks();
    words.iter().copied().map(u32::from_le_bytes)
}
