//! When something happened, within a range of frames.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_sim::FrameNumber;

/// Above this many frames with an occurrence, a series gives only its total.
const MOST_POINTS: u64 = 5_000_000;
const BURST_FRAMES: u64 = FrameNumber::PER_SECOND / 2;

/// `count` occurrences on each of `frames` frames, `stride` apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beat {
    pub(super) first: u64,
    pub(super) stride: u64,
    pub(super) frames: u64,
    pub(super) count: u64,
}

/// A frame, and how often it happened there.
pub(super) type Point = (u64, u64);

#[derive(Clone, Debug, Default)]
pub(super) struct Series {
    beats: Vec<Beat>,
    total: u64,
    points: u64,
    has_untimed: bool,
}

impl Series {
    /// Adds the part of `beat` that lies in `range`.
    pub(super) fn add(&mut self, beat: Beat, range: &Range<u64>) {
        let stride = beat.stride.max(1);
        let before =
            |frame: u64| frame.saturating_sub(beat.first).div_ceil(stride).min(beat.frames);
        let frames = before(range.end).saturating_sub(before(range.start));
        if frames == 0 || beat.count == 0 {
            return;
        }
        self.total = self.total.saturating_add(frames.saturating_mul(beat.count));
        self.points = self.points.saturating_add(frames);
        if self.points <= MOST_POINTS {
            let first = beat.first + before(range.start) * stride;
            self.beats.push(Beat { first, stride, frames, ..beat });
        }
    }

    pub(super) fn add_untimed(&mut self, count: u64) {
        self.total = self.total.saturating_add(count);
        self.has_untimed |= count > 0;
    }

    pub(super) fn total(&self) -> u64 {
        self.total
    }

    /// In order of frame, or why they are unknown.
    pub(super) fn points(&self) -> Result<Vec<Point>, String> {
        if self.has_untimed {
            return Err(UNTIMED.to_owned());
        }
        if self.points > MOST_POINTS {
            return Err(format!("it happens on more than {MOST_POINTS} frames; give a `range`"));
        }
        let mut points = BTreeMap::new();
        for beat in &self.beats {
            for number in 0..beat.frames {
                let count: &mut u64 = points.entry(beat.first + number * beat.stride).or_default();
                *count = count.saturating_add(beat.count);
            }
        }
        Ok(points.into_iter().collect())
    }
}

pub(super) const UNTIMED: &str = "the run has totals without frames";

/// The frame on which the count so far first goes above `most`.
pub(super) fn first_above(points: &[Point], most: f64) -> Option<u64> {
    let mut so_far = 0.0;
    let surplus = points.iter().find(|(_, count)| {
        so_far += *count as f64;
        so_far > most
    });
    surplus.map(|(frame, _)| *frame)
}

/// The earliest half second with the most occurrences: its first frame, and how many.
pub(super) fn largest_burst(points: &[Point]) -> Option<Point> {
    let from = |index: usize| {
        let start = points[index].0;
        let inside = points[index..].iter().take_while(|(frame, _)| frame - start < BURST_FRAMES);
        (start, inside.fold(0, |sum: u64, (_, count)| sum.saturating_add(*count)))
    };
    (0..points.len()).rev().map(from).max_by_key(|(_, size)| *size)
}

/// The frame from which the two counts so far never again satisfy `holds`.
pub(super) fn parting(of: &[Point], to: &[Point], holds: impl Fn(f64) -> bool) -> Option<u64> {
    let mut frames: BTreeMap<u64, [f64; 2]> = BTreeMap::new();
    for (side, points) in [of, to].into_iter().enumerate() {
        for &(frame, count) in points {
            frames.entry(frame).or_default()[side] = count as f64;
        }
    }
    let (mut so_far, mut since) = ([0.0; 2], None);
    for (frame, counts) in frames {
        so_far = [so_far[0] + counts[0], so_far[1] + counts[1]];
        since = since.or(Some(frame)).filter(|_| !holds(so_far[0] / so_far[1]));
    }
    since
}
