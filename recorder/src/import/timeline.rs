//! From capture times, which may repeat, step back or leap, to a session's steady time.

use std::net::IpAddr;

use acreplay_db::{Micros, UnixMicros};
use acreplay_protocol::{Recent, Route};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const SECOND: i64 = 1_000_000;
/// Frames from several interfaces are written up to this far out of order.
const LONGEST_REORDERING: i64 = SECOND;
const LONGEST_GAP: i64 = 24 * 3600 * SECOND;
/// A datagram in the same slot as its twin, or in the next, was captured twice. The retail client
/// really does repeat itself after 300 ms.
const SLOT: i64 = 50_000;

#[derive(Default)]
pub(super) struct Twins(Recent);

impl Twins {
    /// Whether this is the first capture of a datagram.
    pub(super) fn is_first(&mut self, time: UnixMicros, route: Route, bytes: &[u8]) -> bool {
        let host = match route.server.ip() {
            IpAddr::V4(ip) => ip.to_bits().into(),
            IpAddr::V6(ip) => ip.to_bits() as u64,
        };
        let ports = u64::from(route.client.port()) << 48 | u64::from(route.server.port()) << 32;
        let content = xxh3_64_with_seed(bytes, host ^ ports);
        let in_slot = |step: i64| content.wrapping_add_signed(time.0 / SLOT + step).to_le_bytes();
        !self.0.contains(&in_slot(-1))
            && !self.0.contains(&in_slot(1))
            && self.0.insert(&in_slot(0))
    }
}

/// The capture's clock was set, or two unrelated captures meet.
pub(super) struct Jump {
    pub(super) file: usize,
    at: Micros,
    micros: i64,
}

impl std::fmt::Display for Jump {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (at, seconds) = (self.at.seconds(), self.micros.unsigned_abs() as f64 / 1e6);
        let direction = if self.micros < 0 { "backwards" } else { "ahead" };
        if self.micros.abs() > LONGEST_GAP {
            write!(f, "time jumps {direction} by {:.1} days", seconds / 86_400.0)?;
        } else {
            write!(f, "time jumps {direction} by {seconds:.1} s")?;
        }
        write!(f, " at {at:.1} s into the session, which carries on without the jump")
    }
}

#[derive(Default)]
pub(super) struct Timeline {
    /// The latest capture time, and the session time that it stands for.
    latest: Option<UnixMicros>,
    now: Micros,
    pub(super) first_jump: Option<Jump>,
    pub(super) jumps: u64,
}

impl Timeline {
    /// `time` is never negative.
    pub(super) fn place(&mut self, time: UnixMicros, file: usize) -> Micros {
        let latest = self.latest.get_or_insert(time);
        match time.0 - latest.0 {
            step @ 0..=LONGEST_GAP => self.now.0 = self.now.0.saturating_add(step as u64),
            step if (-LONGEST_REORDERING..0).contains(&step) => return self.now,
            micros => {
                self.jumps += 1;
                self.first_jump.get_or_insert(Jump { file, at: self.now, micros });
            }
        }
        *latest = time;
        self.now
    }

    pub(super) fn now(&self) -> Micros {
        self.now
    }
}
