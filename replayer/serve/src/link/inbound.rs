//! Which of the client's packets have come.

use std::collections::BTreeSet;

/// A sequence further ahead than this is not believed.
const FURTHEST_AHEAD: u32 = 4096;
/// As many as fit in a packet.
pub(super) const MOST_ASKED_FOR: usize = 112;
/// Some clients never resend, and must be acknowledged all the same.
const MOST_REQUESTS: u8 = 3;

pub(super) struct Inbound {
    /// Everything up to this has come.
    in_order: u32,
    ahead: BTreeSet<u32>,
    /// The latest that the client is known to have sent.
    latest: u32,
    requests: u8,
}

impl Inbound {
    pub(super) fn new() -> Self {
        Self { in_order: 1, ahead: BTreeSet::new(), latest: 1, requests: 0 }
    }

    pub(super) fn in_order(&self) -> u32 {
        self.in_order
    }

    /// A bare acknowledgement only repeats the latest sequence, and does not own it.
    pub(super) fn note(&mut self, sequence: u32, owned: bool) {
        if sequence <= self.in_order || sequence - self.in_order > FURTHEST_AHEAD {
            return;
        }
        self.latest = self.latest.max(sequence);
        if owned {
            self.ahead.insert(sequence);
        }
        while self.ahead.remove(&self.in_order.wrapping_add(1)) {
            (self.in_order, self.requests) = (self.in_order + 1, 0);
        }
    }

    /// What to ask for now.
    pub(super) fn missing(&mut self) -> Vec<u32> {
        if self.requests == MOST_REQUESTS {
            (self.in_order, self.requests) = (self.latest, 0);
            self.ahead.clear();
        }
        self.requests += u8::from(self.in_order < self.latest);
        let expected = (self.in_order..self.latest).map(|before| before + 1);
        expected.filter(|sequence| !self.ahead.contains(sequence)).take(MOST_ASKED_FOR).collect()
    }
}
