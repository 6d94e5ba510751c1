//! The frame that every pane shows, and how it moves by itself.

use std::ops::Range;
use std::time::Instant;

use acreplay_replayer::Moment;
use acreplay_sim::FrameNumber;

/// Speeds are powers of two.
const SPEEDS: Range<i32> = -3..9;
/// The timeline zooms in no further than this many frames.
const NARROWEST: u64 = 30;

/// Where the cursor goes once the index has got that far.
pub enum Goal {
    /// It stays there while a recording grows.
    End,
    Moment(Moment),
    FirstDifference,
}

#[derive(Default)]
pub struct Cursor {
    pub(crate) frame: FrameNumber,
    pub goal: Option<Goal>,
    playing: bool,
    /// When playback was last advanced, and the part of a frame that was left over.
    clock: Option<(Instant, f64)>,
    speed: i32,
    zoom: u32,
}

impl Cursor {
    pub fn is_playing(&self) -> bool {
        self.playing
    }

    pub(crate) fn set_playing(&mut self, playing: bool) {
        (self.playing, self.clock) = (playing, None);
    }

    pub fn speed(&self) -> f64 {
        2f64.powi(self.speed)
    }

    pub fn change_speed(&mut self, steps: i32) {
        self.speed = (self.speed + steps).clamp(SPEEDS.start, SPEEDS.end - 1);
    }

    /// How many frames have become due since the last call.
    pub(crate) fn frames_due(&mut self, now: Instant) -> u64 {
        let (then, left_over) = self.clock.unwrap_or((now, 0.0));
        let seconds = now.saturating_duration_since(then).as_secs_f64();
        let frames = left_over + seconds * self.speed() * FrameNumber::PER_SECOND as f64;
        self.clock = Some((now, frames.fract()));
        frames as u64
    }

    /// How many frames the timeline shows of a session this long.
    pub fn span(&self, frames: u64) -> u64 {
        (frames >> self.zoom).max(1)
    }

    pub(crate) fn zoom(&mut self, steps: i32, frames: u64) {
        let deepest = (frames / NARROWEST).max(1).ilog2();
        self.zoom = self.zoom.saturating_add_signed(steps).min(deepest);
    }
}
