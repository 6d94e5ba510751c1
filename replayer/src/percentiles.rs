//! The spread of some frame times.

/// By nearest rank, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub worst: f64,
}

impl Percentiles {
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
