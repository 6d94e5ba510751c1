//! The game's clock.

use std::time::Instant;

const SECONDS_A_DAY: f64 = 7620.0;
/// How far into its first day the calendar starts.
const FIRST_DAY_OFFSET: f64 = 3600.0;

/// Runs on from the server's time syncs. As in the retail client, it never goes back.
#[derive(Default)]
pub(crate) struct Clock {
    last_sync: Option<(f64, Instant)>,
}

impl Clock {
    pub(crate) fn sync(&mut self, server_time: f64, arrival: Instant) {
        if server_time > self.time(arrival) {
            self.last_sync = Some((server_time, arrival));
        }
    }

    pub(crate) fn time(&self, now: Instant) -> f64 {
        self.last_sync.map_or(0.0, |(time, at)| time + now.duration_since(at).as_secs_f64())
    }

    /// From 0 at midnight to 1 at the next.
    pub(crate) fn day_fraction(&self, now: Instant) -> f32 {
        ((self.time(now) + FIRST_DAY_OFFSET) / SECONDS_A_DAY).fract() as f32
    }
}
