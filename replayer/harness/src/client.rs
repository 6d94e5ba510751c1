//! The client under test: what it is told, and what is observed of it.

use std::ffi::OsString;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use acreplay_db::{NewRun, RunId, RunSource, Session};
use acreplay_recorder::{Observer, ProbeListener};

use crate::process::{Echo, Process};
use crate::{Error, Result};

/// How to start a client.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Launch {
    /// The program and its arguments, in which `{host}` and `{port}` are filled in. Empty for a
    /// client that the user starts.
    pub command: Vec<OsString>,
    /// Where to listen for its probes. Port 0 finds a free one.
    pub probe: Option<SocketAddr>,
    pub pin_time: Option<f32>,
    pub pin_day_group: Option<u32>,
    /// The folder that it is asked to write pictures into.
    pub screenshots: Option<PathBuf>,
    /// Variables of ours that it must not inherit.
    pub unset: Vec<&'static str>,
    /// Gives it no stdin and, on Unix, a process group of its own, so that stopping it also stops
    /// whatever it started. Ctrl-C then reaches only us.
    pub unattended: bool,
    /// Without one, its output is read for hooks and dropped.
    pub echo: Option<Echo>,
}

/// Dropping it stops the client.
pub struct Client {
    launch: Launch,
    observer: Observer,
    process: Option<Process>,
    probes: Option<ProbeListener>,
}

/// What a client did once.
#[non_exhaustive]
pub struct Observed {
    pub observer: Observer,
    /// Describes the run that [`Observed::store`] adds.
    pub run: NewRun,
    /// If the client ended by itself.
    pub exit: Option<ExitStatus>,
}

impl Client {
    /// Listens for probes, and starts nothing yet.
    pub fn new(launch: Launch) -> Result<Self> {
        let observer = Observer::new();
        let listen = |at| observer.listen(at).map_err(|cause| Error::Probes(at, cause));
        let probes = launch.probe.map(listen).transpose()?;
        Ok(Self { launch, observer, process: None, probes })
    }

    pub fn observer(&self) -> &Observer {
        &self.observer
    }

    pub fn probe_address(&self) -> Option<SocketAddr> {
        self.probes.as_ref().map(ProbeListener::address)
    }

    /// Starts the program, if there is one. `server` is the address that we listen on.
    pub fn start(&mut self, server: SocketAddr) -> Result<()> {
        let launch = &self.launch;
        let Some((program, arguments)) = launch.command.split_first() else { return Ok(()) };
        let server = reachable(server);
        let (host, port) = (server.ip().to_string(), server.port().to_string());
        let mut command = Command::new(program);
        command.args(arguments.iter().map(|argument| match argument.to_str() {
            Some(text) => text.replace("{host}", &host).replace("{port}", &port).into(),
            None => argument.clone(),
        }));
        launch.unset.iter().for_each(|name| _ = command.env_remove(name));
        let screenshots = launch.screenshots.clone().map(OsString::from);
        for (names, value) in [
            (&["ACREPLAY_HOST", "ACDREAM_TEST_HOST"][..], text(Some(host))),
            (&["ACREPLAY_PORT", "ACDREAM_TEST_PORT"], text(Some(port))),
            (&["ACREPLAY_PROBE"], text(self.probe_address().map(reachable))),
            (&["ACREPLAY_PIN_TIME", "ACDREAM_WORLD_TIME"], text(launch.pin_time)),
            (&["ACREPLAY_PIN_DAY_GROUP", "ACDREAM_DAY_GROUP"], text(launch.pin_day_group)),
            (&["ACREPLAY_SCREENSHOTS", "ACDREAM_AUTOMATION_ARTIFACT_DIR"], screenshots),
            (&["ACDREAM_DUMP_PLAYSCRIPT"], text(Some(1))),
        ] {
            command.envs(names.iter().filter_map(|name| Some((name, value.as_ref()?))));
        }
        let process = Process::start(command, launch, &self.observer);
        self.process = Some(process.map_err(|it| Error::Start(program.display().to_string(), it))?);
        Ok(())
    }

    /// Its exit status. `None` if it was not started here, or is still running after `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        self.process.as_mut()?.wait(limit)
    }

    /// Stops the client if it is still running, and takes in the last of its output and probes.
    pub fn finish(mut self) -> Observed {
        self.observer.stop_clock();
        let Launch { command, pin_time, pin_day_group, .. } = &self.launch;
        let mut run = NewRun::new("observed", RunSource::Observed);
        // The arguments are left out, because they often hold a password.
        if let Some(program) = command.first().and_then(|path| Path::new(path).file_stem()) {
            run.client = program.to_string_lossy().into_owned();
        }
        run.settings.extend(pin_time.map(|time| ("pin_time".to_owned(), time.into())));
        run.settings.extend(pin_day_group.map(|group| ("pin_day_group".to_owned(), group.into())));
        Observed { exit: self.wait(Duration::ZERO), observer: self.observer, run }
    }
}

impl Observed {
    /// The exit status of a client that failed.
    pub fn failure(&self) -> Option<ExitStatus> {
        self.exit.filter(|status| !status.success())
    }

    /// Adds the run to a finished session. `None`, and no run, if the client reported nothing.
    pub fn store(&self, session: &Session) -> Result<Option<RunId>> {
        Ok(self.observer.store(session, self.run.clone())?)
    }
}

fn text(value: Option<impl ToString>) -> Option<OsString> {
    value.map(|value| value.to_string().into())
}

/// Where a program on this machine finds a socket that may be bound to every address.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        let v4 = address.is_ipv4();
        address.set_ip(if v4 { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
