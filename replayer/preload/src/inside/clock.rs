//! The virtual clock. Times are nanoseconds since the process started.

use super::kernel::{call, error, load, store, trapped};
use super::threads::{self, Wait, Woken};
use super::{Global, calibration, global, signals};
use crate::wire::NEVER;

const SECOND: u64 = 1_000_000_000;
/// 2020-01-01. In the future, it would make a wrapper such as Cargo take its caches for old.
const REAL_TIME_START: u64 = 1_577_836_800 * SECOND;
/// Leaves room for a program to subtract from the time.
const MONOTONIC_START: u64 = 10_000 * SECOND;

/// A thread that reads the clock this often while no time passes is waiting for it to move.
const SPINS_ALLOWED: u64 = 20_000;
/// From then on it rests once in so many readings. A poll that finds nothing counts as this many.
const SPINS_A_REST: u64 = 64;
/// So many are also timed, which costs a system call each.
const SPINS_TIMED: u64 = 2000;
const REST: u64 = 100_000;

pub(super) static NOW: Global<u64> = global(0);
/// Time that has passed for deadlines, and that the client cannot read.
pub(super) static HIDDEN: Global<u64> = global(0);

fn start_of(clock: i32) -> u64 {
    match clock {
        0 | 5 | 8 | 11 => REAL_TIME_START,
        // Processor time, of the process or of a thread.
        ..0 | 2 | 3 => 0,
        _ => MONOTONIC_START,
    }
}

pub(super) fn after(span: u64) -> u64 {
    NOW.get().saturating_add(span)
}

pub(super) fn left_until(deadline: u64) -> u64 {
    deadline.saturating_sub(NOW.get())
}

/// Reads a `timespec`, whose unit is 1, or a `timeval`, whose unit is 1000.
pub(super) fn span(at: usize, unit: u64) -> Option<u64> {
    load(at).map(|parts| join(parts, unit))
}

pub(super) fn join([seconds, part]: [u64; 2], unit: u64) -> u64 {
    seconds.saturating_mul(SECOND).saturating_add(part.saturating_mul(unit))
}

pub(super) fn split(time: u64, unit: u64) -> [u64; 2] {
    [time / SECOND, time % SECOND / unit]
}

/// Our time for a reading of one of the client's clocks.
pub(super) fn instant(clock: i32, reading: u64) -> u64 {
    reading.saturating_add(HIDDEN.get()).saturating_sub(start_of(clock))
}

/// As [`instant`], for a `timespec`. A null never comes.
pub(super) fn deadline(clock: i32, at: usize) -> u64 {
    span(at, 1).map_or(NEVER, |reading| instant(clock, reading))
}

/// Says whether the thread should now rest.
fn count_spins(spins: u64) -> bool {
    let thread = threads::current();
    let before = thread.spins.replace(thread.spins.get() + spins);
    before >= SPINS_ALLOWED && (before + spins) / SPINS_A_REST != before / SPINS_A_REST
}

/// Called when the client asked whether something was ready, and it was not.
pub(super) fn count_poll() {
    if count_spins(SPINS_A_REST) {
        rest();
    }
}

pub(super) fn rest() -> isize {
    let spins = threads::current().spins.get();
    threads::wait(Wait::Frame, after(REST));
    threads::current().spins.set(spins);
    0
}

/// It may be called outside the handler, through the vDSO, so a rest goes by way of a trap.
fn reading(clock: i32) -> u64 {
    let spins = &threads::current().spins;
    if spins.get() < SPINS_TIMED && calibration::ends_batch() {
        spins.set(0);
        trapped(call::SPIN, [0; 3]);
    } else if count_spins(1) {
        trapped(call::SPIN, [0; 3]);
    }
    start_of(clock) + NOW.get() - HIDDEN.get()
}

pub(super) extern "C" fn get_time(clock: i32, out: usize) -> i32 {
    store(out, split(reading(clock), 1));
    0
}

pub(super) extern "C" fn get_time_of_day(out: usize, zone: usize) -> i32 {
    store(out, split(reading(0), 1000));
    store(zone, 0u64);
    0
}

pub(super) extern "C" fn time(out: usize) -> isize {
    let seconds = reading(0) / SECOND;
    store(out, seconds);
    seconds as isize
}

pub(super) fn ticks(out: usize) -> isize {
    let ticks = reading(2) / (SECOND / 100);
    store(out, [ticks, 0, 0, 0]);
    ticks as isize
}

pub(super) fn sleep(deadline: u64, left: usize) -> isize {
    while threads::wait(Wait::Sleep, deadline) == Woken::Signal {
        if signals::run_handlers().is_some() {
            store(left, split(left_until(deadline), 1));
            return error::INTERRUPTED;
        }
    }
    0
}
