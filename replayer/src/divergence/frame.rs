//! One frame of a run, whether it is simulated now or read from a session.

use std::borrow::Cow;
use std::iter::Peekable;
use std::path::PathBuf;

use acreplay_db::{self as db, FrameValues, Items, Run, Session};
use acreplay_sim::{Digests, Event, FrameNumber, Simulation, Subsystem};

use crate::{Error, Result, stored_event};

/// A stored frame's events are in memory together. This is room for some millions.
const MAX_FRAME_BYTES: usize = 1 << 30;

#[derive(Clone, Copy)]
pub enum RunFrame<'a> {
    Simulated(&'a [Event], Digests),
    /// Only a frame with a checkpoint has digests.
    Stored(&'a [db::Event], Option<&'a FrameValues>),
}

impl<'a> RunFrame<'a> {
    /// The frame last simulated.
    pub fn of(simulation: &'a Simulation) -> Self {
        Self::Simulated(simulation.events(), simulation.digests())
    }

    /// Its events as a session stores them.
    pub fn events(self) -> Cow<'a, [db::Event]> {
        match self {
            Self::Simulated(events, _) => events.iter().map(stored_event).collect(),
            Self::Stored(events, _) => events.into(),
        }
    }

    pub(super) fn digest(self, subsystem: Subsystem) -> Option<u64> {
        match self {
            Self::Simulated(_, digests) => Some(digests.of(subsystem)),
            Self::Stored(_, checkpoint) => {
                checkpoint?.values.iter().find(|(name, _)| name == subsystem.name()).map(|it| it.1)
            }
        }
    }
}

/// Reads a stored run a frame at a time.
pub struct StoredFrames {
    session: PathBuf,
    unread_events: Peekable<Items<db::Event>>,
    unread_checkpoints: Peekable<Items<FrameValues>>,
    events: Vec<db::Event>,
    checkpoint: Option<FrameValues>,
}

impl StoredFrames {
    pub fn new(session: &Session, run: &Run) -> Self {
        Self {
            session: session.path().to_owned(),
            unread_events: session.events(run.id).peekable(),
            unread_checkpoints: session.checkpoints(run.id).peekable(),
            events: Vec::new(),
            checkpoint: None,
        }
    }

    /// Frames must be read in order, from 0.
    pub fn read(&mut self, frame: FrameNumber) -> Result<()> {
        self.events.clear();
        let mut bytes = 0;
        while let Some(event) = next_due(&mut self.unread_events, |it| it.frame <= frame.0)? {
            bytes += size_of::<db::Event>() + event.kind.len() + event.details.len();
            if bytes > MAX_FRAME_BYTES {
                let (session, limit) = (self.session.clone(), MAX_FRAME_BYTES);
                return Err(Error::StoredFrameTooLarge { session, frame: frame.0, limit });
            }
            self.events.push(event);
        }
        self.checkpoint = next_due(&mut self.unread_checkpoints, |it| it.frame <= frame.0)?;
        Ok(())
    }

    /// The frame last read.
    pub fn frame(&self) -> RunFrame<'_> {
        RunFrame::Stored(&self.events, self.checkpoint.as_ref())
    }
}

fn next_due<T>(items: &mut Peekable<Items<T>>, is_due: impl Fn(&T) -> bool) -> Result<Option<T>> {
    Ok(items.next_if(|item| item.as_ref().map_or(true, is_due)).transpose()?)
}
