//! A client's process: reading its output, and stopping it.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use acreplay_recorder::Observer;

use sysinfo::Signal;

use crate::Launch;
use crate::family::Family;

/// How long a client that was asked to end has before it is killed.
const GRACE: Duration = Duration::from_secs(2);
/// How long to wait for the end of its output, which a program that it started may keep open.
const OUTPUT_LIMIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// A longer line is passed on in pieces.
const LONGEST_LINE: usize = 64 << 10;
/// How much of the end of stderr is kept. It has room for a panic's message above its backtrace.
const TAIL_LINES: usize = 50;
const TAIL_WIDTH: usize = 300;

pub(crate) type Tail = Arc<Mutex<VecDeque<String>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Is given the client's output, on other threads: the bytes that have just come, and then the
/// lines that they complete. Each of the two adds up to the whole stream.
pub type Echo = Arc<dyn Fn(Stream, &[u8], &[u8]) + Send + Sync>;

/// Dropping it stops the process, and every other that it started.
pub(crate) struct Process {
    child: Child,
    family: Family,
    readers: Vec<JoinHandle<()>>,
    /// In lockstep.
    pipes: Vec<Arc<Pipe>>,
    was_asked: bool,
    /// It is complete once the process has been dropped.
    pub(crate) stderr: Tail,
}

/// Tells whether a reader has taken in all that was written to it.
struct Pipe {
    /// Held from before a read until its lines are counted.
    reading: Mutex<()>,
    #[cfg(target_os = "linux")]
    descriptor: std::os::fd::OwnedFd,
}

impl Pipe {
    /// Whether there are bytes to read. With `waits`, it returns only once there are, or at the end.
    #[cfg(target_os = "linux")]
    fn has_bytes(&self, waits: bool) -> bool {
        use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
        let mut polled =
            [PollFd::new(std::os::fd::AsFd::as_fd(&self.descriptor), PollFlags::POLLIN)];
        let _ = poll(&mut polled, if waits { PollTimeout::NONE } else { PollTimeout::ZERO });
        polled[0].revents().is_some_and(|found| found.contains(PollFlags::POLLIN))
    }

    #[cfg(not(target_os = "linux"))]
    fn has_bytes(&self, _: bool) -> bool {
        false
    }
}

impl Process {
    pub(crate) fn start(mut command: Command, launch: &Launch, to: &Observer) -> io::Result<Self> {
        if launch.unattended {
            command.stdin(Stdio::null());
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let family = Family::of(&mut command);
        let ((stdout, stdout_end), (stderr, stderr_end)) = (io::pipe()?, io::pipe()?);
        let child = command.stdout(stdout_end).stderr(stderr_end).spawn()?;
        let mut process = Self {
            child,
            family,
            readers: Vec::new(),
            pipes: Vec::new(),
            was_asked: false,
            stderr: Tail::default(),
        };
        for (from, stream) in [(stdout, Stream::Stdout), (stderr, Stream::Stderr)] {
            let pipe = Arc::new(Pipe {
                reading: Mutex::new(()),
                #[cfg(target_os = "linux")]
                descriptor: from.try_clone()?.into(),
            });
            process.pipes.extend(launch.lockstep.then(|| Arc::clone(&pipe)));
            let tail = (stream == Stream::Stderr).then(|| Arc::clone(&process.stderr));
            process.readers.push(read(from, pipe, stream, tail, launch, to));
        }
        Ok(process)
    }

    /// Its exit status, or `None` if it is still running after `limit`, which may be zero.
    pub(crate) fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        within(limit, || self.child.try_wait().ok().flatten())
    }

    /// Its exit status, if it ended without being asked to.
    pub(crate) fn own_exit(&mut self) -> Option<ExitStatus> {
        self.wait(Duration::ZERO).filter(|_| !self.was_asked)
    }

    /// Waits until its output so far has been read.
    pub(crate) fn catch_up(&self) {
        for pipe in &self.pipes {
            while pipe.reading.lock().is_ok_and(|_reading| pipe.has_bytes(false)) {
                thread::yield_now();
            }
        }
    }

    pub(crate) fn family(&mut self) -> Vec<u32> {
        let running = self.wait(Duration::ZERO).is_none().then(|| self.child.id());
        self.family.search(running);
        self.family.ids()
    }

    /// Windows has no way to ask.
    pub(crate) fn ask_to_exit(&mut self) {
        self.was_asked |= cfg!(unix) && !self.family().is_empty();
        self.family.signal(Signal::Term);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // A client in lockstep no longer runs, and so cannot answer.
        if !self.was_asked && self.pipes.is_empty() {
            self.ask_to_exit();
            within(GRACE, || self.family().is_empty().then_some(()));
        }
        within(GRACE, || {
            let is_gone = self.family().is_empty();
            self.family.signal(Signal::Kill);
            is_gone.then_some(())
        });
        let _ = self.child.kill();
        self.wait(GRACE);
        within(OUTPUT_LIMIT, || self.readers.iter().all(JoinHandle::is_finished).then_some(()));
    }
}

/// Starts a thread that gives each line of a stream to the observer and the echo.
fn read(
    from: PipeReader,
    pipe: Arc<Pipe>,
    stream: Stream,
    tail: Option<Tail>,
    launch: &Launch,
    observer: &Observer,
) -> JoinHandle<()> {
    let (observer, echo) = (observer.clone(), launch.echo.clone());
    thread::spawn(move || {
        let (mut from, mut lines) = (BufReader::new(from), Vec::new());
        loop {
            pipe.has_bytes(true);
            let _reading = pipe.reading.lock();
            let piece = from.fill_buf().unwrap_or_default();
            let (length, held) = (piece.len(), lines.len());
            lines.extend_from_slice(piece);
            let whole = match piece.iter().rposition(|byte| *byte == b'\n') {
                Some(last) => held + last + 1,
                None if length == 0 || lines.len() > LONGEST_LINE => lines.len(),
                None => 0,
            };
            for line in String::from_utf8_lossy(&lines[..whole]).lines() {
                observer.output_line(line);
                if let Some(Ok(mut tail)) = tail.as_ref().map(|tail| tail.lock()) {
                    tail.push_back(line.chars().take(TAIL_WIDTH).collect());
                    let surplus = tail.len().saturating_sub(TAIL_LINES);
                    tail.drain(..surplus);
                }
            }
            echo.iter().for_each(|echo| echo(stream, piece, &lines[..whole]));
            if length == 0 {
                break;
            }
            lines.drain(..whole);
            from.consume(length);
        }
    })
}

fn within<T>(limit: Duration, mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let result = ready();
        if result.is_some() || start.elapsed() >= limit {
            return result;
        }
        thread::sleep(POLL);
    }
}
