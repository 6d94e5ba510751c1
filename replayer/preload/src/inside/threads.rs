//! Threads take turns.
//!
//! A thread that wakes or starts another hands it the turn, and is the next to have it back. So a
//! driver's threads finish their work within the call that gave it to them, and how much they had
//! to do cannot change the order of the client's own threads.

use core::cell::Cell;
use core::sync::atomic::{AtomicU32, Ordering};

use super::kernel::{self, address, call, load, real};
use super::{Global, Shared, clock, global, idle};
use crate::wire::NEVER;

const MOST_THREADS: usize = 2048;
/// As the kernel's timer slack. Without it, a loop of tiny sleeps would hardly move the clock.
const SHORTEST_WAIT: u64 = 50_000;

/// What a thread waits for, besides its deadline and a signal.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wait {
    Sleep,
    /// As a sleep that no signal ends.
    Frame,
    Futex {
        at: usize,
        value: u32,
        bits: u32,
        is_shared: bool,
    },
    /// An array of `pollfd`.
    Files {
        at: usize,
        count: usize,
    },
    Child,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Woken {
    Ready,
    Deadline,
    Signal,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Unused,
    Runnable(Woken),
    Waiting(Wait),
}

pub(super) struct Thread {
    has_turn: AtomicU32,
    pub(super) status: Cell<Status>,
    /// The lowest of the runnable threads runs next, and the lowest of the waiting has waited longest.
    pub(super) rank: Cell<i64>,
    pub(super) since: Cell<u64>,
    pub(super) deadline: Cell<u64>,
    pub(super) id: Cell<usize>,
    /// The signals that the client has blocked on it.
    pub(super) mask: Cell<u64>,
    /// The word that the kernel clears once the thread has gone.
    pub(super) exit_word: Cell<usize>,
    pub(super) spins: Cell<u64>,
}

static THREADS: Shared<[Thread; MOST_THREADS]> = Shared(
    [const {
        Thread {
            has_turn: AtomicU32::new(0),
            status: Cell::new(Status::Unused),
            rank: Cell::new(0),
            since: Cell::new(0),
            deadline: Cell::new(0),
            id: Cell::new(0),
            mask: Cell::new(0),
            exit_word: Cell::new(0),
            spins: Cell::new(0),
        }
    }; MOST_THREADS],
);
/// No place from here on has ever been used.
static USED: Global<usize> = global(0);
static CURRENT: Global<&Thread> = global(&THREADS.0[0]);
static FIRST_RANK: Global<i64> = global(0);
static LAST_RANK: Global<i64> = global(0);
/// The exit word of a thread that has passed its turn on for the last time.
static EXITING: Global<usize> = global(0);

const FUTEX_WAIT: usize = 0;
const FUTEX_WAKE: usize = 1;
const FUTEX_PRIVATE: usize = 128;

/// Makes the calling thread the only one, in a new process.
pub(super) fn start() {
    all().for_each(|thread| thread.status.set(Status::Unused));
    CURRENT.set(add(0));
    current().id.set(real(call::GETTID, []) as usize);
    kernel::trap_this_thread();
}

pub(super) fn current() -> &'static Thread {
    CURRENT.get()
}

pub(super) fn all() -> impl Iterator<Item = &'static Thread> {
    THREADS.0[..USED.get()].iter().filter(|thread| thread.status.get() != Status::Unused)
}

pub(super) fn waiting() -> impl Iterator<Item = (&'static Thread, Wait)> {
    all().filter_map(|thread| match thread.status.get() {
        Status::Waiting(wait) => Some((thread, wait)),
        _ => None,
    })
}

pub(super) fn add(exit_word: usize) -> &'static Thread {
    let Some(place) = THREADS.iter().position(|it| it.status.get() == Status::Unused) else {
        kernel::fail("the client has more than the limit of 2048 threads");
    };
    USED.set(USED.get().max(place + 1));
    let thread = &THREADS.0[place];
    thread.exit_word.set(exit_word);
    thread.spins.set(0);
    thread.wake(Woken::Ready);
    thread
}

impl Thread {
    /// It runs after those that are runnable already.
    pub(super) fn wake(&self, woken: Woken) {
        self.status.set(Status::Runnable(woken));
        self.go_last();
    }

    fn go_last(&self) {
        LAST_RANK.update(|rank| rank + 1);
        self.rank.set(LAST_RANK.get());
    }

    pub(super) fn await_turn(&self) {
        while self.has_turn.swap(0, Ordering::Acquire) == 0 {
            real(call::FUTEX, [address(&self.has_turn), FUTEX_WAIT | FUTEX_PRIVATE, 0]);
        }
        // Whether a thread's stack can be used again must not depend on the kernel's pace.
        let word = EXITING.replace(0);
        while let Some(id @ 1..) = load::<u32>(word) {
            real(call::FUTEX, [word, FUTEX_WAIT, id as usize]);
        }
    }

    fn give_turn(&'static self) {
        CURRENT.set(self);
        self.has_turn.store(1, Ordering::Release);
        real(call::FUTEX, [address(&self.has_turn), FUTEX_WAKE | FUTEX_PRIVATE, 1]);
    }
}

fn next() -> &'static Thread {
    let mut idle = idle::Idling::default();
    loop {
        let runnable = all().filter(|thread| matches!(thread.status.get(), Status::Runnable(_)));
        match runnable.min_by_key(|thread| thread.rank.get()) {
            Some(thread) => return thread,
            None => idle.step(),
        }
    }
}

fn switch() {
    let (own, next) = (current(), next());
    if !core::ptr::eq(own, next) {
        next.give_turn();
        own.await_turn();
    }
}

/// Runs what `wake` makes runnable, and then the calling thread again, before any other.
pub(super) fn hand_over<T>(wake: impl FnOnce() -> T) -> T {
    let last = LAST_RANK.get();
    FIRST_RANK.update(|rank| rank - MOST_THREADS as i64 - 1);
    LAST_RANK.set(FIRST_RANK.get());
    let result = wake();
    current().go_last();
    LAST_RANK.set(last);
    switch();
    result
}

pub(super) fn yield_turn() -> isize {
    clock::count_poll();
    current().go_last();
    switch();
    0
}

pub(super) fn wait(wait: Wait, deadline: u64) -> Woken {
    let (thread, now) = (current(), clock::NOW.get());
    if deadline <= now && wait != Wait::Frame {
        clock::count_poll();
        return Woken::Deadline;
    }
    let slack = if wait == Wait::Frame { 0 } else { SHORTEST_WAIT };
    thread.deadline.set(deadline.max(now + slack));
    thread.since.set(now);
    thread.status.set(Status::Waiting(wait));
    thread.go_last();
    switch();
    if clock::NOW.get() > now {
        thread.spins.set(0);
    }
    if let Status::Runnable(woken) = thread.status.get() { woken } else { Woken::Ready }
}

/// When a thread began to wait for another without a timeout, if it has.
pub(super) fn blocked_since(thread: &Thread) -> u64 {
    let is_blocked = matches!(thread.status.get(), Status::Waiting(Wait::Futex { .. }));
    if is_blocked && thread.deadline.get() == NEVER { thread.since.get() } else { NEVER }
}

/// Passes the turn on for good.
pub(super) fn leave() {
    let word = current().exit_word.get();
    current().status.set(Status::Unused);
    if all().next().is_some() {
        let next = next();
        EXITING.set(word);
        next.give_turn();
    }
}
