//! Fragments to whole messages, for one direction of one connection.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{Fragment, FragmentHeader, MessageId, MessageKind, Recent};

/// Past either limit, the message that has waited longest is given up.
const MOST_WAITING_MESSAGES: usize = 256;
const MOST_WAITING_BYTES: usize = 2 << 20;
/// What keeping a fragment costs beyond its data, so that empty ones count too.
const FRAGMENT_OVERHEAD: usize = 64;

/// A whole message, for [`Message::decode`](crate::Message::decode).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawMessage<'a> {
    pub id: MessageId,
    pub queue: u16,
    pub bytes: Cow<'a, [u8]>,
}

impl RawMessage<'_> {
    pub fn kind(&self) -> Option<MessageKind> {
        MessageKind::of(&self.bytes)
    }
}

pub(crate) enum Arrival<'a> {
    Whole(RawMessage<'a>),
    Waiting,
    Duplicate,
}

#[derive(Clone, Default)]
pub(crate) struct Reassembly {
    seen: Recent,
    /// By id and fragment count, so that fragments which disagree never join.
    waiting: BTreeMap<(MessageId, u16), Partial>,
    waiting_bytes: usize,
    arrivals: u64,
    given_up: u64,
}

#[derive(Clone, Default)]
struct Partial {
    first_arrival: u64,
    parts: BTreeMap<u16, Vec<u8>>,
    bytes: usize,
}

impl Reassembly {
    pub(crate) fn add<'a>(&mut self, fragment: Fragment<'a>) -> Arrival<'a> {
        let FragmentHeader { id, count, index, queue, .. } = fragment.header;
        // Redaction may blank a stray copy of one part of a message, so its data cannot identify it.
        let identity = if count == 1 { fragment.bytes.len() } else { FragmentHeader::SIZE };
        if !self.seen.insert(&fragment.bytes[..identity]) {
            return Arrival::Duplicate;
        }
        if count == 1 {
            return Arrival::Whole(RawMessage { id, queue, bytes: Cow::Borrowed(fragment.data) });
        }
        self.arrivals += 1;
        let fresh = Partial { first_arrival: self.arrivals, ..Partial::default() };
        let partial = self.waiting.entry((id, count)).or_insert(fresh);
        if partial.parts.contains_key(&index) {
            return Arrival::Duplicate;
        }
        let cost = fragment.data.len() + FRAGMENT_OVERHEAD;
        partial.parts.insert(index, fragment.data.to_vec());
        partial.bytes += cost;
        self.waiting_bytes += cost;
        if partial.parts.len() < count.into() {
            self.keep_within_limits();
            return Arrival::Waiting;
        }
        let parts: Vec<_> = self.remove((id, count)).parts.into_values().collect();
        Arrival::Whole(RawMessage { id, queue, bytes: Cow::Owned(parts.concat()) })
    }

    /// Messages given up or still waiting.
    pub(crate) fn incomplete(&self) -> u64 {
        self.given_up + self.waiting.len() as u64
    }

    fn remove(&mut self, key: (MessageId, u16)) -> Partial {
        let partial = self.waiting.remove(&key).unwrap_or_default();
        self.waiting_bytes -= partial.bytes;
        partial
    }

    fn keep_within_limits(&mut self) {
        while (self.waiting.len() > MOST_WAITING_MESSAGES
            || self.waiting_bytes > MOST_WAITING_BYTES)
            && let Some((&oldest, _)) = self.waiting.iter().min_by_key(|(_, p)| p.first_arrival)
        {
            self.remove(oldest);
            self.given_up += 1;
        }
    }
}
