//! The session's messages and clock syncs, kept to show and to simulate again.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_db::Micros;
use acreplay_protocol::kinds::plain;
use acreplay_protocol::{Checksum, Flags, Header, Message, MessageKind, Sender};
use acreplay_sim::{FrameNumber, Input, Payload};

use crate::{Arrival, WholeMessage};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// The one that completed it.
    pub datagram: u64,
    pub frame: FrameNumber,
    pub sender: Sender,
    pub checksum: Checksum,
    pub carried: Carried,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Carried {
    Time(f64),
    Message(WholeMessage),
}

impl Item {
    /// `None` for a clock sync, and for a message too short to have one.
    pub fn kind(&self) -> Option<MessageKind> {
        match &self.carried {
            Carried::Time(_) => None,
            Carried::Message(message) => MessageKind::of(&message.bytes),
        }
    }

    /// `None` for a message that cannot be decoded.
    pub(crate) fn input(&self) -> Option<Input> {
        let payload = match &self.carried {
            Carried::Time(time) => Payload::Time(*time),
            Carried::Message(raw) => {
                Payload::Message(Message::decode(self.sender, &raw.bytes).ok()?)
            }
        };
        Some(Input { datagram: self.datagram, sender: self.sender, payload })
    }
}

/// What is kept of a datagram.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Carrier {
    frame: FrameNumber,
    pub time: Micros,
    pub sequence: u32,
    pub flags: Flags,
    /// With its header.
    pub size: u32,
}

#[derive(Default)]
pub struct Wire {
    items: Vec<Item>,
    by_kind: BTreeMap<MessageKind, Vec<usize>>,
    datagrams: Vec<Carrier>,
}

impl Wire {
    pub(super) fn add(&mut self, arrival: Arrival) {
        // A datagram stamped earlier than the one before it applies with that one.
        let frame =
            arrival.frame().max(self.datagrams.last().map(|it| it.frame).unwrap_or_default());
        let Arrival { datagram, time, sender, checksum, header, server_time, messages } = arrival;
        let header =
            header.map(|it| (it.sequence, it.flags, u32::from(it.size) + Header::SIZE as u32));
        let (sequence, flags, size) = header.unwrap_or_default();
        self.datagrams.push(Carrier { frame, time, sequence, flags, size });
        let time = server_time.map(Carried::Time);
        for carried in time.into_iter().chain(messages.into_iter().map(Carried::Message)) {
            let item = Item { datagram, frame, sender, checksum, carried };
            if let Some(kind) = item.kind() {
                self.by_kind.entry(kind).or_default().push(self.items.len());
            }
            self.items.push(item);
        }
    }

    /// In the order that the simulation gets them.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    #[doc(hidden)]
    pub fn carrier(&self, item: &Item) -> Option<&Carrier> {
        self.datagrams.get(usize::try_from(item.datagram).ok()?)
    }

    /// The places in [`Wire::items`] of all that it brought.
    #[doc(hidden)]
    pub fn of_datagram(&self, datagram: u64) -> Range<usize> {
        let start = self.items.partition_point(|item| item.datagram < datagram);
        start..self.items.partition_point(|item| item.datagram <= datagram)
    }

    /// For each kind of message, its places in [`Wire::items`].
    pub fn by_kind(&self) -> &BTreeMap<MessageKind, Vec<usize>> {
        &self.by_kind
    }

    /// How many PlayScriptId and PlayScriptType messages arrive on these frames.
    #[doc(hidden)]
    pub fn script_requests_in(&self, frames: &Range<FrameNumber>) -> usize {
        let count = |places: &Vec<usize>| {
            let before = |frame| places.partition_point(|place| self.items[*place].frame < frame);
            before(frames.end).saturating_sub(before(frames.start))
        };
        [plain::PlayScriptId, plain::PlayScriptType]
            .iter()
            .filter_map(|it| self.by_kind.get(it))
            .map(count)
            .sum()
    }

    pub fn datagrams_in(&self, frames: &Range<FrameNumber>) -> usize {
        let before = |frame| self.datagrams.partition_point(|arrived| arrived.frame < frame);
        before(frames.end).saturating_sub(before(frames.start))
    }
}
