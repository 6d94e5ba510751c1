//! The server's end of a connection: pacing, acknowledgements and resends.

mod handshake;
mod inbound;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use acreplay_protocol::{
    Checksum, Decoder, Flags, Header, Message, Outbound, Packet, PacketBuilder, Route, Sender,
};

pub(crate) use self::handshake::{Handshakes, Offer};
use self::inbound::{Inbound, MOST_ASKED_FOR};
use crate::Report;
use crate::login::Answer;

/// Acknowledged ones too: holtburger acknowledges the latest that it saw, whatever it missed.
const PACKETS_KEPT: usize = 16_384;
/// Makes up for a timer that wakes only every 16 ms, as that of Windows does.
const LONGEST_BURST: Duration = Duration::from_millis(16);
/// How far to run ahead of a client that acknowledges every packet. It fits a socket's buffer.
const WINDOW: u32 = 64;
/// After this long without a new acknowledgement, the window no longer holds anything back.
const WINDOW_PATIENCE: Duration = Duration::from_secs(5);

type Datagram = Vec<u8>;

pub(crate) struct Link {
    /// Of what the client sends.
    pub(crate) route: Route,
    pub(crate) account: Vec<u8>,
    pub(crate) heard: Duration,
    pub(crate) client_left: bool,
    /// When it asked to log off.
    pub(crate) logged_off: Option<Duration>,
    outbound: Outbound,
    decoder: Decoder,
    inbound: Inbound,
    answers: BTreeMap<Answer, u64>,
    /// Numbered, and waiting for their turn.
    queue: VecDeque<Datagram>,
    /// The newest is `sent`.
    kept: VecDeque<Datagram>,
    sent: u32,
    asked_for: BTreeSet<u32>,
    echo: Option<[u8; 4]>,
    acks: Acks,
    packet_gap: Duration,
    next_packet: Duration,
}

#[derive(Default)]
struct Acks {
    latest: u32,
    latest_at: Duration,
    count: u32,
}

impl Link {
    pub(crate) fn new(offer: Offer, route: Route, packet_gap: Duration, now: Duration) -> Self {
        let outbound = Outbound::new(Sender::Server, offer.request);
        let mut decoder = Decoder::new();
        // Gives it the client's keys.
        decoder.decode(Route { sender: Sender::Server, ..route }, &outbound.connect_request());
        Self {
            route,
            account: offer.account,
            heard: now,
            client_left: false,
            logged_off: None,
            sent: outbound.sequence(),
            outbound,
            decoder,
            inbound: Inbound::new(),
            answers: BTreeMap::new(),
            queue: VecDeque::new(),
            kept: VecDeque::new(),
            asked_for: BTreeSet::new(),
            echo: None,
            acks: Acks::default(),
            packet_gap,
            next_packet: now,
        }
    }

    /// A bad checksum is counted and the packet used, because the client is the thing under test.
    pub(crate) fn receive(&mut self, datagram: &[u8], now: Duration, report: &mut Report) {
        let Ok(packet) = Packet::parse(datagram) else { return report.ignored += 1 };
        self.heard = now;
        let decoded = self.decoder.decode(self.route, datagram);
        report.bad_checksums += u64::from(decoded.checksum == Checksum::Bad);
        for answer in decoded.messages.iter().filter_map(|message| Answer::of(message.kind()?)) {
            *self.answers.entry(answer).or_default() += 1;
            report.left_loading_screen |= answer == Answer::LeftPortalSpace;
            if answer == Answer::LoggedOff && !report.logged_off {
                (self.logged_off, report.logged_off) = (Some(now), true);
                self.message(&Message::LogOff.encode());
            }
        }
        let Header { sequence, flags, .. } = *packet.header();
        self.inbound.note(sequence, flags.has(Flags::KEYED | Flags::FRAGMENTS));
        self.client_left |= flags.has(Flags::DISCONNECT | Flags::NET_ERROR_DISCONNECT);
        let words = |flag| packet.optional(flag).unwrap_or_default().as_chunks::<4>().0.iter();
        let numbers = |flag| words(flag).map(|word| u32::from_le_bytes(*word));
        if let Some(latest) = numbers(Flags::ACK).find(|it| *it > self.acks.latest) {
            let latest = latest.min(self.sent);
            self.acks = Acks { latest, latest_at: now, count: self.acks.count.saturating_add(1) };
        }
        let asked_for = numbers(Flags::REQUEST_RETRANSMIT).skip(1);
        let room = PACKETS_KEPT.saturating_sub(self.asked_for.len());
        self.asked_for.extend(asked_for.filter(|it| (2..=self.sent).contains(it)).take(room));
        self.echo = words(Flags::ECHO_REQUEST).next().copied().or(self.echo);
    }

    pub(crate) fn answers(&self, answer: Answer) -> u64 {
        self.answers.get(&answer).copied().unwrap_or(0)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.asked_for.is_empty()
    }

    pub(crate) fn is_all_acknowledged(&self) -> bool {
        self.is_idle() && self.acks.latest == self.sent
    }

    pub(crate) fn message(&mut self, message: &[u8]) {
        self.queue.extend(self.outbound.message(message));
    }

    pub(crate) fn time_sync(&mut self, time: f64) {
        self.queue.push_back(self.outbound.time_sync(time));
    }

    fn queue_header(&mut self, flag: Flags, bytes: &[u8]) {
        let (packet, key) = self.outbound.next_packet();
        self.queue.extend(packet.optional(flag, bytes).sign(key));
    }

    /// An acknowledgement, and a request for whatever is missing. They repeat the latest sequence
    /// sent, which shows the client a loss at the tail.
    pub(crate) fn acknowledge(&mut self) -> Vec<Datagram> {
        let missing = self.inbound.missing();
        let Ok(header) = Header::parse(&self.outbound.ack(0)) else { return Vec::new() };
        let header = Header { sequence: self.sent, flags: Flags::default(), ..header };
        let bare = |flag, bytes: &[u8]| PacketBuilder::new(header).optional(flag, bytes).sign(0);
        let ack = bare(Flags::ACK, &self.inbound.in_order().to_le_bytes());
        let request = bare(Flags::REQUEST_RETRANSMIT, &sequence_list(&missing));
        ack.into_iter().chain(request.ok().filter(|_| !missing.is_empty())).collect()
    }

    /// Whatever is still queued goes first, so that no sequence is left out.
    pub(crate) fn disconnect(&mut self) -> Vec<Datagram> {
        self.queue_header(Flags::DISCONNECT, &[]);
        self.flush()
    }

    /// Everything that is queued, whatever the pace.
    pub(crate) fn flush(&mut self) -> Vec<Datagram> {
        self.queue.drain(..).collect()
    }

    /// The next packet, if the pace allows one. Resends go first.
    pub(crate) fn pop(&mut self, now: Duration, report: &mut Report) -> Option<Datagram> {
        if now < self.next_packet {
            return None;
        }
        let datagram = self.pop_resend(report).or_else(|| self.pop_new(now))?;
        let from = self.next_packet.max(now.saturating_sub(LONGEST_BURST));
        self.next_packet = from.saturating_add(self.packet_gap);
        Some(datagram)
    }

    fn pop_resend(&mut self, report: &mut Report) -> Option<Datagram> {
        let oldest = self.sent - self.kept.len() as u32 + 1;
        let still_kept = self.asked_for.split_off(&oldest);
        let gone = Vec::from_iter(std::mem::replace(&mut self.asked_for, still_kept));
        report.resends_refused += gone.len() as u64;
        for sequences in gone.chunks(MOST_ASKED_FOR) {
            self.queue_header(Flags::REJECT_RETRANSMIT, &sequence_list(sequences));
        }
        let sequence = self.asked_for.pop_first()?;
        report.resent += 1;
        Outbound::resend(self.kept.get((sequence - oldest) as usize)?).ok()
    }

    fn pop_new(&mut self, now: Duration) -> Option<Datagram> {
        let acknowledges_each = self.acks.count >= 4 && self.acks.count >= self.acks.latest / 2;
        let window_full = self.sent - self.acks.latest >= WINDOW;
        if acknowledges_each && window_full && now < self.acks.latest_at + WINDOW_PATIENCE {
            return None;
        }
        if let Some(echo) = self.echo.take() {
            let held_for = 0f32.to_le_bytes();
            self.queue_header(Flags::ECHO_RESPONSE, &[echo, held_for].concat());
        }
        let datagram = self.queue.pop_front()?;
        if self.kept.len() == PACKETS_KEPT {
            self.kept.pop_front();
        }
        self.kept.push_back(datagram.clone());
        self.sent += 1;
        Some(datagram)
    }
}

fn sequence_list(sequences: &[u32]) -> Vec<u8> {
    [sequences.len() as u32].iter().chain(sequences).flat_map(|it| it.to_le_bytes()).collect()
}
