//! The connection to the harness.
//!
//! Every process that the command starts has this library. The one that writes to the game server
//! or presents a picture is the client, and only it connects.

use super::kernel::{self, address, call, error, joined, load, output, real};
use super::threads::{self, Thread};
use super::{Global, clock, files, global, random, timers};
use crate::wire::{Bytes, Grant, Idle, NEVER, Report};

static SERVER_PORT: Global<u16> = global(0);
/// A `sockaddr_un`.
static ADDRESS: Global<[u8; 108]> = global([0; 108]);
static CONNECTION: Global<Option<usize>> = global(None);
static GAME_SOCKET: Global<Option<usize>> = global(None);
static FINDINGS: Global<u64> = global(0);

pub(super) static GRANT: Global<Grant> =
    global(Grant { from: 0, until: 0, seed: 0, skips_drawing: false, wants_picture: false });
pub(super) static PICTURES: Global<u64> = global(0);
pub(super) static PRESENTER: Global<Option<&Thread>> = global(None);

pub(super) fn configure(setting: &[u8]) -> Option<()> {
    const UNIX: [u8; 2] = 1u16.to_ne_bytes();
    let (port, path) = setting.split_at(setting.iter().position(|byte| *byte == b':')?);
    SERVER_PORT.set(core::str::from_utf8(port).ok()?.parse().ok()?);
    ADDRESS.set(joined([&UNIX, &path[1..]])?);
    Some(())
}

pub(super) fn is_offline() -> bool {
    SERVER_PORT.get() == 0
}

/// `None` in a process that is not the client, or not yet.
pub(super) fn granted_until() -> Option<u64> {
    CONNECTION.get().map(|_| GRANT.get().until)
}

pub(super) fn note(finding: u64) {
    FINDINGS.update(|findings| findings | finding);
}

pub(super) fn has_noted(finding: u64) -> bool {
    FINDINGS.get() & finding != 0
}

/// For the child of a fork.
pub(super) fn forget() {
    if let Some(connection) = CONNECTION.take() {
        real(call::CLOSE, [connection]);
    }
}

pub(super) fn attach_if_to_server(socket: usize, to: usize) {
    const INTERNET: [u16; 2] = [2, 10];
    const RECEIVE_BUFFER: usize = 8;
    if let Some([family, port]) = load::<[u16; 2]>(to)
        && INTERNET.contains(&family)
        && u16::from_be(port) == SERVER_PORT.get()
        && !is_offline()
    {
        GAME_SOCKET.set(Some(socket));
        if CONNECTION.get().is_none() {
            real(call::SETSOCKOPT, [socket, 1, RECEIVE_BUFFER, address(&(4i32 << 20)), 4]);
        }
        attach();
    }
}

pub(super) fn attach() {
    const STREAM_CLOSE_ON_EXEC: usize = 1 | 0o200_0000;
    const SET_TIMER_SLACK: usize = 29;
    if CONNECTION.get().is_some() {
        return;
    }
    let name = ADDRESS.get();
    let socket = kernel::set_aside(real(call::SOCKET, [1, STREAM_CLOSE_ON_EXEC, 0])) as usize;
    if real(call::CONNECT, [socket, address(&name), name.len()]) != 0 {
        kernel::fail("acreplay has gone");
    }
    // The naps in which we wait for the display are short.
    real(call::PRCTL, [SET_TIMER_SLACK, 1000]);
    CONNECTION.set(Some(socket));
    GRANT.set(Grant { until: clock::NOW.get(), ..Grant::default() });
    report_idle();
}

/// Moves all of some bytes in or out.
fn transfer(number: usize, at: usize, length: usize) {
    const NO_SIGPIPE: usize = 0x4000;
    let (Some(connection), mut done) = (CONNECTION.get(), 0) else { return };
    while done < length {
        match real(number, [connection, at + done, length - done, NO_SIGPIPE]) {
            error::INTERRUPTED => {}
            moved @ 1.. => done += moved as usize,
            _ => _ = real(call::EXIT_GROUP, [0]),
        }
    }
}

pub(super) fn send(report: Report, pixels: usize, length: usize) {
    transfer(call::SENDTO, address(&report.encode()), size_of::<Bytes>());
    transfer(call::SENDTO, pixels, length);
}

/// How many more datagrams the client's socket takes.
fn room() -> u64 {
    const MEMORY: usize = 55;
    /// What the kernel charges for a small one, at most.
    const DATAGRAM_BYTES: u32 = 2304;
    let memory = GAME_SOCKET.get().and_then(|socket| files::option::<[u32; 2]>(socket, MEMORY));
    memory.map_or(64, |[used, limit]| limit.saturating_sub(used) / DATAGRAM_BYTES).into()
}

/// Takes the clock to the end of its grant, and waits for the next.
pub(super) fn report_idle() {
    clock::NOW.update(|now| now.max(GRANT.get().until));
    let watched = PRESENTER.get().or(threads::all().next());
    let is_blocked = |thread| threads::blocked_since(thread) != NEVER;
    let idle = Idle {
        now: clock::NOW.get(),
        pictures: PICTURES.get(),
        room: room(),
        findings: FINDINGS.get(),
        blocked_since: watched.map_or(NEVER, threads::blocked_since),
        deadlocked: threads::all().all(is_blocked) && timers::next() == NEVER,
    };
    send(Report::Idle(idle), 0, 0);
    let mut answer: Bytes = [0; _];
    transfer(call::RECVFROM, output(&mut answer), size_of::<Bytes>());
    GRANT.set(Grant::decode(&answer));
    clock::NOW.update(|now| now.max(GRANT.get().from));
    random::seed(GRANT.get().seed);
}
