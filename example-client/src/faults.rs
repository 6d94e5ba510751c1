//! Faults that `--fault` plants, so that there is something to find.

use std::hint::{black_box, spin_loop};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::FRAME;

/// The faults that need no flag. List one here to make a commit that `git bisect` can find.
pub(crate) const PLANTED: &[Fault] = &[];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Fault {
    /// The clouds drift a tenth faster
    ChangedSky,
    /// Loading takes five times as long
    SlowLoading,
    /// Asks the system for more random bytes before it enters the world
    MoreRandomness,
    /// Forgets every object but the player at a teleport
    LostObjects,
    /// Panics at the first Explode script
    CrashOnScript,
    /// Stops for good at the first teleport, while its network thread goes on
    HangOnTeleport,
    /// Every tenth frame takes twice as long, which doubles p95 and leaves p50
    SlowFrames,
    /// Spins on a flag that another thread sets, on entering the world
    BusyWait,
    /// Two threads wait for each other's lock, on entering the world
    Deadlock,
    /// Never leaves the loading screen
    StuckLoading,
}

pub(crate) fn take_randomness() {
    for _ in 0..100 {
        black_box(getrandom::u64().ok());
    }
}

/// Works first, so that the frame is slow in real time too when the client's clock is not real.
pub(crate) fn slow_down_frame(start: Instant) {
    let mut rounds_left = 3_000_000u32;
    while black_box(rounds_left) > 0 {
        rounds_left -= 1;
    }
    thread::sleep((2 * FRAME).saturating_sub(start.elapsed()));
}

pub(crate) fn hang() {
    loop {
        thread::park();
    }
}

/// Ends after 50 ms, provided that both threads can run at once.
pub(crate) fn busy_wait() {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(50));
            done.store(true, Ordering::Release);
        });
        while !done.load(Ordering::Acquire) {
            spin_loop();
        }
    });
}

/// Never returns.
pub(crate) fn deadlock() {
    let (left, right, both_hold_one) = (Mutex::new(()), Mutex::new(()), Barrier::new(2));
    let lock_both = |first: &Mutex<()>, second: &Mutex<()>| {
        let _first = first.lock();
        both_hold_one.wait();
        let _second = second.lock();
    };
    thread::scope(|scope| {
        scope.spawn(|| lock_both(&left, &right));
        lock_both(&right, &left);
    });
}
