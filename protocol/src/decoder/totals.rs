//! What a decoder has seen so far.

use std::collections::BTreeMap;

use super::{Checksum, Decoded};
use crate::{MessageKind, Sender};

/// Real traffic has a few hundred.
const MOST_KINDS: usize = 2048;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    pub client: SenderTotals,
    pub server: SenderTotals,
}

impl Totals {
    pub fn of(&self, sender: Sender) -> &SenderTotals {
        match sender {
            Sender::Client => &self.client,
            Sender::Server => &self.server,
        }
    }

    pub(super) fn of_mut(&mut self, sender: Sender) -> &mut SenderTotals {
        match sender {
            Sender::Client => &mut self.client,
            Sender::Server => &mut self.server,
        }
    }
}

/// Each datagram counts as one of good, bad, unverifiable or malformed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SenderTotals {
    pub datagrams: u64,
    pub bytes: u64,
    pub good_checksums: u64,
    pub bad_checksums: u64,
    pub unverifiable_checksums: u64,
    pub malformed_datagrams: u64,
    pub resends: u64,
    pub duplicate_packets: u64,
    pub duplicate_fragments: u64,
    pub time_syncs: u64,
    pub messages: u64,
    /// Given up, or still waiting for a fragment.
    pub incomplete_messages: u64,
    /// Sequence numbers that were skipped, and that no later packet has filled so far.
    pub lost_packets: u64,
    pub problems: u64,
    /// Messages by kind, for the first 2,048 kinds met.
    pub kinds: BTreeMap<MessageKind, u64>,
}

impl SenderTotals {
    pub(super) fn count(&mut self, length: usize, decoded: &Decoded<'_>) {
        self.datagrams += 1;
        self.bytes += length as u64;
        match decoded.checksum {
            Checksum::Good => self.good_checksums += 1,
            Checksum::Bad => self.bad_checksums += 1,
            Checksum::Unverifiable => self.unverifiable_checksums += 1,
            Checksum::Absent => self.malformed_datagrams += 1,
        }
        self.resends += u64::from(decoded.resend);
        self.duplicate_packets += u64::from(decoded.duplicate);
        self.duplicate_fragments += u64::from(decoded.duplicate_fragments);
        self.time_syncs += u64::from(decoded.time_sync.is_some());
        self.messages += decoded.messages.len() as u64;
        self.problems += decoded.problems.len() as u64;
        for kind in decoded.messages.iter().filter_map(|message| message.kind()) {
            if self.kinds.len() < MOST_KINDS || self.kinds.contains_key(&kind) {
                *self.kinds.entry(kind).or_default() += 1;
            }
        }
    }
}
