//! From capture times, which may repeat, step back or leap, to a session's steady time.

use acreplay_db::{Micros, UnixMicros};

const SECOND: i64 = 1_000_000;
/// Frames from several interfaces are written up to this far out of order.
const LONGEST_REORDERING: i64 = SECOND;
const LONGEST_GAP: i64 = 24 * 3600 * SECOND;
/// A silence of this length, which rounds to two hours, is kept and reported.
const LONG_SILENCE: i64 = 90 * 60 * SECOND;

/// A step in the capture's time: its clock was set, or nothing was captured for long.
pub(super) struct Jump {
    pub(super) file: usize,
    at: Micros,
    micros: i64,
}

impl std::fmt::Display for Jump {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (at, seconds) = (self.at.seconds(), self.micros.unsigned_abs() as f64 / 1e6);
        if (0..=LONGEST_GAP).contains(&self.micros) {
            let hours = seconds / 3600.0;
            return write!(
                f,
                "a gap of {hours:.1} hours without game traffic starts {at:.1} s into the \
                 session, and a replay runs on through it"
            );
        }
        let direction = if self.micros < 0 { "backwards" } else { "ahead" };
        if self.micros.abs() > LONGEST_GAP {
            write!(f, "time jumps {direction} by {:.1} days", seconds / 86_400.0)?;
        } else {
            write!(f, "time jumps {direction} by {seconds:.1} s")?;
        }
        write!(f, " at {at:.1} s into the session, which carries on without the jump")
    }
}

/// The first of a kind of jump, and how many there are.
#[derive(Default)]
pub(super) struct Jumps {
    pub(super) first: Option<Jump>,
    pub(super) count: u64,
}

impl Jumps {
    fn add(&mut self, jump: Jump) {
        self.first.get_or_insert(jump);
        self.count += 1;
    }
}

#[derive(Default)]
pub(super) struct Timeline {
    /// The latest capture time, and the session time that it stands for.
    latest: Option<UnixMicros>,
    now: Micros,
    /// The jumps that are taken out, and the long silences that are kept.
    pub(super) jumps: Jumps,
    pub(super) silences: Jumps,
}

impl Timeline {
    /// `time` is never negative.
    pub(super) fn place(&mut self, time: UnixMicros, file: usize) -> Micros {
        let latest = self.latest.get_or_insert(time);
        match time.0 - latest.0 {
            step @ 0..=LONGEST_GAP => {
                if step >= LONG_SILENCE {
                    self.silences.add(Jump { file, at: self.now, micros: step });
                }
                self.now.0 = self.now.0.saturating_add(step as u64);
            }
            step if (-LONGEST_REORDERING..0).contains(&step) => return self.now,
            micros => self.jumps.add(Jump { file, at: self.now, micros }),
        }
        *latest = time;
        self.now
    }

    pub(super) fn now(&self) -> Micros {
        self.now
    }
}
