//! Recognises a loop that times ever larger batches of work until one takes long enough, as .NET's
//! runtime has two of. On a clock that stands still it would never end.
//!
//! It is known by the processor time between its readings, which grows steadily. How many rounds it
//! gets varies, but the virtual time that it takes does not.

use super::kernel::{call, output, real};
use super::{Global, clock, global};

const THREAD_PROCESSOR_TIME: usize = 3;
const STEADY_READINGS: u32 = 10;
const SHORTEST_BATCH: u64 = 1_000_000;

/// The processor time at the last four readings, the latest first.
static READINGS: Global<[u64; 4]> = global([0; 4]);
static GROWTH: Global<u32> = global(0);

/// Called for a reading of the clock. Says whether it ends a batch of such a loop.
pub(super) fn ends_batch() -> bool {
    let mut time = [0u64; 2];
    real(call::CLOCK_GETTIME, [THREAD_PROCESSOR_TIME, output(&mut time)]);
    let (now, [first, second, third, fourth]) = (clock::join(time, 1), READINGS.get());
    READINGS.set([now, first, second, third]);
    // Over two readings, since a round may have one before its batch and one after.
    let (latest, before) = (now.saturating_sub(second), second.saturating_sub(fourth));
    let has_grown = (before + before / 3..before * 3).contains(&latest);
    GROWTH.update(|steps| if has_grown { steps + 1 } else { steps.saturating_sub(3) });
    let ends = GROWTH.get() >= STEADY_READINGS && now.saturating_sub(first) >= SHORTEST_BATCH;
    GROWTH.update(|steps| if ends { 0 } else { steps });
    ends
}
