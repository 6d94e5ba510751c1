//! A gauge over time, whose highest value in any range is quick to find.

use std::ops::Range;

use acreplay_sim::FrameNumber;

const GROUP: usize = 16;
const LEVELS: usize = 6;

#[derive(Default)]
pub(super) struct Peaks {
    /// Where the value changes. It starts as 0.
    frames: Vec<FrameNumber>,
    /// The values from those frames on, then the highest of each group of the level before.
    levels: [Vec<u32>; LEVELS],
}

impl Peaks {
    /// Frames must come in order.
    pub(super) fn set(&mut self, frame: FrameNumber, value: usize) {
        let value = u32::try_from(value).unwrap_or(u32::MAX);
        if self.levels[0].last().copied().unwrap_or(0) == value {
            return;
        }
        let mut place = self.frames.len();
        self.frames.push(frame);
        for level in &mut self.levels {
            match level.get_mut(place) {
                Some(highest) => *highest = value.max(*highest),
                None => level.push(value),
            }
            place /= GROUP;
        }
    }

    pub(super) fn highest(&self, frames: &Range<FrameNumber>) -> usize {
        if frames.is_empty() {
            return 0;
        }
        let first = self.frames.partition_point(|frame| *frame <= frames.start).saturating_sub(1);
        let end = self.frames.partition_point(|frame| *frame < frames.end);
        self.highest_on(0, first..end) as usize
    }

    fn highest_on(&self, level: usize, places: Range<usize>) -> u32 {
        let of =
            |places: Range<usize>| self.levels[level][places].iter().copied().max().unwrap_or(0);
        let groups = places.start.div_ceil(GROUP)..places.end / GROUP;
        if groups.is_empty() || level + 1 == LEVELS {
            return of(places);
        }
        let edges = of(places.start..groups.start * GROUP).max(of(groups.end * GROUP..places.end));
        edges.max(self.highest_on(level + 1, groups))
    }
}
