//! Finds the frames on which two runs differ. `replay`, `diff`, `trim` and the workbench all use
//! this one rule.

mod events;
mod frame;

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_db::Session;
use acreplay_sim::{FrameNumber, Subsystem};
use serde::Serialize;

pub use self::events::{KindCounts, is_unmatched};
pub use self::frame::{RunFrame, StoredFrames};

/// A frame on which a replay differs from a stored run, or any run from another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Divergence {
    pub frame: FrameNumber,
    /// False if only a digest differs, so that the two parted at or before `frame`.
    pub exact: bool,
    /// The first frame on which they may have parted. A stored run has digests for few frames.
    #[serde(skip)]
    pub earliest_frame: FrameNumber,
    pub subsystem: Option<Subsystem>,
    /// The event on each side, as its kind and its fields. `None` where that side has none.
    pub stored: Option<String>,
    pub replayed: Option<String>,
    /// Where those two are among the events of the frame.
    #[serde(skip)]
    pub places: [Option<usize>; 2],
    /// The object, static, sky object or landblock that they are about.
    pub entity: Option<String>,
}

/// Compares two runs, given a frame at a time and in order.
///
/// Digests never agree again once they differ, so after the first difference only events count.
#[derive(Clone, Debug)]
pub struct RunComparison {
    start: FrameNumber,
    /// The frame after the last one whose digests agreed. `None` once digests say nothing.
    unchecked_from: Option<FrameNumber>,
    ignored: Vec<Subsystem>,
}

impl RunComparison {
    /// For runs whose windows start on these frames.
    pub fn new([a, b]: [FrameNumber; 2]) -> Self {
        // A trim drops traffic from before its window, so its digests are not the original's.
        match a == b {
            true => {
                Self { unchecked_from: Some(FrameNumber(0)), ..Self::of_events(FrameNumber(0)) }
            }
            false => Self::of_events(a.max(b)),
        }
    }

    /// Leaves out digests, and the frames before `start`.
    pub fn of_events(start: FrameNumber) -> Self {
        Self { start, unchecked_from: None, ignored: Vec::new() }
    }

    #[must_use]
    pub fn ignoring(self, subsystems: &[Subsystem]) -> Self {
        Self { ignored: subsystems.to_vec(), ..self }
    }

    /// Adds the differences of a frame that has some.
    pub fn count_kinds(&self, runs: [RunFrame; 2], kinds: &mut BTreeMap<String, KindCounts>) {
        events::count_kinds(runs, &self.ignored, kinds);
    }

    /// Where the shorter of two runs ends, if that is a difference. A trim is meant to end early.
    pub fn early_end(runs: [(&Session, &Range<FrameNumber>); 2]) -> Option<FrameNumber> {
        let has_trim = runs.iter().any(|it| it.0.facts().is_ok_and(|facts| facts.window.is_some()));
        let [a, b] = runs.map(|(_, window)| window.end);
        (a != b && !has_trim).then_some(a.min(b))
    }

    pub fn frame(&mut self, frame: FrameNumber, runs: [RunFrame; 2]) -> Option<Divergence> {
        if frame < self.start {
            return None;
        }
        let found = events::compare(frame, runs, &self.ignored)
            .or_else(|| self.compare_digests(frame, runs))?;
        self.unchecked_from = None;
        Some(found)
    }

    fn compare_digests(&mut self, frame: FrameNumber, [a, b]: [RunFrame; 2]) -> Option<Divergence> {
        let earliest_frame = self.unchecked_from?;
        // The digests of scripts and emitters include those of the sky.
        let is_ignored = |it: &Subsystem| {
            self.ignored.contains(it)
                || *it >= Subsystem::Sky && self.ignored.contains(&Subsystem::Sky)
        };
        for &subsystem in Subsystem::ALL.iter().filter(|it| !is_ignored(it)) {
            if a.digest(subsystem)? != b.digest(subsystem)? {
                return Some(Divergence {
                    frame,
                    exact: false,
                    earliest_frame,
                    subsystem: Some(subsystem),
                    stored: None,
                    replayed: None,
                    places: [None; 2],
                    entity: None,
                });
            }
        }
        self.unchecked_from = Some(frame.next());
        None
    }
}
