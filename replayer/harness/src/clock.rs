//! The one clock of a served run. The playback, the observer and the recording are given its time.

use std::time::{Duration, Instant};

use crate::Result;

/// How late a message may be sent in real time.
const TURN: Duration = Duration::from_millis(2);

pub trait Clock {
    /// Lets the client run for one turn. Returns the time since serving began, which never goes
    /// back.
    fn advance(&mut self) -> Result<Duration>;
}

/// Real time, counted from the first turn.
#[derive(Default)]
pub struct WallClock(Option<Instant>);

impl Clock for WallClock {
    fn advance(&mut self) -> Result<Duration> {
        let started = *self.0.get_or_insert_with(Instant::now);
        std::thread::sleep(TURN);
        Ok(started.elapsed())
    }
}
