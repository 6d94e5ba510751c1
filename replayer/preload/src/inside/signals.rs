//! Signals and process ids.
//!
//! A thread that waits for its turn has every signal blocked. It is woken for a signal, and runs the
//! client's handler in its own turn. SIGSYS is ours, and is never blocked.

use core::cell::Cell;

use super::calls::{self, Context};
use super::kernel::{self, address, call, error, load, output, real, store};
use super::threads::{self, Status, Wait, Woken};
use super::{Global, Shared, global};
use crate::wire::NEVER;

const SIGSYS: usize = 31;
const ALL_BUT_OURS: u64 = !(1 << (SIGSYS - 1));
const SET_MASK: usize = 2;

const WITH_INFO: usize = 4;
const HAS_RESTORER: usize = 0x400_0000;
const ON_OWN_STACK: usize = 0x800_0000;
const RESTARTS: usize = 0x1000_0000;
const NESTS: usize = 0x4000_0000;

/// Programs seed generators with their id. This one is above the kernel's limit, so it names no
/// other process.
pub(super) const SHOWN_ID: usize = 5_000_000;
static REAL_ID: Global<usize> = global(0);

/// The client's handlers that are given a `siginfo`.
static HANDLERS: Shared<[Cell<usize>; 65]> = Shared([const { Cell::new(0) }; 65]);
/// Pending signals that turned out to be for no waiting thread.
static UNDELIVERABLE: Global<u64> = global(0);

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Action {
    handler: usize,
    flags: usize,
    restorer: usize,
    mask: u64,
}

pub(super) fn start() {
    const UNBLOCK: usize = 1;
    REAL_ID.set(real(call::GETPID, []) as usize);
    install(0);
    real(call::SIGPROCMASK, [UNBLOCK, address(&!ALL_BUT_OURS), 0, 8]);
}

fn install(flags: usize) {
    let action = Action {
        handler: calls::handle as *const () as usize,
        flags: flags | WITH_INFO | HAS_RESTORER | NESTS,
        restorer: kernel::acreplay_return as *const () as usize,
        mask: ALL_BUT_OURS,
    };
    real(call::SIGACTION, [SIGSYS, address(&action), 0, 8]);
}

pub(super) fn shown_id(id: isize) -> isize {
    if id as usize == REAL_ID.get() { SHOWN_ID as isize } else { id }
}

pub(super) fn real_id(id: usize) -> usize {
    match id as i32 {
        own if own == SHOWN_ID as i32 => REAL_ID.get(),
        group if group == -(SHOWN_ID as i32) => REAL_ID.get().wrapping_neg(),
        _ => id,
    }
}

/// The C library and .NET ignore their own signals unless the sender's id is that of `getpid`.
extern "C" fn deliver(signal: i32, info: &mut [i32; 5], context: usize) {
    let [_, _, code, _, sender] = info;
    if *code <= 0 {
        *sender = shown_id(*sender as isize) as i32;
    }
    type Handler = extern "C" fn(i32, &mut [i32; 5], usize);
    // SAFETY: the client gave this address as such a handler.
    let handler =
        unsafe { core::mem::transmute::<usize, Handler>(HANDLERS[signal as usize].get()) };
    handler(signal, info, context);
}

pub(super) fn set_action(signal: usize, new: usize, old: usize) -> isize {
    let (Some(kept), mut new) = (HANDLERS.get(signal), load::<Action>(new)) else {
        return error::INVALID;
    };
    if signal == SIGSYS {
        // Go's stacks are too small for a handler, so it asks for another with every signal.
        new.iter().for_each(|new| install(new.flags & ON_OWN_STACK));
        store(old, Action::default());
        return 0;
    }
    let (ours, before) = (deliver as *const () as usize, kept.get());
    if let Some(new) = &mut new {
        new.mask &= ALL_BUT_OURS;
        if new.flags & WITH_INFO != 0 && new.handler > 1 {
            kept.set(core::mem::replace(&mut new.handler, ours));
        }
    }
    let mut found = Action::default();
    let result =
        real(call::SIGACTION, [signal, new.as_ref().map_or(0, address), output(&mut found), 8]);
    store(
        old,
        Action { handler: if found.handler == ours { before } else { found.handler }, ..found },
    );
    result
}

/// The kernel takes the mask from the context when the handler returns, and the signal stack too.
pub(super) fn set_mask(how: i32, new: usize, old: usize, context: &mut Context) -> isize {
    let before = context.mask;
    context.mask = match (load::<u64>(new), how) {
        (None, _) => before,
        (Some(new), 0) => before | new & ALL_BUT_OURS,
        (Some(new), 1) => before & !new,
        (Some(new), 2) => new & ALL_BUT_OURS,
        _ => return error::INVALID,
    };
    store(old, before);
    0
}

pub(super) fn set_stack(new: usize, old: usize, context: &mut Context) -> isize {
    let before = context.signal_stack;
    context.signal_stack = load(new).unwrap_or(before);
    store(old, before);
    0
}

fn with_mask<T>(mask: u64, work: impl FnOnce() -> T) -> T {
    let mut before = 0u64;
    real(call::SIGPROCMASK, [SET_MASK, address(&mask), output(&mut before), 8]);
    let result = work();
    real(call::SIGPROCMASK, [SET_MASK, address(&before), 0, 8]);
    result
}

pub(super) fn with_all_blocked(work: impl FnOnce()) {
    with_mask(ALL_BUT_OURS, work);
}

pub(super) fn with_own_mask<T>(work: impl FnOnce() -> T) -> T {
    with_mask(threads::current().mask.get(), work)
}

/// For a call that waits under another mask, if `at` is not null.
pub(super) fn wait_under(at: usize) {
    load(at).iter().for_each(|mask: &u64| threads::current().mask.set(mask & ALL_BUT_OURS));
}

fn pending() -> u64 {
    let mut pending = 0u64;
    real(call::SIGPENDING, [output(&mut pending), 8]);
    pending
}

/// Wakes a thread for a signal that was sent to the process. Says whether there was one.
pub(super) fn interrupt_a_thread() -> bool {
    let pending = pending();
    UNDELIVERABLE.update(|signals| signals & pending);
    let pending = pending & !UNDELIVERABLE.get();
    let mut waiting = threads::waiting().filter(|(_, wait)| *wait != Wait::Frame);
    let Some((thread, _)) = waiting.find(|(it, _)| pending & !it.mask.get() != 0) else {
        return false;
    };
    // Another thread's own signal shows as pending too. It must not wake this one for ever.
    UNDELIVERABLE.update(|signals| signals | pending & !thread.mask.get());
    thread.wake(Woken::Signal);
    true
}

/// `target` says which argument is the thread. The signal is the next.
pub(super) fn send_to_thread(number: usize, arguments: [usize; 4], target: usize) -> isize {
    let result = real(number, arguments);
    let bit = 1u64.checked_shl((arguments[target + 1] as u32).wrapping_sub(1)).unwrap_or(0);
    let thread = threads::all().find(|it| it.id.get() as u32 == arguments[target] as u32);
    if let Some(thread) = thread.filter(|it| result == 0 && bit & !it.mask.get() != 0)
        && matches!(thread.status.get(), Status::Waiting(wait) if wait != Wait::Frame)
    {
        threads::hand_over(|| thread.wake(Woken::Signal));
    }
    result
}

/// Runs the handlers of this thread's pending signals. `None` if there was none, and otherwise
/// whether they all ask for calls to be restarted.
pub(super) fn run_handlers() -> Option<bool> {
    let thread = threads::current();
    let (mask, mut restarts) = (thread.mask.get(), None);
    let due = pending() & !mask;
    UNDELIVERABLE.update(|signals| signals & !due);
    for signal in (1..=64).filter(|signal| due >> (signal - 1) & 1 != 0) {
        let mut action = Action::default();
        real(call::SIGACTION, [signal, 0, output(&mut action), 8]);
        if action.handler > 1 {
            restarts = Some(restarts.unwrap_or(true) && action.flags & RESTARTS != 0);
        }
    }
    with_mask(mask, || {});
    // The handlers' own calls have changed it.
    thread.mask.set(mask);
    restarts
}

/// Runs the handlers, and says whether the waiting call ends with EINTR.
pub(super) fn interrupts(can_restart: bool) -> bool {
    run_handlers().is_some_and(|restarts| !(restarts && can_restart))
}

pub(super) fn suspend(mask: usize) -> isize {
    wait_under(mask);
    while !interrupts(false) {
        threads::wait(Wait::Sleep, NEVER);
    }
    error::INTERRUPTED
}

pub(super) fn wait_for(set: usize, info: usize, deadline: u64) -> isize {
    let thread = threads::current();
    let (own, wanted) = (thread.mask.get(), load(set).unwrap_or(0u64));
    loop {
        let result = real(call::SIGTIMEDWAIT, [set, info, address(&[0u64; 2]), 8]);
        UNDELIVERABLE.update(|signals| signals & !wanted);
        thread.mask.set(own);
        if result != error::AGAIN {
            return result;
        } else if interrupts(false) {
            return error::INTERRUPTED;
        }
        thread.mask.set(own & !wanted);
        if threads::wait(Wait::Sleep, deadline) == Woken::Deadline {
            return error::AGAIN;
        }
    }
}
