//! Session time. It never goes backwards, whatever the server's clock does.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Frame n is n/60 s after the session's first datagram.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct FrameNumber(pub u64);

impl FrameNumber {
    pub const PER_SECOND: u64 = 60;
    /// Later than any session lasts.
    pub(crate) const NEVER: Self = Self(u64::MAX - 1);

    /// The first frame at or after a time.
    pub const fn at_micros(micros: u64) -> Self {
        Self((micros as u128 * Self::PER_SECOND as u128).div_ceil(1_000_000) as u64)
    }

    /// The latest whole microsecond that still belongs to this frame.
    pub const fn micros(self) -> u64 {
        (self.0 as u128 * 1_000_000 / Self::PER_SECOND as u128) as u64
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / Self::PER_SECOND as f64
    }

    #[must_use]
    pub const fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    pub(crate) fn seconds_since(self, earlier: Self) -> f64 {
        Self(self.0.saturating_sub(earlier.0)).seconds()
    }

    /// Scripts, particles and sky objects update on every second frame.
    pub(crate) const fn is_update(self) -> bool {
        self.0.is_multiple_of(2)
    }

    /// This frame if it updates, else the next.
    pub(crate) fn update(self) -> Self {
        Self(self.min(Self::NEVER).0.next_multiple_of(2))
    }

    /// The first update at or after a time. Not a number means never.
    pub(crate) fn update_at(seconds: f64) -> Self {
        // Keeps 0.1 + 0.2 s on the frame where it belongs.
        const ROUNDING: f64 = 1e-6;
        if seconds.is_nan() {
            return Self::NEVER;
        }
        Self((seconds * Self::PER_SECOND as f64 - ROUNDING).ceil() as u64).update()
    }

    /// The first update that is more than `seconds` after this frame.
    pub(crate) fn update_beyond(self, seconds: f64) -> Self {
        const ONE_FRAME_AT_MOST: f64 = 1e-5;
        Self::update_at(self.seconds() + seconds.max(0.0) + ONE_FRAME_AT_MOST)
    }
}

impl fmt::Display for FrameNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
