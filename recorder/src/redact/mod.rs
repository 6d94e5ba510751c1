//! Removes credentials from a stream of datagrams. Lengths, order and checksum states are kept.

mod secrets;
mod stored;

use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use acreplay_db::Micros;
use acreplay_protocol::{
    Flags, Fragment, FragmentHeader, Header, MessageId, Packet, Recent, Route,
};

pub use self::secrets::redact_message;
pub use self::stored::StoredSecrets;

/// A connection times out after a minute, so a fragment that is later than that never comes.
const LONGEST_WAIT: Micros = Micros(60_000_000);
/// Live, what is held is lost in a crash. So after this long, later datagrams go ahead of one that
/// waits, and it is stored when it is safe, with that time.
const LIVE_PATIENCE: Micros = Micros(50_000);
const LIVE_LONGEST_WAIT: Micros = Micros(10_000_000);
const MOST_HELD_BYTES: usize = 16 << 20;
/// What holding a datagram, or waiting on one of its fragments, costs beyond its bytes.
const OVERHEAD: usize = 512;

pub(crate) struct Redacted {
    pub(crate) time: Micros,
    pub(crate) route: Route,
    pub(crate) bytes: Vec<u8>,
}

struct Held {
    datagram: Redacted,
    /// What to sign it with if it is edited.
    key: u32,
    edited: bool,
    /// The messages it has a fragment of, which were not whole when it came.
    awaits: Vec<MessageKey>,
    /// How many of those fragments are still to be redacted.
    unsettled: usize,
    overtaken: bool,
}

impl Held {
    fn cost(&self) -> usize {
        self.datagram.bytes.len() + OVERHEAD * (1 + self.awaits.len())
    }

    fn release(mut self) -> Redacted {
        if self.edited && Packet::sign(&mut self.datagram.bytes, self.key).is_err() {
            blank_malformed(&mut self.datagram.bytes);
        }
        self.datagram
    }
}

/// With the fragment count, so that fragments which disagree never join.
type MessageKey = (Route, MessageId, u16);

/// Every copy seen of each fragment of a message, by index.
type Copies = BTreeMap<u16, Vec<Place>>;

struct Place {
    /// Counted from the first datagram ever held.
    datagram: u64,
    range: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Redactor {
    live: bool,
    now: Micros,
    /// Safe, and with nothing held ahead of them. Nearly every datagram goes this way.
    ready: VecDeque<Redacted>,
    /// By number.
    held: BTreeMap<u64, Held>,
    held_bytes: usize,
    /// The numbers of those held and not overtaken, in the order in which they will be stored.
    queue: VecDeque<u64>,
    pushed: u64,
    waiting: BTreeMap<MessageKey, Copies>,
    /// Parts of messages that proved to need no redaction. Late copies of these pass at once.
    harmless: Recent,
    /// Messages that were let go for their harmless first fragment. Their other fragments pass too.
    vouched: Recent,
    /// The latest datagram as it came. It is a field only to spare an allocation for each.
    original: Vec<u8>,
}

impl Redactor {
    pub(crate) fn live() -> Self {
        Self { live: true, ..Self::default() }
    }

    pub(crate) fn push(&mut self, time: Micros, route: Route, bytes: Vec<u8>) {
        self.expire(time);
        let mut original = std::mem::take(&mut self.original);
        original.clone_from(&bytes);
        let datagram = Redacted { time: self.now, route, bytes };
        let awaits = Vec::new();
        let mut held =
            Held { datagram, key: 0, edited: false, awaits, unsettled: 0, overtaken: false };
        match Packet::parse(&original) {
            Ok(packet) => self.redact_packet(&packet, &mut held),
            Err(_) => blank_malformed(&mut held.datagram.bytes),
        }
        self.original = original;
        if held.unsettled == 0 && self.queue.is_empty() {
            return self.ready.push_back(held.release());
        }
        let awaits = held.awaits.clone();
        self.held_bytes += held.cost();
        self.held.insert(self.pushed, held);
        self.queue.push_back(self.pushed);
        self.pushed += 1;
        for key @ (_, _, count) in awaits {
            if self.waiting.get(&key).is_some_and(|copies| copies.len() == usize::from(count)) {
                self.settle(key);
            }
        }
    }

    /// The next datagram, once it is safe to store.
    pub(crate) fn pop(&mut self) -> Option<Redacted> {
        if !self.ready.is_empty() {
            return self.ready.pop_front();
        }
        if self.held_bytes > MOST_HELD_BYTES {
            self.give_up(*self.held.keys().next()?);
        }
        while self.live && self.overtake_first() {}
        let number = self.queue.pop_front_if(|number| self.held[number].unsettled == 0)?;
        let held = self.held.remove(&number)?;
        self.held_bytes -= held.cost();
        Some(held.release())
    }

    /// Takes the first datagram out of the queue if it has kept the others waiting for too long.
    fn overtake_first(&mut self) -> bool {
        let Some(&number) = self.queue.front() else { return false };
        let first = &self.held[&number];
        if first.unsettled == 0 || self.age(first) <= LIVE_PATIENCE {
            return false;
        }
        for key in first.awaits.clone() {
            let start = self.waiting.get(&key).and_then(|copies| copies.get(&0));
            if start.is_some_and(|places| secrets::is_harmless(self.data(&places[0]))) {
                self.vouched.insert(&fingerprint(key));
                self.settle(key);
            }
        }
        let Some(first) = self.held.get_mut(&number).filter(|first| first.unsettled > 0) else {
            return false;
        };
        first.overtaken = true;
        self.queue.pop_front();
        true
    }

    /// Moves the clock on, and gives up on the messages that have waited too long.
    pub(crate) fn expire(&mut self, now: Micros) {
        self.now = self.now.max(now);
        let longest = if self.live { LIVE_LONGEST_WAIT } else { LONGEST_WAIT };
        let overdue = self.held.iter().take_while(|(_, held)| self.age(held) > longest);
        for number in overdue.map(|(number, _)| *number).collect::<Vec<_>>() {
            self.give_up(number);
        }
    }

    fn age(&self, held: &Held) -> Micros {
        Micros(self.now.0 - held.datagram.time.0)
    }

    pub(crate) fn give_up_all(&mut self) {
        while let Some((&key, _)) = self.waiting.first_key_value() {
            self.settle(key);
        }
    }

    fn give_up(&mut self, number: u64) {
        let held = &self.held[&number];
        if held.unsettled > 0 {
            held.awaits.clone().into_iter().for_each(|key| self.settle(key));
        }
    }

    fn redact_packet(&mut self, packet: &Packet<'_>, held: &mut Held) {
        if let Some(login) = packet.optional_range(Flags::LOGIN_REQUEST) {
            // Message numbers start again, and old fragments must not vouch for new ones.
            self.give_up_all();
            (self.harmless, self.vouched) = Default::default();
            secrets::redact_login(&mut held.datagram.bytes[login]);
            held.edited = true;
        }
        for fragment in packet.fragments() {
            if fragment.header.count == 1 {
                let message = &mut held.datagram.bytes[fragment.range()];
                secrets::redact_message(message);
                held.edited |= message != fragment.data;
            } else if !self.is_late_copy(&fragment, held.datagram.route) {
                self.wait_for_rest(&fragment, held);
            }
        }
        if held.edited || held.unsettled > 0 {
            let is_keyed = packet.header().flags.has(Flags::KEYED);
            // What is wrong with a plain checksum would tell of the bytes removed, so it is not kept.
            held.key = if is_keyed { packet.key() } else { packet.key().min(1) };
        }
    }

    fn is_late_copy(&self, fragment: &Fragment<'_>, route: Route) -> bool {
        let key = (route, fragment.header.id, fragment.header.count);
        let is_vouched = || fragment.header.index > 0 && self.vouched.contains(&fingerprint(key));
        !self.waiting.contains_key(&key)
            && (self.harmless.contains(fragment.bytes) || self.live && is_vouched())
    }

    fn wait_for_rest(&mut self, fragment: &Fragment<'_>, held: &mut Held) {
        let key = (held.datagram.route, fragment.header.id, fragment.header.count);
        let copies = self.waiting.entry(key).or_default().entry(fragment.header.index).or_default();
        copies.push(Place { datagram: self.pushed, range: fragment.range() });
        held.awaits.push(key);
        held.unsettled += 1;
    }

    /// Redacts every copy of a message's fragments, whether or not all have come.
    fn settle(&mut self, key @ (_, _, count): MessageKey) {
        let Some(copies) = self.waiting.remove(&key) else { return };
        let firsts = copies.values().map(|places| self.data(&places[0]));
        let original = firsts.collect::<Vec<_>>().concat();
        let mut redacted = original.clone();
        match copies.len() {
            parts if parts == usize::from(count) => secrets::redact_message(&mut redacted),
            _ if copies.contains_key(&0) => secrets::redact_incomplete(&mut redacted),
            _ => redacted.fill(0),
        }
        let harmless = copies.contains_key(&0) && redacted == original;
        let mut part = 0..0;
        for places in copies.values() {
            part = part.end..part.end + places[0].range.len();
            for place in places {
                let Some(held) = self.held.get_mut(&place.datagram) else { continue };
                let data = &mut held.datagram.bytes[place.range.clone()];
                if *data != original[part.clone()] {
                    // A copy that differs from the one examined could hold anything.
                    data.fill(0);
                    held.edited = true;
                } else if harmless {
                    self.harmless.insert(&held.datagram.bytes[place.with_header()]);
                } else {
                    data.copy_from_slice(&redacted[part.clone()]);
                    held.edited = true;
                }
                held.unsettled -= 1;
                if held.overtaken && held.unsettled == 0 {
                    held.datagram.time = self.now;
                    self.queue.push_back(place.datagram);
                }
            }
        }
    }

    fn data(&self, place: &Place) -> &[u8] {
        &self.held[&place.datagram].datagram.bytes[place.range.clone()]
    }
}

impl Place {
    fn with_header(&self) -> Range<usize> {
        self.range.start - FragmentHeader::SIZE..self.range.end
    }
}

fn fingerprint(key: MessageKey) -> [u8; 8] {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(key).to_le_bytes()
}

/// Nothing tells what a malformed datagram holds, so only its header is kept, less the checksum,
/// which is a plain sum over the rest. No packet is well formed with this filling.
fn blank_malformed(datagram: &mut [u8]) {
    for (offset, byte) in datagram.iter_mut().enumerate() {
        if offset >= Header::SIZE || Header::CHECKSUM.contains(&offset) {
            *byte = 0xFF;
        }
    }
}
