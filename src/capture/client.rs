//! Running the user's game client: the `-- CLIENT...` of a command.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use acreplay_db::{NewRun, RunSource};
use acreplay_recorder::Observer;
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use serde_json::Value;

/// How long a client that was asked to end has before it is killed.
const GRACE: Duration = Duration::from_secs(2);
/// A program that the client started may keep its output open for ever.
const LAST_WORDS: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// A longer line is passed on in pieces.
const LONGEST_LINE: usize = 64 << 10;

/// What the client is asked to hold still.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pins {
    pub(crate) time: Option<f32>,
    pub(crate) day_group: Option<u32>,
}

/// How to start a client. Begin with [`Launch::new`] and set what differs.
pub(crate) struct Launch<'a> {
    command: &'a [OsString],
    server: SocketAddr,
    pub(crate) probe: Option<SocketAddr>,
    pub(crate) pins: Pins,
    pub(crate) environment: Vec<(OsString, OsString)>,
    /// Sends the client's stdout to stderr, as when stdout carries JSON.
    pub(crate) keep_stdout_clean: bool,
    /// Gives it no stdin and, on Unix, a process group of its own, so that stopping it also stops
    /// whatever it started. Ctrl-C then reaches only us.
    pub(crate) unattended: bool,
    /// A status line to keep below the client's output.
    pub(crate) status: ProgressBar,
}

impl<'a> Launch<'a> {
    /// `server` is the address that we listen on.
    pub(crate) fn new(command: &'a [OsString], server: SocketAddr) -> Self {
        Self {
            command,
            server,
            probe: None,
            pins: Pins::default(),
            environment: Vec::new(),
            keep_stdout_clean: false,
            unattended: false,
            status: ProgressBar::hidden(),
        }
    }

    /// Describes the run that `observer` gathers of this client, for [`Observer::store`].
    pub(crate) fn observed_run(&self) -> NewRun {
        let mut run = NewRun::new("observed", RunSource::Observed);
        // The arguments are left out, because they often hold a password.
        if let Some(program) = self.command.first().and_then(|path| Path::new(path).file_stem()) {
            run.client = program.to_string_lossy().into_owned();
        }
        let Pins { time, day_group } = self.pins;
        run.settings.extend(time.map(|time| ("pin_time".to_owned(), Value::from(time))));
        run.settings.extend(day_group.map(|group| ("pin_day_group".to_owned(), group.into())));
        run
    }

    /// Starts the client, and gives each line that it prints to `observer`.
    pub(crate) fn start(&self, observer: &Observer) -> Result<Client> {
        let (program, arguments) = self.command.split_first().context("no client after --")?;
        let server = reachable(self.server);
        let (host, port) = (server.ip().to_string(), server.port().to_string());
        let fill_in = |argument: &OsString| match argument.to_str() {
            Some(text) => text.replace("{host}", &host).replace("{port}", &port).into(),
            None => argument.clone(),
        };
        let mut command = Command::new(program);
        crate::drivers::withhold(&mut command);
        command.args(arguments.iter().map(fill_in)).stdout(Stdio::piped()).stderr(Stdio::piped());
        let Pins { time, day_group } = self.pins;
        for (names, value) in [
            (&["ACREPLAY_HOST", "ACDREAM_TEST_HOST"][..], Some(host.clone())),
            (&["ACREPLAY_PORT", "ACDREAM_TEST_PORT"], Some(port.clone())),
            (&["ACREPLAY_PROBE"], self.probe.map(|probe| reachable(probe).to_string())),
            (&["ACREPLAY_PIN_TIME", "ACDREAM_WORLD_TIME"], time.map(|time| time.to_string())),
            (&["ACREPLAY_PIN_DAY_GROUP", "ACDREAM_DAY_GROUP"], day_group.map(|n| n.to_string())),
            (&["ACDREAM_DUMP_PLAYSCRIPT"], Some("1".to_owned())),
        ] {
            command.envs(names.iter().filter_map(|name| Some((name, value.as_ref()?))));
        }
        command.envs(self.environment.iter().cloned());
        if self.unattended {
            command.stdin(Stdio::null());
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut child =
            command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
        let stdout = child.stdout.take().map(|from| match self.keep_stdout_clean {
            true => self.pass_on(from, io::stderr(), observer),
            false => self.pass_on(from, io::stdout(), observer),
        });
        let stderr = child.stderr.take().map(|from| self.pass_on(from, io::stderr(), observer));
        let readers = stdout.into_iter().chain(stderr).collect();
        Ok(Client { child, readers, has_group: self.unattended })
    }

    fn pass_on(
        &self,
        from: impl Read + Send + 'static,
        mut to: impl Write + Send + 'static,
        observer: &Observer,
    ) -> JoinHandle<()> {
        let (observer, status) = (observer.clone(), self.status.clone());
        thread::spawn(move || {
            // The client must be able to go on writing when our own output is closed.
            let mut write = |bytes: &[u8]| drop(to.write_all(bytes).and_then(|()| to.flush()));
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
                let text = String::from_utf8_lossy(&lines[..whole]);
                text.lines().for_each(|line| observer.output_line(line));
                // The status line would wipe out half a line.
                if status.is_hidden() {
                    write(piece);
                } else if whole > 0 {
                    status.suspend(|| write(&lines[..whole]));
                }
                if length == 0 {
                    break;
                }
                lines.drain(..whole);
                from.consume(length);
            }
        })
    }
}

/// Where a program on this machine finds a socket that may be bound to every address.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        let v4 = address.is_ipv4();
        address.set_ip(if v4 { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}

/// A running client. Dropping it stops it.
pub(crate) struct Client {
    child: Child,
    readers: Vec<JoinHandle<()>>,
    has_group: bool,
}

impl Client {
    /// Its exit status, or `None` if it is still running after `limit`, which may be zero.
    pub(crate) fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        within(limit, || self.child.try_wait().ok().flatten())
    }

    /// Stops it if it is still running, and takes in the last of its output. Gives its exit status
    /// if it had ended by itself.
    pub(crate) fn finish(mut self) -> Option<ExitStatus> {
        self.wait(Duration::ZERO)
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

impl Drop for Client {
    fn drop(&mut self) {
        self.end();
        within(LAST_WORDS, || self.readers.iter().all(JoinHandle::is_finished).then_some(()));
    }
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
