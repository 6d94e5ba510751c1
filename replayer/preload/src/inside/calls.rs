//! Decides what becomes of each system call. Those that are not named here go to the kernel.

use super::kernel::{self, call, error, load, real, store};
use super::{clock, clone, files, futex, graphics, harness, random, signals, threads, timers};
use crate::wire::{NEVER, finding};

/// What a client sees, whatever the machine has.
const PROCESSORS: u64 = 0b1111;

/// The kernel's `ucontext` on x86-64.
#[repr(C)]
pub(super) struct Context {
    _header: [usize; 2],
    pub(super) signal_stack: [usize; 3],
    registers: [usize; 32],
    pub(super) mask: u64,
}

const RAX: usize = 13;
const RIP: usize = 16;
/// rdi, rsi, rdx, r10, r8 and r9.
const ARGUMENTS: [usize; 6] = [8, 9, 12, 2, 0, 1];

/// The handler of SIGSYS. It runs with every other signal blocked.
pub(super) extern "C" fn handle(_: i32, _: usize, context: &mut Context) {
    let (number, arguments) = (context.registers[RAX], ARGUMENTS.map(|at| context.registers[at]));
    threads::current().mask.set(context.mask);
    // These have to run on the client's own stack, once this handler has returned.
    let resume = match number {
        call::SIGRETURN => kernel::acreplay_return,
        call::CLONE | call::CLONE3 | call::FORK | call::VFORK => {
            clone::before(number, arguments, context.registers[RIP]);
            kernel::acreplay_clone
        }
        _ => return context.registers[RAX] = perform(number, arguments, context) as usize,
    };
    context.registers[RIP] = resume as *const () as usize;
}

fn perform(number: usize, arguments: [usize; 6], context: &mut Context) -> isize {
    let [a, b, c, d, e, f] = arguments;
    let milliseconds =
        |time: usize| u64::try_from(time as i32).map_or(NEVER, |it| clock::after(it * 1_000_000));
    let after = |time: usize, unit| clock::span(time, unit).map_or(NEVER, clock::after);
    match number {
        call::CLOCK_GETTIME => clock::get_time(a as i32, b) as isize,
        call::GETTIMEOFDAY => clock::get_time_of_day(a, b) as isize,
        call::TIME => clock::time(a),
        call::TIMES => clock::ticks(a),
        call::NANOSLEEP => clock::sleep(after(a, 1), b),
        call::CLOCK_NANOSLEEP if b & 1 == 0 => clock::sleep(after(c, 1), d),
        call::CLOCK_NANOSLEEP => clock::sleep(clock::deadline(a as i32, c), 0),
        call::SPIN => clock::rest(),
        call::SCHED_YIELD => threads::yield_turn(),
        call::FUTEX => futex::perform(arguments),
        call::EXIT => clone::exit_thread(a),

        call::TIMERFD_CREATE => timers::create(a as i32, b),
        call::TIMERFD_SETTIME => timers::set(a as i32, b, c, d),
        call::TIMERFD_GETTIME => timers::get(a as i32, b),
        call::ALARM => timers::alarm(a as u32),
        call::SETITIMER if a as i32 == 0 => timers::set_alarm(b, c),

        call::POLL => files::poll(a, b, milliseconds(c), 0),
        call::PPOLL => files::poll(a, b, after(c, 1), d),
        call::SELECT => files::select([a, b, c, d], after(e, 1000), 0, e),
        call::PSELECT => files::select([a, b, c, d], after(e, 1), load(f).unwrap_or(0), 0),
        call::EPOLL_WAIT => files::epoll([a, b, c], milliseconds(d), 0),
        call::EPOLL_PWAIT => files::epoll([a, b, c], milliseconds(d), e),
        call::EPOLL_PWAIT2 => files::epoll([a, b, c], after(d, 1), e),
        call::READ | call::PREAD if random::is_device(a) => random::fill(b, c),
        call::READ | call::READV | call::ACCEPT | call::ACCEPT4 => {
            files::read(number, arguments, 0)
        }
        call::RECVFROM => files::read(number, arguments, d),
        call::RECVMSG => files::read(number, arguments, c),
        call::RECVMMSG => files::read(number, [a, b, c, d | files::DONT_WAIT, 0, 0], d),
        call::WRITE | call::WRITEV => files::write(number, arguments, 0, 0),
        call::SENDTO => files::write(number, arguments, d, e),
        call::SENDMSG => files::write(number, arguments, c, load(b).unwrap_or(0)),
        call::SENDMMSG => files::write(number, arguments, d, load(b).unwrap_or(0)),
        call::CONNECT => files::connect(arguments),
        call::OPEN => files::open(number, arguments, 0),
        call::OPENAT => files::open(number, arguments, 1),
        call::CLOSE => timers::close(a as i32),
        call::WAIT4 | call::WAITID => clone::wait_for_child(number, arguments),
        call::GETRANDOM => random::fill(a, b),

        call::SIGPROCMASK => signals::set_mask(a as i32, b, c, context),
        call::SIGACTION => signals::set_action(a as u32 as usize, b, c),
        call::SIGALTSTACK => signals::set_stack(a, b, context),
        call::PAUSE => signals::suspend(0),
        call::SIGSUSPEND => signals::suspend(a),
        call::SIGTIMEDWAIT => signals::wait_for(a, b, after(c, 1)),
        call::EXECVE | call::EXECVEAT => signals::with_own_mask(|| real(number, arguments)),
        call::GETPID | call::GETTID => signals::shown_id(real(number, [])),
        call::TKILL => signals::send_to_thread(number, [signals::real_id(a), b, 0, 0], 0),
        call::TGKILL | call::TGSIGQUEUEINFO => {
            signals::send_to_thread(number, [signals::real_id(a), signals::real_id(b), c, d], 1)
        }
        call::KILL
        | call::SIGQUEUEINFO
        | call::PRLIMIT
        | call::PIDFD_OPEN
        | call::GETPGID
        | call::GETSID
        | call::SCHED_SETPARAM..=call::SCHED_GETSCHEDULER => {
            real(number, [signals::real_id(a), b, c, d])
        }
        call::SETPGID | call::GETPRIORITY | call::SETPRIORITY => {
            real(number, [signals::real_id(a), signals::real_id(b), c])
        }

        call::SCHED_SETAFFINITY => 0,
        call::SCHED_GETAFFINITY if b as u32 >= 8 => {
            store(c, PROCESSORS);
            8
        }
        // Programs fall back to calls that can be taken over.
        call::IO_URING_SETUP | call::FUTEX_WAITV => error::NO_SUCH_CALL,
        call::TIMER_SETTIME => {
            harness::note(finding::REAL_TIMER);
            real(number, arguments)
        }
        call::BEFORE_PRESENT => graphics::before_present(),
        call::AFTER_PRESENT => graphics::after_present(),
        _ => real(number, arguments),
    }
}

/// The C library reads this from memory that the kernel writes, without a system call.
#[unsafe(no_mangle)]
extern "C" fn sched_getcpu() -> i32 {
    0
}
