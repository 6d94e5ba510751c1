//! One pass through a session, a frame at a time.

use std::iter::Peekable;

use acreplay_sim::{Event, FrameNumber, Input, Simulation};

use crate::{Result, Traffic};

/// Holds the live state and one chunk of the session, however long that is.
pub struct Replay {
    simulation: Simulation,
    traffic: Peekable<Traffic>,
    frames: u64,
    inputs: Vec<Input>,
    undecodable_messages: u64,
}

impl Replay {
    pub(crate) fn new(simulation: Simulation, traffic: Traffic, frames: u64) -> Self {
        Self {
            simulation,
            traffic: traffic.peekable(),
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
        }
        Ok(Some(self.simulation.step(self.inputs.drain(..))))
    }

    /// Goes on until `frame` is the last one simulated. It never goes back, nor past the end.
    pub fn run_to(&mut self, frame: FrameNumber) -> Result<&Simulation> {
        while self.simulation.frames() <= frame.0 && self.step()?.is_some() {}
        Ok(&self.simulation)
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub(crate) fn undecodable_messages(&self) -> u64 {
        self.undecodable_messages
    }
}
