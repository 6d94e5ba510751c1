//! Lost packets: gaps in a sender's sequence numbers that no later packet fills.

use std::collections::BTreeMap;

use crate::{Checksum, Flags, Header};

/// A longer jump, either way, is damage or a new connection, and no loss.
const LONGEST_JUMP: u32 = 1 << 20;
/// A bare ack further ahead than this belongs to an earlier connection between the same addresses.
const LONGEST_JUMP_OF_AN_ACK: u32 = 256;
/// Per direction of a connection. Past this, the oldest gap stays lost even if it is resent.
const MOST_OPEN_GAPS: usize = 4096;
/// Per sender. Past this, neighbouring gaps are listed as one.
const MOST_LISTED_GAPS: usize = 512;

/// Packets of one sender that are missing between two times, in microseconds.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    pub from: u64,
    pub to: u64,
    pub packets: u64,
}

/// What a packet changed in the count of lost ones.
pub(super) enum Change {
    None,
    /// This many are missing between the packet at this time and the new one.
    Lost {
        packets: u32,
        since: u64,
    },
    /// It is one of those found missing at this time.
    Filled {
        noticed: u64,
    },
}

/// Follows the sequence numbers of one direction of a connection.
#[derive(Clone, Default)]
pub(super) struct Sequences {
    /// The highest number known to have been sent, and the last time that it was the highest.
    newest: Option<(u32, u64)>,
    /// By first missing number: the last missing number, and when the gap was noticed.
    open: BTreeMap<u32, (u32, u64)>,
}

impl Sequences {
    /// After a handshake, the first packet has the number 2.
    pub(super) fn after_handshake(time: u64) -> Self {
        Self { newest: Some((1, time)), open: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, header: &Header, checksum: Checksum, time: u64) -> Change {
        let sequence = header.sequence;
        if sequence == 0 {
            return Change::None;
        }
        // Bare acks and resend requests repeat the latest number, which shows that it was sent.
        let bare = Flags::ACK | Flags::REQUEST_RETRANSMIT | Flags::RETRANSMISSION;
        let repeats = header.flags.0 & !bare.0 == 0;
        let known = self.newest.filter(|(newest, _)| newest.abs_diff(sequence) <= LONGEST_JUMP);
        let Some((newest, since)) = known else {
            if checksum != Checksum::Bad {
                *self = Self { newest: Some((sequence, time)), open: BTreeMap::new() };
            }
            return Change::None;
        };
        if sequence <= newest {
            if sequence == newest {
                self.newest = Some((newest, time));
            }
            return if repeats { Change::None } else { self.fill(sequence) };
        }
        let packets = sequence - newest - u32::from(!repeats);
        if (checksum == Checksum::Bad && packets > 0)
            || (repeats && packets > LONGEST_JUMP_OF_AN_ACK)
        {
            return Change::None;
        }
        self.newest = Some((sequence, time));
        if packets == 0 {
            return Change::None;
        }
        self.open.insert(newest + 1, (newest + packets, time));
        self.keep_within_limit();
        Change::Lost { packets, since }
    }

    fn fill(&mut self, sequence: u32) -> Change {
        let before = self.open.range(..=sequence).next_back();
        let Some((&first, &(last, noticed))) = before.filter(|(_, (last, _))| sequence <= *last)
        else {
            return Change::None;
        };
        self.open.remove(&first);
        if first < sequence {
            self.open.insert(first, (sequence - 1, noticed));
        }
        if sequence < last {
            self.open.insert(sequence + 1, (last, noticed));
        }
        self.keep_within_limit();
        Change::Filled { noticed }
    }

    fn keep_within_limit(&mut self) {
        if self.open.len() > MOST_OPEN_GAPS {
            self.open.pop_first();
        }
    }
}

/// When one sender's packets were lost, over all its connections.
#[derive(Clone, Default)]
pub(super) struct GapList {
    /// By the time at which a gap ends: the time at which it starts, and its packets.
    gaps: BTreeMap<u64, (u64, u64)>,
}

impl GapList {
    /// Applies a change that a packet at `time` made, here and to the count `lost`.
    pub(super) fn apply(&mut self, change: Change, time: u64, lost: &mut u64) {
        match change {
            Change::None => {}
            Change::Lost { packets, since } => {
                let gap = self.gaps.entry(time).or_insert((since, 0));
                *gap = (gap.0.min(since), gap.1 + u64::from(packets));
                *lost += u64::from(packets);
                if self.gaps.len() > MOST_LISTED_GAPS {
                    self.join_neighbours();
                }
            }
            Change::Filled { noticed } => {
                let Some((&to, (_, packets))) = self.gaps.range_mut(noticed..).next() else {
                    return;
                };
                *packets -= 1;
                *lost -= 1;
                if *packets == 0 {
                    self.gaps.remove(&to);
                }
            }
        }
    }

    /// Joins the closer half of all neighbours, so that long quiet stretches stay visible.
    fn join_neighbours(&mut self) {
        let ends: Vec<u64> = self.gaps.keys().copied().collect();
        let mut pairs: Vec<_> = ends.array_windows().map(|[a, b]| (b - a, *a)).collect();
        pairs.sort_unstable();
        for (_, end) in &pairs[..pairs.len() / 2] {
            if let Some((from, packets)) = self.gaps.remove(end)
                && let Some((_, next)) = self.gaps.range_mut(end..).next()
            {
                *next = (next.0.min(from), next.1 + packets);
            }
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Gap> {
        self.gaps.iter().map(|(&to, &(from, packets))| Gap { from, to, packets })
    }
}
