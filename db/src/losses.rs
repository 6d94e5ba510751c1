//! The packets that a session lacks.

use serde::{Deserialize, Serialize};

use crate::{BySender, Micros, Sender};

/// Packets that were sent, as their sequence numbers show, and are not in the session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Losses {
    /// Each sender's gaps, earliest first.
    pub client: Vec<Gap>,
    pub server: Vec<Gap>,
}

/// Packets that are missing between two times of the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gap {
    pub from_us: u64,
    pub to_us: u64,
    pub packets: u64,
}

impl Gap {
    pub fn new(from: Micros, to: Micros, packets: u64) -> Self {
        Self { from_us: from.0, to_us: to.0, packets }
    }
}

impl Losses {
    pub fn of(&self, sender: Sender) -> &[Gap] {
        match sender {
            Sender::Client => &self.client,
            Sender::Server => &self.server,
        }
    }

    pub fn packets(&self) -> BySender {
        let sum = |gaps: &[Gap]| gaps.iter().fold(0, |sum, gap| gap.packets.saturating_add(sum));
        BySender { client: sum(&self.client), server: sum(&self.server) }
    }
}
