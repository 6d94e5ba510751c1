//! The spread of some frame times.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_db::{Result, Run, Session};

/// By nearest rank, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub worst: f64,
}

impl Percentiles {
    pub const NAMES: [&str; 3] = ["p50", "p95", "p99"];
    /// The phase that is all of a frame.
    pub const WHOLE_FRAME: &str = "frame";

    /// In the order of [`Self::NAMES`].
    pub fn gated(self) -> [f64; 3] {
        [self.p50, self.p95, self.p99]
    }

    /// Those of each phase that a stored run has times for, on some frames of the session.
    pub fn of_run(
        session: &Session,
        run: &Run,
        frames: &Range<u64>,
    ) -> Result<BTreeMap<String, Self>> {
        let mut phases: BTreeMap<String, Vec<u64>> = BTreeMap::new();
        for times in session.frame_times(run.id) {
            let times = times?;
            for (phase, micros) in
                times.values.into_iter().filter(|_| frames.contains(&times.frame))
            {
                phases.entry(phase).or_default().push(micros);
            }
        }
        Ok(phases.into_iter().filter_map(|(phase, it)| Some((phase, Self::of(it)?))).collect())
    }

    pub fn of(mut micros: Vec<u64>) -> Option<Self> {
        micros.sort_unstable();
        let rank = |percent: usize| (micros.len() * percent).div_ceil(100).checked_sub(1);
        let at = |percent| Some(micros[rank(percent)?] as f64 / 1000.0);
        Some(Self { p50: at(50)?, p95: at(95)?, p99: at(99)?, worst: at(100)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let of = |count| Percentiles::of((1..=count).rev().map(|millis| millis * 1000).collect());
        assert_eq!(of(200), Some(Percentiles { p50: 100.0, p95: 190.0, p99: 198.0, worst: 200.0 }));
        assert_eq!(of(3), Some(Percentiles { p50: 2.0, p95: 3.0, p99: 3.0, worst: 3.0 }));
        assert_eq!(of(0), None);
    }
}
