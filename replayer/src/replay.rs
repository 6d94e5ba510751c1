//! One pass through a session, a frame at a time.

use std::iter::Peekable;
use std::path::PathBuf;

use acreplay_db::Session;
use acreplay_sim::{Event, FrameNumber, Input, Simulation};

use crate::{Error, Result, Traffic};

/// A frame's messages are in memory together. The largest scenario logs in with a fifth of this.
const MAX_FRAME_INPUTS: usize = 500_000;

/// Holds the live state and one chunk of the session, however long that is.
pub struct Replay {
    session: PathBuf,
    simulation: Simulation,
    traffic: Peekable<Traffic>,
    frames: u64,
    inputs: Vec<Input>,
    undecodable_messages: u64,
}

impl Replay {
    pub(crate) fn new(simulation: Simulation, session: &Session, frames: u64) -> Self {
        Self {
            session: session.path().to_owned(),
            simulation,
            traffic: Traffic::new(session).peekable(),
            frames,
            inputs: Vec::new(),
            undecodable_messages: 0,
        }
    }

    /// Simulates the next frame and returns its events, or `None` after the last frame.
    pub fn step(&mut self) -> Result<Option<&[Event]>> {
        let frame = FrameNumber(self.simulation.frames());
        if frame.0 >= self.frames {
            return Ok(None);
        }
        let until = frame.micros();
        let is_due =
            |next: &Result<crate::Arrival>| next.as_ref().map_or(true, |it| it.time.0 <= until);
        while let Some(arrival) = self.traffic.next_if(is_due) {
            for input in arrival?.inputs() {
                match input {
                    Ok(input) => self.inputs.push(input),
                    Err(_) => self.undecodable_messages += 1,
                }
            }
            if self.inputs.len() > MAX_FRAME_INPUTS {
                let session = self.session.clone();
                return Err(Error::Flood { session, frame: frame.0, limit: MAX_FRAME_INPUTS });
            }
        }
        Ok(Some(self.simulation.step(self.inputs.drain(..))))
    }

    /// Goes on until `frame` is the last one simulated. It never goes back, nor past the end.
    pub fn run_to(&mut self, frame: FrameNumber) -> Result<&Simulation> {
        while self.step_before(FrameNumber(frame.0.saturating_add(1)))? {}
        Ok(&self.simulation)
    }

    /// Simulates the next frame on which anything can happen, or else the last one before `end`.
    /// Returns false if no frame is left before `end`.
    pub(crate) fn step_before(&mut self, end: FrameNumber) -> Result<bool> {
        let end = end.0.min(self.frames);
        if self.simulation.frames() >= end {
            return Ok(false);
        }
        let next = self.next_busy_frame().min(FrameNumber(end - 1));
        self.simulation.skip_idle_frames(next);
        Ok(self.step()?.is_some())
    }

    pub(crate) fn next_busy_frame(&mut self) -> FrameNumber {
        let (next, busy) =
            (FrameNumber(self.simulation.frames()), self.simulation.next_busy_frame());
        match self.traffic.peek().filter(|_| busy > next) {
            Some(Ok(arrival)) => busy.min(arrival.frame()),
            Some(Err(_)) => next,
            None => busy,
        }
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub(crate) fn undecodable_messages(&self) -> u64 {
        self.undecodable_messages
    }
}
