//! The session's messages and clock syncs, kept to show and to simulate again.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_protocol::{Checksum, Message, MessageKind, Sender};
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

#[derive(Default)]
pub struct Wire {
    items: Vec<Item>,
    by_kind: BTreeMap<MessageKind, Vec<usize>>,
    /// The frame of each datagram.
    datagrams: Vec<FrameNumber>,
}

impl Wire {
    pub(super) fn add(&mut self, arrival: Arrival) {
        // A datagram stamped earlier than the one before it applies with that one.
        let frame = arrival.frame().max(self.datagrams.last().copied().unwrap_or_default());
        let Arrival { datagram, sender, checksum, server_time, messages, .. } = arrival;
        self.datagrams.push(frame);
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

    pub(super) fn of_datagram(&self, datagram: u64) -> Range<usize> {
        let start = self.items.partition_point(|item| item.datagram < datagram);
        start..self.items.partition_point(|item| item.datagram <= datagram)
    }

    /// For each kind of message, its places in [`Wire::items`].
    pub fn by_kind(&self) -> &BTreeMap<MessageKind, Vec<usize>> {
        &self.by_kind
    }

    pub fn datagrams_in(&self, frames: &Range<FrameNumber>) -> usize {
        let before = |frame| self.datagrams.partition_point(|arrived| *arrived < frame);
        before(frames.end).saturating_sub(before(frames.start))
    }
}
