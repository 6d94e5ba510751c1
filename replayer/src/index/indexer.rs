//! Replays a session in batches, and goes on as a recording grows.

use std::ops::Range;

use acreplay_db::{Losses, Session};
use acreplay_sim::{Digests, Event, FrameNumber, Gauges, Simulation};

use crate::{Arrival, Replayer, Result, Traffic};

/// Work is counted in actor updates. The weights below are rough costs in that unit.
pub(super) const BATCH_WORK: u64 = 8_000;
const INPUT_WORK: u64 = 8;
const EVENT_WORK: u64 = 4;
const FRAME_WORK: u64 = 1;
/// Between snapshots, for each object and actor. Copying them then stays a small share of the time.
const COPY_WORK: u64 = 4;

/// Events and datagrams together. The index holds them all in memory.
const MAX_ENTRIES: u64 = 25_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    Reading,
    /// Up to date with a recording that is not finished.
    Waiting,
    Complete,
    /// Says why the index ends before the session does.
    Stopped(String),
}

/// What some consecutive frames brought.
#[derive(Default)]
pub(super) struct Frames {
    pub(super) events: Vec<Event>,
    pub(super) arrivals: Vec<Arrival>,
    /// For the frames on which emitters or particles changed in number.
    pub(super) gauges: Vec<(FrameNumber, Gauges)>,
    /// For the frames on which they changed.
    pub(super) digests: Vec<(FrameNumber, Digests)>,
}

/// For [`Index::extend`](super::Index::extend).
pub struct Batch {
    pub(super) frames: Frames,
    /// How many frames there are with these.
    pub(super) frames_so_far: u64,
    /// After the last of the frames, if enough work has been done to pay for a copy.
    pub(super) snapshot: Option<Simulation>,
    /// Since frame 0.
    pub(super) work: u64,
    /// Of the session's window, as far as it is known.
    pub(super) end: FrameNumber,
    pub(super) progress: Progress,
    /// Since frame 0.
    pub(super) losses: Losses,
}

impl Batch {
    pub fn progress(&self) -> &Progress {
        &self.progress
    }
}

/// Gives `None` when it has nothing to add, which for an unfinished recording means "not yet".
pub struct Indexer {
    session: Session,
    traffic: Traffic,
    /// Read, and not yet due.
    ahead: Option<Arrival>,
    simulation: Simulation,
    /// The end of the frames that have all their datagrams.
    end: FrameNumber,
    finished: bool,
    work: u64,
    /// `work` at the latest snapshot.
    copied_at: u64,
    entries: u64,
    progress: Progress,
}

impl Indexer {
    pub fn new(replayer: &Replayer) -> Self {
        let window = replayer.window().start.0..replayer.window().end.0;
        Self {
            session: replayer.session().clone(),
            traffic: Traffic::with_window(replayer.session(), Some(&window)),
            ahead: None,
            simulation: replayer.simulation(),
            end: FrameNumber(0),
            finished: false,
            work: 0,
            copied_at: 0,
            entries: 0,
            progress: Progress::Reading,
        }
    }

    /// Stops where the replayer does, even if the session is still being recorded.
    pub(crate) fn to_end(replayer: &Replayer) -> Self {
        Self { end: replayer.window().end, finished: true, ..Self::new(replayer) }
    }

    fn pending(&self) -> Range<u64> {
        self.simulation.frames()..self.end.0
    }

    fn look_for_more(&mut self) -> Result<()> {
        let facts = self.session.facts()?;
        // The newest frame of a recording may still get datagrams.
        let whole = facts.frames().saturating_sub(u64::from(!facts.finished));
        self.end = FrameNumber(facts.window.map_or(whole, |window| window.end.min(whole)));
        self.finished = facts.finished;
        Ok(())
    }

    fn fill(&mut self, frames: &mut Frames) -> Result<Progress> {
        if self.pending().is_empty() && !self.finished {
            self.look_for_more()?;
        }
        let enough = self.work + BATCH_WORK;
        for frame in self.pending().map(FrameNumber) {
            if self.entries > MAX_ENTRIES {
                return Ok(Progress::Stopped(format!(
                    "by frame {frame} the session has more than {MAX_ENTRIES} events and \
                     datagrams; `trim` cuts out a part"
                )));
            }
            if self.work >= enough {
                return Ok(Progress::Reading);
            }
            self.step(frame, frames)?;
        }
        Ok(if self.finished { Progress::Complete } else { Progress::Waiting })
    }

    fn step(&mut self, frame: FrameNumber, frames: &mut Frames) -> Result<()> {
        let mut arrivals = Vec::new();
        loop {
            if self.ahead.is_none() {
                self.ahead = self.traffic.next().transpose()?;
            }
            let Some(arrival) = self.ahead.take_if(|it| it.frame() <= frame) else { break };
            arrivals.push(arrival);
        }
        let (before, digests) = (self.simulation.gauges(), self.simulation.digests());
        let events = self.simulation.step(arrivals.iter().flat_map(Arrival::inputs).flatten());
        frames.events.extend_from_slice(events);
        let (events, after) = (events.len() as u64, self.simulation.gauges());
        if (before.emitters, before.particles) != (after.emitters, after.particles) {
            frames.gauges.push((frame, after));
        }
        let changed = Some(self.simulation.digests()).filter(|now| *now != digests);
        frames.digests.extend(changed.map(|digests| (frame, digests)));
        let inputs: usize = arrivals.iter().map(|arrival| arrival.messages.len()).sum();
        self.work += FRAME_WORK + inputs as u64 * INPUT_WORK + events * EVENT_WORK;
        self.work += after.updates - before.updates;
        self.entries += events + arrivals.len() as u64;
        frames.arrivals.append(&mut arrivals);
        Ok(())
    }
}

impl Iterator for Indexer {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        if matches!(self.progress, Progress::Complete | Progress::Stopped(_)) {
            return None;
        }
        let _span = tracing::info_span!("index").entered();
        let (mut frames, work) = (Frames::default(), self.work);
        let progress =
            self.fill(&mut frames).unwrap_or_else(|error| Progress::Stopped(error.to_string()));
        let changed = work != self.work || progress != self.progress;
        self.progress = progress.clone();
        let Gauges { objects, actors, .. } = self.simulation.gauges();
        let is_due = self.work - self.copied_at >= (objects + actors) as u64 * COPY_WORK;
        self.copied_at = if is_due { self.work } else { self.copied_at };
        changed.then(|| Batch {
            frames,
            frames_so_far: self.simulation.frames(),
            snapshot: is_due.then(|| self.simulation.clone()),
            work: self.work,
            end: self.end,
            progress,
            losses: self.traffic.losses(),
        })
    }
}
