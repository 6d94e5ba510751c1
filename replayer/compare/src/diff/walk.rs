//! Reading two sides in step.

use std::iter::Peekable;
use std::ops::Range;

use acreplay_db::{self as db, FrameValues, Items};
use acreplay_replayer::{Divergence, Replay, Result, stored_event};
use acreplay_sim::{FrameNumber, Simulation, Subsystem};

use super::{Difference, Evidence, Happening, Side, cause, state};

/// One side, a frame at a time.
pub(super) struct Reader {
    source: Source,
    /// Those of the frame last read.
    pub(super) events: Vec<db::Event>,
    checkpoint: Option<FrameValues>,
}

enum Source {
    Replay(Box<Replay>),
    Stored(Box<Peekable<Items<db::Event>>>, Box<Peekable<Items<FrameValues>>>),
}

impl Reader {
    /// `None` for an observed run.
    pub(super) fn of(side: &Side) -> Option<Self> {
        let source = match (&side.replayer, &side.run) {
            (Some(replayer), _) => Source::Replay(Box::new(replayer.start())),
            (None, Some(run)) if side.is_modelled() => Source::Stored(
                Box::new(side.session.events(run.id).peekable()),
                Box::new(side.session.checkpoints(run.id).peekable()),
            ),
            _ => return None,
        };
        Some(Self { source, events: Vec::new(), checkpoint: None })
    }

    /// Frames must be read in order, from 0.
    pub(super) fn read(&mut self, frame: FrameNumber) -> Result<()> {
        self.events.clear();
        match &mut self.source {
            Source::Replay(replay) => {
                self.events.extend(replay.step()?.into_iter().flatten().map(stored_event));
            }
            Source::Stored(events, checkpoints) => {
                while let Some(event) = due(events, |it| it.frame <= frame.0)? {
                    self.events.push(event);
                }
                self.checkpoint = due(checkpoints, |it| it.frame <= frame.0)?;
            }
        }
        Ok(())
    }

    fn simulation(&self) -> Option<&Simulation> {
        match &self.source {
            Source::Replay(replay) => Some(replay.simulation()),
            Source::Stored(..) => None,
        }
    }

    fn digest(&self, subsystem: Subsystem) -> Option<u64> {
        let stored = || {
            let mut values = self.checkpoint.as_ref()?.values.iter();
            values.find(|(name, _)| name == subsystem.name()).map(|(_, digest)| *digest)
        };
        self.simulation().map(|it| it.digests().of(subsystem)).or_else(stored)
    }

    /// `place` is an index into `events`.
    pub(super) fn happening(&self, place: usize) -> Happening {
        let sentence = self.simulation().map(|it| it.events()[place].kind.to_string());
        Happening::new(&self.events[place], sentence)
    }
}

fn due<T>(items: &mut Peekable<Items<T>>, is_due: impl Fn(&T) -> bool) -> db::Result<Option<T>> {
    items.next_if(|item| item.as_ref().map_or(true, is_due)).transpose()
}

/// Every frame on which two sides differ, in order. There are none if either is an observed run.
///
/// Digests never agree again once they have parted, so after the first difference only events count.
pub struct Differences {
    readers: Option<[Reader; 2]>,
    next: FrameNumber,
    compared: Range<FrameNumber>,
    /// The frame after the last one whose digests agreed, while digests still say something.
    unchecked_from: Option<FrameNumber>,
    lengths_differ: bool,
}

impl Differences {
    pub fn new(a: &Side, b: &Side) -> Self {
        // A trim drops traffic from before its window, so its digests are not the original's.
        let is_same_cut = a.window.start == b.window.start;
        let common = a.common_window(b);
        let is_trim = |side: &Side| side.session.facts().is_ok_and(|it| it.window.is_some());
        Self {
            readers: Reader::of(a).zip(Reader::of(b)).map(Into::into),
            next: FrameNumber(0),
            compared: if is_same_cut { FrameNumber(0)..common.end } else { common },
            unchecked_from: is_same_cut.then_some(FrameNumber(0)),
            lengths_differ: a.window.end != b.window.end && !is_trim(a) && !is_trim(b),
        }
    }

    fn find_next(&mut self) -> Result<Option<Difference>> {
        let Some([a, b]) = &mut self.readers else { return Ok(None) };
        while self.next < self.compared.end {
            let frame = self.next;
            self.next = frame.next();
            a.read(frame)?;
            b.read(frame)?;
            if frame < self.compared.start {
                continue;
            }
            let difference = in_events(frame, a, b)
                .or_else(|| in_digests(frame, a, b, &mut self.unchecked_from));
            if difference.is_some() {
                self.unchecked_from = None;
                return Ok(difference);
            }
        }
        let lengths_differ = std::mem::take(&mut self.lengths_differ);
        Ok(lengths_differ.then(|| Difference::new(self.next, Evidence::Length)))
    }
}

fn in_events(frame: FrameNumber, a: &Reader, b: &Reader) -> Option<Difference> {
    let divergence = Divergence::in_events(frame, [&a.events, &b.events])?;
    let mut difference = Difference::new(frame, Evidence::Event);
    difference.a.event = divergence.places[0].map(|place| a.happening(place));
    difference.b.event = divergence.places[1].map(|place| b.happening(place));
    (difference.subsystem, difference.entity) = (divergence.subsystem, divergence.entity);
    Some(difference)
}

fn in_digests(
    frame: FrameNumber,
    a: &Reader,
    b: &Reader,
    unchecked_from: &mut Option<FrameNumber>,
) -> Option<Difference> {
    let earliest_frame = (*unchecked_from)?;
    for &subsystem in Subsystem::ALL {
        if a.digest(subsystem)? != b.digest(subsystem)? {
            let mut difference = Difference::new(frame, Evidence::Digest);
            (difference.earliest_frame, difference.subsystem) = (earliest_frame, Some(subsystem));
            if let Some(simulations) = a.simulation().zip(b.simulation()) {
                state::describe(&mut difference, subsystem, simulations.into());
            }
            return Some(difference);
        }
    }
    *unchecked_from = Some(frame.next());
    None
}

impl Iterator for Differences {
    type Item = Result<Difference>;

    fn next(&mut self) -> Option<Self::Item> {
        self.find_next().inspect_err(|_| self.readers = None).transpose()
    }
}

/// The first of [`Differences`], with the causes of each side's event.
pub(crate) fn first_difference(a: &Side, b: &Side) -> Result<Option<Difference>> {
    let _span = tracing::info_span!("find first difference").entered();
    let Some(mut difference) = Differences::new(a, b).next().transpose()? else { return Ok(None) };
    cause::trace(a, &mut difference.a)?;
    cause::trace(b, &mut difference.b)?;
    Ok(Some(difference))
}
