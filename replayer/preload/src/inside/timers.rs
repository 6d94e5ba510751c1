//! Timer descriptors and the alarm, on the virtual clock. A timer descriptor is really an eventfd,
//! which is read and polled in the same way.

use core::cell::Cell;

use super::clock::{self, NOW};
use super::kernel::{self, address, call, error, load, output, real, store};
use super::{Shared, files};
use crate::wire::NEVER;

/// Stands for the alarm among the descriptors.
const ALARM: i32 = -1;
const SIGALRM: usize = 14;

#[derive(Clone, Copy)]
struct Timer {
    descriptor: i32,
    clock: i32,
    deadline: u64,
    interval: u64,
}

static TIMERS: Shared<[Cell<Option<Timer>>; 64]> = Shared([const { Cell::new(None) }; 64]);

fn all() -> impl Iterator<Item = (&'static Cell<Option<Timer>>, Timer)> {
    TIMERS.0.iter().filter_map(|place| Some((place, place.get()?)))
}

fn find(descriptor: i32) -> Option<(&'static Cell<Option<Timer>>, Timer)> {
    all().find(|(_, timer)| timer.descriptor == descriptor)
}

fn add(descriptor: i32, clock: i32) {
    let Some(place) = TIMERS.iter().find(|place| place.get().is_none()) else {
        kernel::fail("the client has more than the limit of 64 timers");
    };
    place.set(Some(Timer { descriptor, clock, deadline: NEVER, interval: 0 }));
}

pub(super) fn forget() {
    TIMERS.iter().for_each(|place| place.set(None));
}

pub(super) fn create(clock: i32, flags: usize) -> isize {
    let descriptor = real(call::EVENTFD, [0, flags]);
    if descriptor >= 0 {
        add(descriptor as i32, clock);
    }
    descriptor
}

pub(super) fn close(descriptor: i32) -> isize {
    find(descriptor).iter().filter(|_| descriptor != ALARM).for_each(|(place, _)| place.set(None));
    real(call::CLOSE, [descriptor as usize])
}

fn describe(timer: Timer, unit: u64) -> [[u64; 2]; 2] {
    let left =
        if timer.deadline == NEVER { 0 } else { clock::left_until(timer.deadline).max(unit) };
    [timer.interval, left].map(|time| clock::split(time, unit))
}

pub(super) fn get(descriptor: i32, out: usize) -> isize {
    let Some((_, timer)) = find(descriptor) else { return error::INVALID };
    store(out, describe(timer, 1));
    0
}

fn arm(descriptor: i32, is_absolute: bool, new: usize, old: usize, unit: u64) -> isize {
    let Some(((place, timer), new)) = find(descriptor).zip(load::<[[u64; 2]; 2]>(new)) else {
        return error::INVALID;
    };
    store(old, describe(timer, unit));
    let [interval, first] = new.map(|parts| clock::join(parts, unit));
    let deadline = match first {
        0 => NEVER,
        _ if is_absolute => clock::instant(timer.clock, first),
        _ => clock::after(first),
    };
    place.set(Some(Timer { deadline, interval, ..timer }));
    0
}

pub(super) fn set(descriptor: i32, flags: usize, new: usize, old: usize) -> isize {
    if find(descriptor).is_some() && files::is_readable(descriptor) {
        real(call::READ, [descriptor as usize, output(&mut 0u64), 8]);
    }
    arm(descriptor, flags & 1 != 0, new, old, 1)
}

pub(super) fn set_alarm(new: usize, old: usize) -> isize {
    if find(ALARM).is_none() {
        add(ALARM, 1);
    }
    arm(ALARM, false, new, old, 1000)
}

pub(super) fn alarm(seconds: u32) -> isize {
    let mut old = [0u64; 4];
    set_alarm(address(&[0, 0, u64::from(seconds), 0]), output(&mut old));
    (old[2] + u64::from(old[3] > 0)) as isize
}

pub(super) fn next() -> u64 {
    all().map(|(_, timer)| timer.deadline).min().unwrap_or(NEVER)
}

pub(super) fn fire() {
    for (place, timer) in all().filter(|(_, timer)| timer.deadline <= NOW.get()) {
        let times = (NOW.get() - timer.deadline).checked_div(timer.interval).map(|it| it + 1);
        let deadline = times.map_or(NEVER, |it| timer.deadline.saturating_add(it * timer.interval));
        place.set(Some(Timer { deadline, ..timer }));
        match timer.descriptor {
            ALARM => real(call::KILL, [real(call::GETPID, []) as usize, SIGALRM]),
            own => real(call::WRITE, [own as usize, address(&times.unwrap_or(1)), 8]),
        };
    }
}
