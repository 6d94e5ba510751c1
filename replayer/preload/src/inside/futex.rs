//! Futexes, which all locks, condition variables and channels come down to.

use super::kernel::{call, error, load, real};
use super::threads::{self, Wait, Woken};
use super::{clock, signals};
use crate::wire::NEVER;

const PRIVATE: usize = 128;
const REAL_TIME: usize = 256;
const WAIT: usize = 0;
const WAKE: usize = 1;
const REQUEUE: usize = 3;
const COMPARE_AND_REQUEUE: usize = 4;
const WAKE_AND_CHANGE: usize = 5;
const WAIT_BITS: usize = 9;
const WAKE_BITS: usize = 10;

pub(super) fn perform(arguments @ [at, operation, value, time, other, last]: [usize; 6]) -> isize {
    let (operation, value, last) = (operation as u32 as usize, value as u32, last as u32);
    let is_shared = operation & PRIVATE == 0;
    let wait =
        |bits, deadline| wait(Wait::Futex { at, value, bits, is_shared }, at, value, deadline);
    let hand_over = |count, bits| {
        // Some waiters may be in other processes.
        let elsewhere = if is_shared { real(call::FUTEX, arguments).max(0) } else { 0 };
        elsewhere + threads::hand_over(|| wake(at, count, bits))
    };
    match operation & !(PRIVATE | REAL_TIME) {
        WAIT => wait(u32::MAX, clock::span(time, 1).map_or(NEVER, clock::after)),
        WAIT_BITS => wait(last, clock::deadline((operation & REAL_TIME == 0).into(), time)),
        WAKE => hand_over(value, u32::MAX),
        WAKE_BITS => hand_over(value, last),
        COMPARE_AND_REQUEUE if load(at) != Some(last) => error::AGAIN,
        // A waiter must expect to be woken for nothing, so these may wake them all.
        REQUEUE | COMPARE_AND_REQUEUE => hand_over(u32::MAX, u32::MAX),
        WAKE_AND_CHANGE => {
            real(call::FUTEX, arguments);
            threads::hand_over(|| wake(at, value, u32::MAX) + wake(other, u32::MAX, u32::MAX))
        }
        // Such as priority inheritance, which the C library then does without.
        _ => error::NO_SUCH_CALL,
    }
}

fn wait(wait: Wait, at: usize, value: u32, deadline: u64) -> isize {
    while load(at) == Some(value) {
        match threads::wait(wait, deadline) {
            Woken::Ready => return 0,
            Woken::Deadline => return error::TIMED_OUT,
            Woken::Signal if signals::interrupts(deadline == NEVER) => return error::INTERRUPTED,
            Woken::Signal => {}
        }
    }
    error::AGAIN
}

/// Wakes those that have waited longest, and says how many.
pub(super) fn wake(word: usize, most: u32, wanted: u32) -> isize {
    let is_waiter =
        |wait| matches!(wait, Wait::Futex { at, bits, .. } if at == word && bits & wanted != 0);
    let longest =
        || threads::waiting().filter(|it| is_waiter(it.1)).min_by_key(|it| it.0.rank.get());
    (0..most).map_while(|_| longest().map(|(thread, _)| thread.wake(Woken::Ready))).count() as isize
}
