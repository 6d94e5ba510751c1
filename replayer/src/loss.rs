//! The packets that a session lacks, and the words for them.

use std::fmt;

use acreplay_db::{BySender, Gap, Losses, Session};
use acreplay_sim::FrameNumber;

use crate::{Result, Traffic};

/// The packets that the session lacks. In a trim, only those of its window count.
///
/// This reads every datagram if the recorder stored no count, as after a crash or in a session from
/// release 0.1.0.
pub fn losses(session: &Session) -> Result<Losses> {
    let facts = session.facts()?;
    if let Some(losses) = facts.outcome.and_then(|outcome| outcome.losses) {
        return Ok(losses);
    }
    let _span = tracing::info_span!("count lost packets").entered();
    let mut traffic = Traffic::with_window(session, facts.window.as_ref());
    traffic.try_for_each(|arrival| arrival.map(drop))?;
    Ok(traffic.losses())
}

/// A sentence on what is lost, without its capital and full stop. `None` if nothing is.
pub fn warning(losses: &Losses) -> Option<String> {
    let lost = Lost::in_gaps(losses.client.iter().chain(&losses.server))?;
    let BySender { client, server } = losses.packets();
    Some(format!("{lost}: {client} from the client, {server} from the server"))
}

/// Some gaps together. It prints as `3 packets were lost between 0m01.00s and 0m02.50s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lost {
    pub packets: u64,
    pub from: FrameNumber,
    pub to: FrameNumber,
}

impl Lost {
    pub fn in_gap(gap: &Gap) -> Self {
        let [from, to] = [gap.from_us, gap.to_us].map(FrameNumber::at_micros);
        Self { packets: gap.packets, from, to }
    }

    /// `None` if there are no gaps.
    pub fn in_gaps<'a>(gaps: impl IntoIterator<Item = &'a Gap>) -> Option<Self> {
        gaps.into_iter().map(Self::in_gap).reduce(|a, b| Self {
            packets: a.packets.saturating_add(b.packets),
            from: a.from.min(b.from),
            to: a.to.max(b.to),
        })
    }
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.packets {
            1 => write!(f, "1 packet was lost"),
            packets => write!(f, "{packets} packets were lost"),
        }?;
        match self.from == self.to {
            true => write!(f, " at {}", self.to.clock()),
            false => write!(f, " between {} and {}", self.from.clock(), self.to.clock()),
        }
    }
}
