//! What expectations ask about the frames of a series.

use std::collections::BTreeMap;

use acreplay_replayer::Series;
use acreplay_sim::FrameNumber;

/// Above this many frames with an occurrence, a series gives only its total.
const MOST_POINTS: u64 = 5_000_000;
const BURST_FRAMES: u64 = FrameNumber::PER_SECOND / 2;

/// A frame, and how often it happened there.
pub(super) type Point = (u64, u64);

/// In order of frame, or why they are unknown.
pub(super) fn points(series: &Series) -> Result<Vec<Point>, String> {
    let frames = series.spans().ok_or(UNTIMED)?.iter().map(|span| span.frames);
    if frames.fold(0, u64::saturating_add) > MOST_POINTS {
        return Err(format!("it happens on more than {MOST_POINTS} frames; give a `range`"));
    }
    Ok(series.by_period(0, 1).into_iter().flatten().collect())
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
