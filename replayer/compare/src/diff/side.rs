//! One of the two things compared.

use std::ops::Range;

use acreplay_db::{Run, RunSource, Session};
use acreplay_replayer::{Replayer, Result, RunOptions, StoredRun};
use acreplay_sim::FrameNumber;

#[derive(Clone, Debug)]
pub struct Side {
    pub(super) session: Session,
    pub(super) run: Option<Run>,
    /// Present for a replay, and for a stored run that replays the same here.
    pub(super) replayer: Option<Replayer>,
    pub(super) window: Range<FrameNumber>,
}

impl Side {
    pub fn replay(replayer: Replayer) -> Self {
        let (session, window) = (replayer.session().clone(), replayer.window());
        Self { session, run: None, replayer: Some(replayer), window }
    }

    pub fn stored(session: Session, run: Run) -> Result<Self> {
        let facts = session.facts()?;
        let modelled = run.frames.filter(|_| run.source == RunSource::Modelled);
        let frames = facts.frames().min(modelled.unwrap_or(u64::MAX));
        let window = facts.window.unwrap_or(0..frames);
        let window = FrameNumber(window.start.min(frames))..FrameNumber(window.end.min(frames));
        Ok(Self { session, run: Some(run), replayer: None, window })
    }

    /// Lets `replayer` stand in for a stored run if it gives that very run, which costs one replay.
    /// A stored run has digests only every 600 frames, and cannot be drawn.
    pub fn revived_by(mut self, replayer: Replayer) -> Result<Self> {
        let Some(run) = self.run.as_ref().filter(|_| self.is_modelled()) else { return Ok(self) };
        if replayer.differences_from(run)?.is_empty() {
            let mut options = RunOptions::default();
            options.compare_with = Some(run.clone());
            let is_same = replayer.run(&options, |_| ())?.stored_run == StoredRun::Matches;
            self.replayer = is_same.then_some(replayer);
        }
        Ok(self)
    }

    /// An observed run has hook counts and no events.
    pub fn is_modelled(&self) -> bool {
        self.run.as_ref().is_none_or(|run| run.source == RunSource::Modelled)
    }

    /// The frames that both sides show.
    pub(super) fn common_window(&self, other: &Self) -> Range<FrameNumber> {
        let end = self.window.end.min(other.window.end);
        self.window.start.max(other.window.start).min(end)..end
    }
}
