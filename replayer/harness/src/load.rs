//! How busy this machine is, which frame times depend on.

use std::thread;
use std::time::{Duration, Instant};

const LENGTH: Duration = Duration::from_millis(200);
/// A thread that does not get to read the clock for this long has had its processor taken away.
const GAP: Duration = Duration::from_micros(500);

/// The share of processor time that a new program gets, from 0 to 1. It spins on every core to find
/// out, since a container's limits do not show in the system's own figures.
pub fn free_processor_share() -> f64 {
    let spin = || {
        let (start, mut last, mut ran) = (Instant::now(), Duration::ZERO, Duration::ZERO);
        while last < LENGTH {
            let before = std::mem::replace(&mut last, start.elapsed());
            ran += Some(last - before).filter(|step| *step < GAP).unwrap_or_default();
        }
        ran.div_duration_f64(last)
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(spin)));
        threads.into_iter().filter_map(|it| it.join().ok()).sum::<f64>() / cores as f64
    })
}
