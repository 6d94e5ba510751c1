//! The few instructions from which a system call reaches the kernel, and the kernel's numbers.

use core::arch::{asm, global_asm};

// Everything between the two outer labels is exempt from Syscall User Dispatch.
global_asm!(
    ".globl acreplay_exempt, acreplay_return, acreplay_clone, acreplay_exempt_end",
    ".hidden acreplay_exempt, acreplay_return, acreplay_clone, acreplay_exempt_end",
    "acreplay_exempt:",
    ".cfi_startproc",
    "mov rax, rdi",
    "mov r11, rsi",
    "mov rdi, [r11]",
    "mov rsi, [r11 + 8]",
    "mov rdx, [r11 + 16]",
    "mov r10, [r11 + 24]",
    "mov r8, [r11 + 32]",
    "mov r9, [r11 + 40]",
    "syscall",
    "ret",
    ".cfi_endproc",
    "nop",
    // rt_sigreturn, in the very bytes that unwinders know a signal frame by.
    "acreplay_return:",
    ".byte 0x48, 0xC7, 0xC0, 0x0F, 0, 0, 0, 0x0F, 0x05",
    // A clone cannot run in a signal handler, since the child would return from a frame that it
    // does not have. Both sides keep every register but rcx and r11, as after any system call.
    "acreplay_clone:",
    "syscall",
    "lea rsp, [rsp - 128]",
    "pushfq",
    ".irp register, rax, rdi, rsi, rdx, r8, r9, r10, rbx",
    "push \\register",
    ".endr",
    "mov rbx, rsp",
    "and rsp, -16",
    "sub rsp, 512",
    "fxsave [rsp]",
    "mov rdi, rax",
    "call {after_clone}",
    "mov rcx, rax",
    "fxrstor [rsp]",
    "mov rsp, rbx",
    ".irp register, rbx, r10, r9, r8, rdx, rsi, rdi, rax",
    "pop \\register",
    ".endr",
    "popfq",
    "lea rsp, [rsp + 128]",
    "jmp rcx",
    "acreplay_exempt_end:",
    after_clone = sym super::clone::after,
);

unsafe extern "C" {
    fn acreplay_exempt(number: usize, arguments: &[usize; 6]) -> isize;
    pub(super) fn acreplay_return();
    pub(super) fn acreplay_clone();
    fn acreplay_exempt_end();
}

/// A real system call. It is not marked unsafe, although addresses among the arguments must be
/// valid: each comes from a live local, or from the client's own call.
pub(super) fn real<const N: usize>(number: usize, given: [usize; N]) -> isize {
    let arguments = core::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
    // SAFETY: see above.
    unsafe { acreplay_exempt(number, &arguments) }
}

/// A system call as the client makes it, which `calls` handles.
pub(super) fn trapped(number: usize, [a, b, c]: [usize; 3]) -> isize {
    let result;
    // SAFETY: as for `real`.
    unsafe {
        asm!("syscall", inlateout("rax") number => result, in("rdi") a, in("rsi") b, in("rdx") c,
            out("rcx") _, out("r11") _, options(nostack));
    }
    result
}

/// Has the calling thread's system calls trapped from now on. A new thread does not inherit it.
pub(super) fn trap_this_thread() {
    const SET_DISPATCH: usize = 59;
    let (start, end) =
        (acreplay_exempt as *const () as usize, acreplay_exempt_end as *const () as usize);
    if real(call::PRCTL, [SET_DISPATCH, 1, start, end - start]) != 0 {
        fail("this kernel has no Syscall User Dispatch, which came with Linux 5.11");
    }
}

pub(super) fn address<T: ?Sized>(value: &T) -> usize {
    core::ptr::from_ref(value).cast::<u8>().expose_provenance()
}

pub(super) fn output<T: ?Sized>(value: &mut T) -> usize {
    core::ptr::from_mut(value).cast::<u8>().expose_provenance()
}

/// Reads what the client points to. A wild pointer ends it here, where the kernel would say EFAULT.
pub(super) fn load<T: Copy>(at: usize) -> Option<T> {
    // SAFETY: the client passed this address for a value of this layout.
    (at != 0).then(|| unsafe { (at as *const T).read_unaligned() })
}

/// As [`load`], the other way. A null is left alone.
pub(super) fn store<T>(at: usize, value: T) {
    if at != 0 {
        // SAFETY: as for `load`.
        unsafe { (at as *mut T).write_unaligned(value) }
    }
}

/// The bytes of a C string of the client's, without its end.
pub(super) fn text(at: usize) -> &'static [u8] {
    // SAFETY: as for `load`.
    if at == 0 { &[] } else { unsafe { core::ffi::CStr::from_ptr(at as *const _).to_bytes() } }
}

/// Joins parts into a C string. `None` if they do not fit.
pub(super) fn joined<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Option<[u8; 108]> {
    let mut all = [0; 108];
    let mut free = all[..107].iter_mut();
    for byte in parts.into_iter().flatten() {
        *free.next()? = *byte;
    }
    Some(all)
}

pub(super) fn decimal(mut number: usize, digits: &mut [u8; 20]) -> &[u8] {
    let mut start = digits.len();
    while number > 0 || start == digits.len() {
        start -= 1;
        (digits[start], number) = (b'0' + (number % 10) as u8, number / 10);
    }
    &digits[start..]
}

/// Moves a descriptor of ours out of the numbers that the client's own get.
pub(super) fn set_aside(descriptor: isize) -> isize {
    const DUPLICATE_CLOSE_ON_EXEC: usize = 1030;
    let moved = real(call::FCNTL, [descriptor as usize, DUPLICATE_CLOSE_ON_EXEC, 200]);
    real(call::CLOSE, [descriptor as usize]);
    moved
}

pub(super) fn sleep(nanoseconds: u64) {
    real(call::NANOSLEEP, [address(&super::clock::split(nanoseconds, 1))]);
}

pub(super) fn fail(cause: &str) -> ! {
    for part in ["lockstep cannot run: ", cause, "\n"] {
        real(call::WRITE, [2, address(part), part.len()]);
    }
    loop {
        real(call::EXIT_GROUP, [126]);
    }
}

pub(super) mod error {
    pub(crate) const NO_ENTRY: isize = -2;
    pub(crate) const INTERRUPTED: isize = -4;
    pub(crate) const NO_READER: isize = -6;
    pub(crate) const AGAIN: isize = -11;
    pub(crate) const INVALID: isize = -22;
    pub(crate) const NO_SUCH_CALL: isize = -38;
    pub(crate) const TIMED_OUT: isize = -110;
    pub(crate) const IN_PROGRESS: isize = -115;
}

macro_rules! numbers {
    ($($name:ident = $number:literal)*) => { $(pub(crate) const $name: usize = $number;)* };
}

/// The numbers of x86-64. The last few are ours, and lead from ordinary code into the handler.
pub(super) mod call {
    numbers! {
        READ = 0 WRITE = 1 OPEN = 2 CLOSE = 3 FSTAT = 5 POLL = 7 MMAP = 9 MPROTECT = 10 MUNMAP = 11
        SIGACTION = 13 SIGPROCMASK = 14 SIGRETURN = 15 PREAD = 17 READV = 19 WRITEV = 20 SELECT = 23
        SCHED_YIELD = 24 PAUSE = 34 NANOSLEEP = 35 ALARM = 37 SETITIMER = 38 GETPID = 39 SOCKET = 41
        CONNECT = 42 ACCEPT = 43 SENDTO = 44 RECVFROM = 45 SENDMSG = 46 RECVMSG = 47
        GETPEERNAME = 52 SETSOCKOPT = 54 GETSOCKOPT = 55 CLONE = 56 FORK = 57 VFORK = 58 EXECVE = 59
        EXIT = 60 WAIT4 = 61 KILL = 62 FCNTL = 72 GETTIMEOFDAY = 96 TIMES = 100 SETPGID = 109
        GETPGID = 121 GETSID = 124 SIGPENDING = 127 SIGTIMEDWAIT = 128 SIGQUEUEINFO = 129
        SIGSUSPEND = 130 SIGALTSTACK = 131 GETPRIORITY = 140 SETPRIORITY = 141 SCHED_SETPARAM = 142
        SCHED_GETSCHEDULER = 145 PRCTL = 157 GETTID = 186 TKILL = 200 TIME = 201 FUTEX = 202
        SCHED_SETAFFINITY = 203 SCHED_GETAFFINITY = 204 TIMER_SETTIME = 223 CLOCK_GETTIME = 228
        CLOCK_NANOSLEEP = 230 EXIT_GROUP = 231 EPOLL_WAIT = 232 TGKILL = 234 WAITID = 247
        OPENAT = 257 FSTATAT = 262 PSELECT = 270 PPOLL = 271 EPOLL_PWAIT = 281 TIMERFD_CREATE = 283
        TIMERFD_SETTIME = 286 TIMERFD_GETTIME = 287 ACCEPT4 = 288 EVENTFD = 290 TGSIGQUEUEINFO = 297
        RECVMMSG = 299 PRLIMIT = 302 SENDMMSG = 307 GETRANDOM = 318 EXECVEAT = 322
        IO_URING_SETUP = 425 PIDFD_OPEN = 434 CLONE3 = 435 EPOLL_PWAIT2 = 441 FUTEX_WAITV = 449
        SPIN = 0xAC00 BEFORE_PRESENT = 0xAC01 AFTER_PRESENT = 0xAC02
    }
}
