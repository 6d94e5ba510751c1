//! A client's process: reading its output, and stopping it.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use acreplay_recorder::Observer;

use crate::Launch;

/// How long a client that was asked to end has before it is killed.
const GRACE: Duration = Duration::from_secs(2);
/// How long to wait for the end of its output, which a program that it started may keep open.
const OUTPUT_LIMIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// A longer line is passed on in pieces.
const LONGEST_LINE: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Is given the client's output, on other threads: the bytes that have just come, and then the
/// lines that they complete. Each of the two adds up to the whole stream.
pub type Echo = Arc<dyn Fn(Stream, &[u8], &[u8]) + Send + Sync>;

/// Dropping it stops the process.
pub(crate) struct Process {
    child: Child,
    readers: Vec<JoinHandle<()>>,
    has_group: bool,
}

impl Process {
    pub(crate) fn start(mut command: Command, launch: &Launch, to: &Observer) -> io::Result<Self> {
        if launch.unattended {
            command.stdin(Stdio::null());
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let stdout = child.stdout.take().map(|from| read(from, Stream::Stdout, launch, to));
        let stderr = child.stderr.take().map(|from| read(from, Stream::Stderr, launch, to));
        let readers = stdout.into_iter().chain(stderr).collect();
        Ok(Self { child, readers, has_group: launch.unattended })
    }

    /// Its exit status, or `None` if it is still running after `limit`, which may be zero.
    pub(crate) fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        within(limit, || self.child.try_wait().ok().flatten())
    }

    #[cfg(unix)]
    fn end(&mut self) {
        use nix::sys::signal::{Signal, kill};
        let id = self.child.id().cast_signed();
        let target = nix::unistd::Pid::from_raw(if self.has_group { -id } else { id });
        for signal in [Signal::SIGTERM, Signal::SIGKILL] {
            if self.has_group || self.wait(Duration::ZERO).is_none() {
                // It fails only if there is no one left to signal.
                let _ = kill(target, signal);
                self.wait(GRACE);
            }
        }
    }

    #[cfg(not(unix))]
    fn end(&mut self) {
        if self.wait(if self.has_group { Duration::ZERO } else { GRACE }).is_none() {
            // Unlike `kill`, this also ends the programs that it started.
            let id = self.child.id().to_string();
            let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id]).output();
            let _ = self.child.kill();
            self.wait(GRACE);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
        within(OUTPUT_LIMIT, || self.readers.iter().all(JoinHandle::is_finished).then_some(()));
    }
}

/// Starts a thread that gives each line of a stream to the observer and the echo.
fn read(
    from: impl Read + Send + 'static,
    stream: Stream,
    launch: &Launch,
    observer: &Observer,
) -> JoinHandle<()> {
    let (observer, echo) = (observer.clone(), launch.echo.clone());
    thread::spawn(move || {
        let (mut from, mut lines) = (BufReader::new(from), Vec::new());
        loop {
            let piece = from.fill_buf().unwrap_or_default();
            let (length, held) = (piece.len(), lines.len());
            lines.extend_from_slice(piece);
            let whole = match piece.iter().rposition(|byte| *byte == b'\n') {
                Some(last) => held + last + 1,
                None if length == 0 || lines.len() > LONGEST_LINE => lines.len(),
                None => 0,
            };
            String::from_utf8_lossy(&lines[..whole])
                .lines()
                .for_each(|it| observer.output_line(it));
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
