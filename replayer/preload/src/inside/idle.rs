//! What happens when no thread can run: files and signals are looked at, and then time moves.

use super::clock::{HIDDEN, NOW, left_until};
use super::kernel::{self, call, load, real};
use super::threads::{self, Wait, Woken};
use super::{Global, global, harness, signals, timers};
use crate::wire::NEVER;

const SHORTEST_NAP: u64 = 100_000;
const LONGEST_NAP: u64 = 20_000_000;

/// A viewer's first picture is its frame 0, and no clock can be set back to make up for a longer
/// load. So its first sleeps take no time that it can read. This many, and so long in all.
static SLEEPS_TO_HIDE: Global<u32> = global(100);
const MOST_HIDDEN: u64 = 30_000_000_000;

#[derive(Default)]
pub(super) struct Idling {
    /// The real time spent so far.
    napped: u64,
}

impl Idling {
    pub(super) fn step(&mut self) {
        if wake_ready() || signals::interrupt_a_thread() {
            return;
        }
        let first = threads::waiting().min_by_key(|(it, _)| (it.deadline.get(), it.rank.get()));
        let (own, timer) = (first.map_or(NEVER, |(it, _)| it.deadline.get()), timers::next());
        let deadline = own.min(timer);
        match harness::granted_until() {
            Some(until) if deadline >= until => {
                harness::report_idle();
                return wake_parents();
            }
            Some(_) => {}
            // This may be a wrapper, which waits for other programs in real time.
            None if self.napped < left_until(deadline) => {
                let nap = self.napped.clamp(SHORTEST_NAP, LONGEST_NAP);
                let nap = nap.min(left_until(deadline) - self.napped);
                kernel::sleep(nap);
                self.napped += nap;
                return wake_parents();
            }
            None if own < timer && first.is_some_and(|(_, wait)| wait == Wait::Sleep) => {
                hide(left_until(deadline));
            }
            None => {}
        }
        NOW.update(|now| now.max(deadline));
        self.napped = 0;
        match first.filter(|_| own < timer) {
            Some((thread, _)) => thread.wake(Woken::Deadline),
            None => timers::fire(),
        }
    }
}

fn hide(sleep: u64) {
    if harness::is_offline() && SLEEPS_TO_HIDE.get() > 0 && HIDDEN.get() + sleep <= MOST_HIDDEN {
        SLEEPS_TO_HIDE.update(|left| left - 1);
        HIDDEN.update(|hidden| hidden + sleep);
    }
}

/// Says whether a thread was woken.
fn wake_ready() -> bool {
    let is_ready = |wait: Wait| match wait {
        Wait::Files { at, count } => real(call::POLL, [at, count, 0]) != 0,
        // Another process may have changed it.
        Wait::Futex { at, value, is_shared: true, .. } => load(at) != Some(value),
        _ => false,
    };
    let ready = threads::waiting().filter(|(_, wait)| is_ready(*wait));
    ready.min_by_key(|(it, _)| it.rank.get()).map(|(it, _)| it.wake(Woken::Ready)).is_some()
}

/// Wakes the threads that wait for a child process, if one has news.
fn wake_parents() {
    const ANY_NEWS_LEFT_IN_PLACE: usize = 1 | 2 | 4 | 0x100_0000;
    for (thread, _) in threads::waiting().filter(|(_, wait)| *wait == Wait::Child) {
        let mut news = [0u32; 32];
        let result = real(call::WAITID, [0, 0, kernel::output(&mut news), ANY_NEWS_LEFT_IN_PLACE]);
        if result != 0 || news[0] != 0 {
            thread.wake(Woken::Ready);
        }
    }
}
