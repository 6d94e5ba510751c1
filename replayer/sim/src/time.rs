//! Session time. It never goes backwards, whatever the server's clock does.

use serde::{Deserialize, Serialize};

/// Frame n is n/60 s after the session's first datagram.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    derive_more::Display,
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

    /// Its time in a form that [`parse_seconds`] reads, such as `3m10.50s`.
    pub fn clock(self) -> String {
        let hundredths = self.micros() / 10_000;
        let (hours, minutes) = (hundredths / 360_000, hundredths / 6_000 % 60);
        let seconds = (hundredths % 6_000) as f64 / 100.0;
        match (hours, minutes) {
            (0, 0) => format!("{seconds:.2}s"),
            (0, _) => format!("{minutes}m{seconds:05.2}s"),
            _ => format!("{hours}h{minutes:02}m{seconds:05.2}s"),
        }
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
        // `ceil` is a library call on plain x86-64, and this is on the path of every particle.
        let frames = seconds * Self::PER_SECOND as f64 - ROUNDING;
        if (0.0..f64::from(u32::MAX)).contains(&frames) {
            // Conversions of 64 unsigned bits are slow there too.
            let whole = frames as u32;
            return Self(u64::from(whole) + u64::from(f64::from(whole) < frames)).update();
        }
        let whole = frames as u64;
        Self(whole.saturating_add(u64::from((whole as f64) < frames))).update()
    }

    /// The first update that is more than `seconds` after this frame.
    pub(crate) fn update_beyond(self, seconds: f64) -> Self {
        const ONE_FRAME_AT_MOST: f64 = 1e-5;
        Self::update_at(self.seconds() + seconds.max(0.0) + ONE_FRAME_AT_MOST)
    }
}

/// Reads `90s`, `1.5s`, `250ms`, `3m10s` or `1h`.
pub fn parse_seconds(text: &str) -> Option<f64> {
    let text = text.to_lowercase();
    let (mut rest, mut seconds) = (text.trim(), None);
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(char::is_alphabetic)?);
        let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
        let (unit, scale) = units.into_iter().find(|(unit, _)| tail.starts_with(unit))?;
        let number = number.trim().parse().ok().filter(|number: &f64| *number >= 0.0)?;
        seconds = Some(seconds.unwrap_or(0.0) + number * scale);
        rest = &tail[unit.len()..];
    }
    seconds
}
