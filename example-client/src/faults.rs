//! Faults that `--fault` plants, so that there is something to find.

use std::hint::{black_box, spin_loop};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, Mutex};
use std::thread;
use std::time::Duration;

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
    /// Does useless work in every frame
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

pub(crate) fn waste_time() {
    let mut rounds_left = 10_000_000u32;
    while black_box(rounds_left) > 0 {
        rounds_left -= 1;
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
