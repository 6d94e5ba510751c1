//! Counters that are written only when they change.

use std::collections::BTreeMap;

use acreplay_sim::FrameNumber;

use super::writer::Trace;
use crate::Result;

pub(super) const PER_SECOND: &str = "per second";

/// Those of one process.
pub(super) struct Counters {
    enabled: bool,
    latest: BTreeMap<(String, &'static str), f64>,
}

impl Counters {
    pub(super) fn new(enabled: bool) -> Self {
        Self { enabled, latest: BTreeMap::new() }
    }

    pub(super) fn set(
        &mut self,
        trace: &mut Trace<'_>,
        (name, unit): (&str, &'static str),
        at: FrameNumber,
        value: f64,
    ) -> Result<()> {
        // Game data can hold anything, and JSON has no way to write what is not a number.
        let wanted = self.enabled && value.is_finite();
        if wanted && self.latest.insert((name.to_owned(), unit), value) != Some(value) {
            trace.counter(name, unit, at, value)?;
        }
        Ok(())
    }
}
