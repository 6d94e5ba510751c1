//! Starting and ending threads and processes.

use super::kernel::{self, call, error, load, real};
use super::threads::{self, Status, Thread, Wait, Woken};
use super::{Global, futex, global, harness, signals, timers};
use crate::wire::{NEVER, finding};

const SHARES_MEMORY: usize = 0x100;
const IS_THREAD: usize = 0x1_0000;
const CLEARS_WORD: usize = 0x20_0000;

#[derive(Clone, Copy)]
enum Child {
    Thread(&'static Thread),
    Process,
    /// It runs in our memory, while we are stopped, until it starts a program.
    Borrower,
}

/// The clone under way, and where it returns to.
static PENDING: Global<(Child, usize)> = global((Child::Process, 0));

pub(super) fn before(number: usize, arguments: [usize; 6], resume: usize) {
    let [flags, _, word] = match number {
        call::CLONE => [arguments[0], 0, arguments[3]],
        call::CLONE3 => load(arguments[0]).unwrap_or_default(),
        call::VFORK => [SHARES_MEMORY, 0, 0],
        _ => [0; 3],
    };
    let child = match flags & IS_THREAD != 0 {
        true => Child::Thread(threads::add(if flags & CLEARS_WORD != 0 { word } else { 0 })),
        false if flags & SHARES_MEMORY != 0 => Child::Borrower,
        false => Child::Process,
    };
    if flags & IS_THREAD == 0 && harness::granted_until().is_some() {
        harness::note(finding::STARTS_PROGRAMS);
    }
    PENDING.set((child, resume));
}

/// Runs on both sides, outside the handler, and says where to go on. A new thread reads `PENDING`
/// before its turn, which is safe because its parent hands the turn straight to it.
pub(super) extern "C" fn after(result: isize) -> usize {
    let (child, resume) = PENDING.get();
    match (child, result) {
        (Child::Thread(thread), ..0) => thread.status.set(Status::Unused),
        (Child::Thread(thread), 0) => signals::with_all_blocked(|| {
            kernel::trap_this_thread();
            thread.await_turn();
        }),
        (Child::Thread(thread), _) => signals::with_all_blocked(|| {
            thread.id.set(result as usize);
            threads::hand_over(|| thread.wake(Woken::Ready));
        }),
        (Child::Process, 0) => {
            harness::forget();
            timers::forget();
            threads::start();
        }
        _ => {}
    }
    resume
}

pub(super) fn exit_thread(code: usize) -> isize {
    futex::wake(threads::current().exit_word.get(), u32::MAX, u32::MAX);
    threads::leave();
    real(call::EXIT, [code])
}

pub(super) fn wait_for_child(number: usize, mut arguments: [usize; 6]) -> isize {
    const NO_HANG: usize = 1;
    let options = if number == call::WAIT4 { 2 } else { 3 };
    let blocks = arguments[options] & NO_HANG == 0;
    arguments[options] |= NO_HANG;
    loop {
        let result = real(number, arguments);
        // `waitid` says that there was news through the signal number in its report.
        let has_news = number == call::WAITID && load::<u32>(arguments[2]) != Some(0);
        if result != 0 || has_news || !blocks {
            return result;
        }
        if threads::wait(Wait::Child, NEVER) == Woken::Signal && signals::interrupts(true) {
            return error::INTERRUPTED;
        }
    }
}
