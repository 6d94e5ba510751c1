//! Names what keeps a client out of lockstep, and says what to try.

use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use acreplay_preload::wire::finding;
use acreplay_serve::Report;
use acreplay_sim::FrameNumber;

const FINDINGS: [(u64, &str); 4] = [
    (finding::STARTS_PROGRAMS, "the client started another program, which runs on its own clock"),
    (
        finding::CONNECTS_ELSEWHERE,
        "the client connected to another service, whose answers come in real time",
    ),
    (finding::REAL_TIMER, "the client set a POSIX timer (timer_settime), which runs in real time"),
    (
        finding::REMOTE_DISPLAY,
        "the display's events come in real time; unset DISPLAY for a private one",
    ),
];

pub(super) fn warnings(findings: u64, report: &Report, is_late: bool) -> Vec<String> {
    let found = FINDINGS.iter().filter(|(bit, _)| findings & bit != 0);
    let mut warnings: Vec<_> =
        found.map(|(_, text)| format!("{text}, so runs may differ")).collect();
    if is_late {
        warnings.push("its login took over 60 s on its own clock, so it cannot be compared with a quicker build".to_owned());
    }
    if report.waits_timed_out > 0 && report.left_loading_screen {
        warnings.push(format!(
            "the client stayed in portal space for longer than its allowance ({} times), so pictures \
             just after that depend on its loading time; --patience sets the allowance of a login",
            report.waits_timed_out
        ));
    }
    warnings
}

/// Why a program file cannot load the library, if it cannot.
fn foreign(file: &Path, name: &Path) -> Option<String> {
    const X86_64: u8 = 62;
    const INTERPRETER: &[u8] = &[3, 0, 0, 0];
    let mut start = Vec::new();
    fs::File::open(file).ok()?.take(4096).read_to_end(&mut start).ok()?;
    let (header, rest) = start.split_first_chunk::<64>()?;
    let segments = || rest.chunks_exact(56).take(header[56].into());
    let (what, advice) = match header {
        [b'M', b'Z', ..] => ("a Windows program", "build it for Linux"),
        _ if !header.starts_with(b"\x7FELF") => return None,
        _ if header[4] == 1 => ("a 32-bit program", "build it for x86-64"),
        _ if header[18] != X86_64 => ("built for another processor", "build it for x86-64"),
        _ if !segments().any(|it| it.starts_with(INTERPRETER)) => {
            ("statically linked", "link it dynamically, with glibc")
        }
        _ if rest.windows(7).any(|it| it == b"ld-musl") => {
            ("linked with musl", "link it with glibc")
        }
        _ => return None,
    };
    Some(format!(
        "{} is {what}, so nothing can be loaded into it; {advice}, or leave out --lockstep",
        name.display()
    ))
}

pub(super) fn foreign_process(process: u32) -> Option<String> {
    let link = PathBuf::from(format!("/proc/{process}/exe"));
    foreign(&link, &fs::read_link(&link).ok()?)
}

pub(super) fn foreign_command(program: &OsStr) -> Option<String> {
    let (program, path) = (Path::new(program), std::env::var_os("PATH").unwrap_or_default());
    let on_path =
        std::env::split_paths(&path).map(|folder| folder.join(program)).find(|it| it.is_file());
    foreign(
        on_path.as_deref().filter(|_| program.components().count() == 1).unwrap_or(program),
        program,
    )
}

/// A datagram came from a process that does not have the library.
pub(super) fn outside(processes: &[u32], program: &OsStr) -> String {
    let found = processes.iter().rev().find_map(|it| foreign_process(*it));
    found.or_else(|| foreign_command(program)).unwrap_or_else(|| {
        "a process without lockstep's library wrote to the server. It may be static, 32-bit or \
         set-user-id, or a wrapper may have cleared LD_PRELOAD or ACREPLAY_LOCKSTEP, or started it \
         in a container; start the client more directly"
            .to_owned()
    })
}

/// The name of the thread that is using a processor.
fn running_thread(process: u32) -> Option<String> {
    fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten().find_map(|task| {
        let status = fs::read_to_string(task.path().join("stat")).ok()?;
        let (name, rest) = status.split_once('(')?.1.rsplit_once(") ")?;
        rest.starts_with('R').then(|| name.to_owned())
    })
}

const BUSY_WAIT: &str = "In lockstep one thread runs at a time, so a busy wait for another thread \
    never ends; put a sleep or a yield in its loop";

pub(super) fn never_started(processes: &[u32], is_offline: bool, limit: Duration) -> String {
    let what = if is_offline {
        "presented a picture with Vulkan or OpenGL"
    } else {
        "wrote to the server"
    };
    let busy = processes.iter().find_map(|it| running_thread(*it));
    let cause = processes.iter().find_map(|it| foreign_process(*it)).or(busy.map(|name| {
        format!("its thread {name:?} is still running. {BUSY_WAIT}. If it is only slow, raise --login-limit")
    }));
    let advice =
        "all its threads are waiting. Check its arguments, or look for a deadlock in a debugger";
    format!("the client never {what} in {limit:?}: {}", cause.as_deref().unwrap_or(advice))
}

pub(super) fn stalled(process: u32, frame: FrameNumber, limit: Duration) -> String {
    match running_thread(process) {
        Some(name) => format!(
            "on frame {frame} the client's thread {name:?} ran for {limit:?} without waiting. \
             {BUSY_WAIT}. If it is only slow, raise --stall-limit"
        ),
        None => format!(
            "on frame {frame} the client was blocked for {limit:?} in a call that lockstep does not \
             take over, such as a file lock or a driver's; `strace -f` shows which"
        ),
    }
}

pub(super) fn deadlocked(frame: FrameNumber) -> String {
    format!(
        "deadlock on frame {frame}: every thread of the client waits for another; a debugger shows where"
    )
}

pub(super) fn hung(last_picture: Option<FrameNumber>) -> String {
    let thread = match last_picture {
        Some(frame) => format!(
            "the thread that presented its last picture, on frame {frame}, has waited for another ever since"
        ),
        None => "its first thread has long been waiting for another".to_owned(),
    };
    format!("the client seems to be in a deadlock: {thread}; a debugger shows where")
}

pub(super) fn no_picture(shot: FrameNumber, last: Option<FrameNumber>, findings: u64) -> String {
    let cause = match last {
        _ if findings & finding::UNKNOWN_FORMAT != 0 => {
            "its window has neither 8 nor 10 bits a channel; turn HDR off".to_owned()
        }
        Some(frame) => format!("it presented its last on frame {frame}"),
        None => "it never presented one with Vulkan or OpenGL".to_owned(),
    };
    format!("the client gave no picture of frame {shot}: {cause}")
}

pub(super) fn two_processes(second: u32) -> String {
    let name = fs::read_to_string(format!("/proc/{second}/comm")).unwrap_or_default();
    format!(
        "a second process, {:?}, also draws or writes to the server, and lockstep can hold only \
         one; run the client as a single process",
        name.trim()
    )
}
