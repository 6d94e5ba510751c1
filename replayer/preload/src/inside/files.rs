//! Reading, writing and polling. A call that would block waits for its turn instead.

use super::kernel::{self, address, call, error, joined, load, output, real, store, text};
use super::threads::{self, Wait, Woken};
use super::{Global, clock, global, harness, signals};
use crate::wire::{NEVER, finding};

pub(super) const DONT_WAIT: usize = 0x40;
const NON_BLOCKING: usize = 0o4000;
const READABLE: u16 = 1;
const URGENT: u16 = 2;
const WRITABLE: u16 = 4;

const SOCKET_TYPE: usize = 3;
const PEER: usize = 17;
const RECEIVE_TIMEOUT: usize = 20;

/// The X server's process, and a descriptor of its `/proc` status.
static DISPLAY: Global<(u32, isize)> = global((0, -1));

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Polled {
    descriptor: i32,
    wanted: u16,
    found: u16,
}

fn polled(descriptor: usize, wanted: u16) -> Polled {
    Polled { descriptor: descriptor as i32, wanted, found: 0 }
}

fn is_ready(mut file: Polled) -> bool {
    real(call::POLL, [output(&mut file), 1, 0]) != 0
}

pub(super) fn is_readable(descriptor: i32) -> bool {
    is_ready(polled(descriptor as usize, READABLE))
}

pub(super) fn option<T: Default>(socket: usize, name: usize) -> Option<T> {
    let (mut value, mut length) = (T::default(), size_of::<T>() as u32);
    let result = real(call::GETSOCKOPT, [socket, 1, name, output(&mut value), output(&mut length)]);
    (result == 0).then_some(value)
}

/// As `poll` does, but on the virtual clock.
fn wait(at: usize, count: usize, deadline: u64, can_restart: bool) -> isize {
    loop {
        let ready = real(call::POLL, [at, count, 0]);
        if ready != 0 {
            return ready;
        }
        match threads::wait(Wait::Files { at, count }, deadline) {
            Woken::Deadline => return 0,
            Woken::Signal if signals::interrupts(can_restart) => return error::INTERRUPTED,
            _ => {}
        }
    }
}

pub(super) fn poll(at: usize, count: usize, deadline: u64, mask: usize) -> isize {
    signals::wait_under(mask);
    wait(at, count, deadline, false)
}

pub(super) fn epoll([set, events, most]: [usize; 3], deadline: u64, mask: usize) -> isize {
    match poll(output(&mut polled(set, READABLE)), 1, deadline, mask) {
        1.. => real(call::EPOLL_WAIT, [set, events, most, 0]),
        result => result,
    }
}

pub(super) fn select(
    [count, sets @ ..]: [usize; 4],
    deadline: u64,
    mask: usize,
    left: usize,
) -> isize {
    let wanted = |descriptor: usize| {
        let has = |set: usize| {
            set != 0
                && load::<u8>(set + descriptor / 8)
                    .is_some_and(|it| it >> (descriptor % 8) & 1 != 0)
        };
        let kinds = sets.into_iter().zip([READABLE, WRITABLE, URGENT]);
        kinds.filter(|(set, _)| has(*set)).map(|(_, kind)| kind).sum()
    };
    let files = (0..(count as i32).max(0) as usize).map(|it| polled(it, wanted(it)));
    let mut list = [Polled::default(); 128];
    let used =
        list.iter_mut().zip(files.filter(|it| it.wanted != 0)).map(|(to, it)| *to = it).count();
    let result = poll(output(&mut list), used, deadline, mask);
    store(left, clock::split(clock::left_until(deadline), 1000));
    if result < 0 {
        result
    } else {
        real(call::SELECT, [count, sets[0], sets[1], sets[2], output(&mut [0u64; 2])])
    }
}

fn blocks(descriptor: usize, flags: usize) -> bool {
    const GET_FLAGS: usize = 3;
    flags & DONT_WAIT == 0
        && real(call::FCNTL, [descriptor, GET_FLAGS]) as usize & NON_BLOCKING == 0
}

pub(super) fn read(number: usize, arguments @ [descriptor, ..]: [usize; 6], flags: usize) -> isize {
    let mut file = polled(descriptor, READABLE);
    if is_ready(file) {
        return real(number, arguments);
    } else if !blocks(descriptor, flags) {
        clock::count_poll();
        return real(number, arguments);
    }
    let timeout = option(descriptor, RECEIVE_TIMEOUT).map(|parts| clock::join(parts, 1000));
    let deadline = timeout.filter(|timeout| *timeout > 0).map_or(NEVER, clock::after);
    match wait(output(&mut file), 1, deadline, deadline == NEVER) {
        0 => error::AGAIN,
        1.. => real(number, arguments),
        error => error,
    }
}

/// `to` is the address that a datagram is sent to, or null.
pub(super) fn write(
    number: usize,
    arguments @ [descriptor, ..]: [usize; 6],
    flags: usize,
    to: usize,
) -> isize {
    harness::attach_if_to_server(descriptor, to);
    let (mut file, is_display) = (polled(descriptor, WRITABLE), is_display(descriptor));
    // Another process empties the standard streams and the display's socket, and in real time.
    if descriptor as i32 > 2 && !is_display && !is_ready(file) && blocks(descriptor, flags) {
        let result = wait(output(&mut file), 1, NEVER, true);
        if result < 0 {
            return result;
        }
    }
    let result = real(number, arguments);
    if is_display && wait_for_display(descriptor).is_none() {
        harness::note(finding::REMOTE_DISPLAY);
    }
    result
}

fn is_display(socket: usize) -> bool {
    let (mut name, mut length) = ([0u8; 110], 110u32);
    real(call::GETPEERNAME, [socket, output(&mut name), output(&mut length)]) == 0
        && name.windows(9).any(|part| part == b".X11-unix")
}

/// Waits until the X server is asleep again. It has then sent every reply and event that our
/// requests lead to, so they arrive at the same point on every run.
fn wait_for_display(socket: usize) -> Option<()> {
    const READ_CLOSE_ON_EXEC: usize = 0o200_0000;
    const NAP: u64 = 20_000;
    const MOST_NAPS: usize = 100_000;
    let [process, ..] = option::<[u32; 3]>(socket, PEER)?;
    if DISPLAY.get().0 != process {
        let path = joined([b"/proc/", kernel::decimal(process as usize, &mut [0; 20]), b"/stat"])?;
        let file = real(call::OPEN, [address(&path), READ_CLOSE_ON_EXEC]);
        DISPLAY.set((process, kernel::set_aside(file)));
    }
    for _ in 0..MOST_NAPS {
        let mut status = [0u8; 48];
        real(call::PREAD, [DISPLAY.get().1 as usize, output(&mut status), status.len(), 0]);
        match status.get(status.iter().rposition(|byte| *byte == b')')? + 2)? {
            b'R' | b'D' => kernel::sleep(NAP),
            _ => return Some(()),
        }
    }
    None
}

pub(super) fn connect(arguments @ [socket, to, ..]: [usize; 6]) -> isize {
    const STREAM: u32 = 1;
    harness::attach_if_to_server(socket, to);
    let result = real(call::CONNECT, arguments);
    let is_open = matches!(result, 0 | error::IN_PROGRESS);
    if is_open && option(socket, SOCKET_TYPE) == Some(STREAM) && !is_display(socket) {
        harness::note(finding::CONNECTS_ELSEWHERE);
    }
    result
}

/// `path` says which argument that is.
pub(super) fn open(number: usize, mut arguments: [usize; 6], path: usize) -> isize {
    const HERE: usize = -100isize as usize;
    const FIFO: u64 = 0o1_0000;
    const SET_FLAGS: usize = 4;
    const FIFO_RETRY: u64 = 50_000_000;
    let name = text(arguments[path]);
    // Sound cards and joysticks keep real time.
    if [&b"/dev/snd/"[..], b"/dev/dsp", b"/dev/input/"].iter().any(|it| name.starts_with(it)) {
        return error::NO_ENTRY;
    }
    let (mut shown, mut own) = ([0; 20], [0; 20]);
    let shown = kernel::decimal(signals::SHOWN_ID, &mut shown);
    let own = kernel::decimal(signals::real_id(signals::SHOWN_ID), &mut own);
    let parts = name.split(|byte| *byte == b'/').skip(1);
    let parts = parts.flat_map(|part| [&b"/"[..], if part == shown { own } else { part }]);
    let translated = name.starts_with(b"/proc/").then(|| joined(parts)).flatten();
    arguments[path] = translated.as_ref().map_or(arguments[path], address);
    let (folder, flags) = (if path == 0 { HERE } else { arguments[0] }, arguments[path + 1]);
    let mut status = [0u64; 18];
    real(call::FSTATAT, [folder, arguments[path], output(&mut status), 0]);
    if status[3] & 0o17_0000 != FIFO || flags & NON_BLOCKING != 0 {
        return real(number, arguments);
    }
    // Opening a FIFO waits for its other end. A reader now waits in its first read instead.
    arguments[path + 1] |= NON_BLOCKING;
    loop {
        match real(number, arguments) {
            error::NO_READER if clock::sleep(clock::after(FIFO_RETRY), 0) == 0 => {}
            error::NO_READER => return error::INTERRUPTED,
            opened => {
                real(call::FCNTL, [opened as usize, SET_FLAGS, flags]);
                return opened;
            }
        }
    }
}
