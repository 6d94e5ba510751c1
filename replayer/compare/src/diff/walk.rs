//! Reads two sides a frame at a time, and describes the frames on which they differ.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_replayer::{
    Divergence, KindCounts, Replay, Result, RunComparison, RunFrame, StoredFrames,
};
use acreplay_sim::{FrameNumber, Simulation, Subsystem};
use serde::Serialize;

use super::{Difference, Evidence, Happening, Side, cause, state};

/// One side, a frame at a time.
pub(super) enum Reader {
    Replay(Box<Replay>),
    Stored(Box<StoredFrames>),
}

impl Reader {
    /// `None` for an observed run.
    pub(super) fn of(side: &Side) -> Option<Self> {
        let replay = side.replayer.as_ref().map(|it| Self::Replay(Box::new(it.start())));
        let run = side.run.as_ref().filter(|_| side.is_modelled());
        replay.or_else(|| Some(Self::Stored(Box::new(StoredFrames::new(&side.session, run?)))))
    }

    /// Frames must be read in order, from 0.
    pub(super) fn read(&mut self, frame: FrameNumber) -> Result<()> {
        match self {
            Self::Replay(replay) => replay.step().map(drop),
            Self::Stored(frames) => frames.read(frame),
        }
    }

    /// The frame last read.
    pub(super) fn frame(&self) -> RunFrame<'_> {
        match self {
            Self::Replay(replay) => RunFrame::of(replay.simulation()),
            Self::Stored(frames) => frames.frame(),
        }
    }

    fn simulation(&self) -> Option<&Simulation> {
        if let Self::Replay(replay) = self { Some(replay.simulation()) } else { None }
    }

    /// `place` is an index into the frame's events.
    pub(super) fn happening(&self, place: usize) -> Happening {
        let sentence = self.simulation().map(|it| it.events()[place].kind.to_string());
        Happening::new(&self.frame().events()[place], sentence)
    }
}

/// Every frame on which two sides differ, in order. There are none if either is an observed run.
///
/// Digests never agree again once they differ, so after the first difference only events count.
pub struct Differences {
    readers: Option<[Reader; 2]>,
    unread: Range<u64>,
    comparison: RunComparison,
    early_end: Option<FrameNumber>,
}

impl Differences {
    pub fn new(a: &Side, b: &Side) -> Self {
        Self {
            readers: Reader::of(a).zip(Reader::of(b)).map(Into::into),
            unread: 0..a.common_window(b).end.0,
            comparison: RunComparison::new([a.window.start, b.window.start]),
            early_end: RunComparison::early_end([a, b].map(|it| (&it.session, &it.window))),
        }
    }

    fn find_next(&mut self) -> Result<Option<Difference>> {
        let Some([a, b]) = &mut self.readers else { return Ok(None) };
        for frame in self.unread.by_ref().map(FrameNumber) {
            a.read(frame)?;
            b.read(frame)?;
            if let Some(divergence) = self.comparison.frame(frame, [a.frame(), b.frame()]) {
                return Ok(Some(describe(divergence, a, b)));
            }
        }
        Ok(self.early_end.take().map(|frame| Difference::new(frame, Evidence::Length)))
    }
}

fn describe(found: Divergence, a: &Reader, b: &Reader) -> Difference {
    let evidence = if found.exact { Evidence::Event } else { Evidence::Digest };
    let mut difference = Difference::new(found.frame, evidence);
    difference.a.event = found.places[0].map(|place| a.happening(place));
    difference.b.event = found.places[1].map(|place| b.happening(place));
    difference.earliest_frame = found.earliest_frame;
    (difference.subsystem, difference.entity) = (found.subsystem, found.entity);
    if let Some(subsystem) = found.subsystem.filter(|_| !found.exact)
        && let Some(simulations) = a.simulation().zip(b.simulation())
    {
        state::describe(&mut difference, subsystem, simulations.into());
    }
    difference
}

impl Iterator for Differences {
    type Item = Result<Difference>;

    fn next(&mut self) -> Option<Self::Item> {
        self.find_next().inspect_err(|_| self.readers = None).transpose()
    }
}

/// All the differences of two sides, counted.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct DifferenceCounts {
    /// Those on which events differ.
    pub(crate) frames: u64,
    /// By kind of event.
    pub(crate) kinds: BTreeMap<String, KindCounts>,
}

/// The first of [`Differences`], with the causes of each side's event, and the counts of all.
pub(crate) fn find_differences(
    [a, b]: [&Side; 2],
    ignored: &[Subsystem],
) -> Result<(Option<Difference>, DifferenceCounts)> {
    let _span = tracing::info_span!("find differences").entered();
    let mut all = Differences::new(a, b);
    all.comparison = all.comparison.ignoring(ignored);
    let (mut first, mut counts) = (None, DifferenceCounts::default());
    while let Some(difference) = all.find_next()? {
        if let Some([a, b]) =
            all.readers.as_ref().filter(|_| difference.evidence == Evidence::Event)
        {
            counts.frames += 1;
            all.comparison.count_kinds([a.frame(), b.frame()], &mut counts.kinds);
        }
        first.get_or_insert(difference);
    }
    if let Some(difference) = &mut first {
        cause::trace(a, &mut difference.a)?;
        cause::trace(b, &mut difference.b)?;
    }
    Ok((first, counts))
}
