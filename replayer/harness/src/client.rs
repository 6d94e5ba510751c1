//! The client under test: what it is told, and what is observed of it.

use std::ffi::OsString;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use acreplay_db::{NewRun, RunId, RunSource, Session};
use acreplay_recorder::{Observer, ProbeListener, bind_udp};
use acreplay_sim::FrameNumber;
use tempfile::TempDir;

use crate::preset::{Values, fill};
use crate::process::{Echo, Process};
use crate::{Error, Preset, Result, shot_name, temporary_folder, write};

const SCRIPT: &str = "acreplay-script.txt";
const FRAME_TIMES: &str = "frame-times.csv";

/// Every client gets these, where they have a value.
const VARIABLES: [(&str, &str); 13] = [
    ("ACREPLAY_HOST", "{host}"),
    ("ACREPLAY_PORT", "{port}"),
    ("ACREPLAY_PROBE", "{probe}"),
    ("ACREPLAY_PIN_TIME", "{pin_time}"),
    ("ACREPLAY_PIN_DAY_GROUP", "{pin_day_group}"),
    ("ACREPLAY_SCREENSHOTS", "{screenshots}"),
    ("ACREPLAY_FRAME_TIMES", "{frame_times}"),
    ("ACDREAM_TEST_HOST", "{host}"),
    ("ACDREAM_TEST_PORT", "{port}"),
    ("ACDREAM_WORLD_TIME", "{pin_time}"),
    ("ACDREAM_DAY_GROUP", "{pin_day_group}"),
    ("ACDREAM_AUTOMATION_ARTIFACT_DIR", "{screenshots}"),
    ("ACDREAM_DUMP_PLAYSCRIPT", "1"),
];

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
    /// The frames to take pictures of, in order. They go into `screenshots`.
    pub shots: Vec<FrameNumber>,
    pub preset: Option<Preset>,
    /// For a preset.
    pub dats: Option<PathBuf>,
    pub(crate) lockstep: bool,
    /// Asks it for a file of frame times.
    pub(crate) frame_times: bool,
    /// Variables of ours that it must not inherit.
    pub unset: Vec<&'static str>,
    /// Gives it no stdin and, on Unix, a process group of its own, so that Ctrl-C reaches only us.
    pub unattended: bool,
    /// Without one, its output is read for hooks and dropped.
    pub echo: Option<Echo>,
}

/// Dropping it stops the client.
pub struct Client {
    launch: Launch,
    observer: Observer,
    process: Option<Process>,
    probes: Option<Probes>,
    /// For a preset's files, what its script writes, and the frame times.
    folder: Option<TempDir>,
}

enum Probes {
    Listened(ProbeListener),
    /// In lockstep they are read between frames, so that each belongs to its own.
    Polled(UdpSocket),
}

/// What a client did once.
#[non_exhaustive]
pub struct Observed {
    pub observer: Observer,
    /// Describes the run that [`Observed::store`] adds.
    pub run: NewRun,
    /// If the client ended by itself.
    pub exit: Option<ExitStatus>,
    /// The last lines that it wrote there.
    pub stderr: Vec<String>,
    /// Keeps its file of frame times until that has been read.
    folder: Option<TempDir>,
}

impl Client {
    /// Listens for probes, and starts nothing yet.
    pub fn new(launch: Launch) -> Result<Self> {
        let observer = Observer::new();
        let listen = |at| match launch.lockstep {
            true => {
                bind_udp(at).and_then(|it| it.set_nonblocking(true).map(|()| Probes::Polled(it)))
            }
            false => observer.listen(at).map(Probes::Listened),
        };
        let probes = launch.probe.map(|at| listen(at).map_err(|cause| Error::Probes(at, cause)));
        let folder =
            (launch.preset.is_some() || launch.frame_times).then(temporary_folder).transpose()?;
        Ok(Self { probes: probes.transpose()?, launch, observer, process: None, folder })
    }

    pub fn observer(&self) -> &Observer {
        &self.observer
    }

    pub fn probe_address(&self) -> Option<SocketAddr> {
        match self.probes.as_ref()? {
            Probes::Listened(listener) => Some(listener.address()),
            Probes::Polled(socket) => socket.local_addr().ok(),
        }
    }

    /// Starts the program, if there is one. `server` is the address that we listen on.
    pub fn start(&mut self, server: SocketAddr) -> Result<()> {
        self.start_with(Some(server), |_| {})
    }

    /// Starts a program that is served nothing.
    pub fn start_alone(&mut self) -> Result<()> {
        self.start_with(None, |_| {})
    }

    pub(crate) fn start_with(
        &mut self,
        server: Option<SocketAddr>,
        adjust: impl FnOnce(&mut Command),
    ) -> Result<()> {
        let launch = &self.launch;
        let Some((program, arguments)) = launch.command.split_first() else { return Ok(()) };
        let (values, mut command) = (self.values(server), Command::new(program));
        let address = |text: &str| {
            let known = ["host", "port", "frame_times"]
                .into_iter()
                .filter_map(|it| Some((it, values.get(it)?)));
            known.fold(text.to_owned(), |text, (name, value)| {
                text.replace(&format!("{{{name}}}"), value)
            })
        };
        command.args(
            arguments.iter().map(|it| it.to_str().map_or(it.clone(), |it| address(it).into())),
        );
        launch.unset.iter().for_each(|name| _ = command.env_remove(name));
        let own = launch.preset.iter().flat_map(|it| &it.variables).map(|(a, b)| (&**a, &**b));
        let variables = VARIABLES.into_iter().chain(own);
        command.envs(variables.filter_map(|(name, value)| Some((name, fill(value, &values)?))));
        if let Some((preset, folder)) = launch.preset.as_ref().zip(self.folder.as_ref()) {
            command.args(apply(preset, &launch.shots, folder.path(), &values)?);
        }
        adjust(&mut command);
        let process = Process::start(command, launch, &self.observer);
        self.process = Some(process.map_err(|it| Error::Start(program.display().to_string(), it))?);
        Ok(())
    }

    fn values(&self, server: Option<SocketAddr>) -> Values {
        let (launch, server) = (&self.launch, server.map(reachable));
        let text = |path: &Path| Some(std::path::absolute(path).ok()?.display().to_string());
        let folder = self.folder.as_ref().map(TempDir::path);
        let scripted = folder
            .filter(|_| launch.preset.is_some() && !launch.lockstep && !launch.shots.is_empty());
        let values = [
            ("host", server.map(|it| it.ip().to_string())),
            ("port", server.map(|it| it.port().to_string())),
            ("probe", self.probe_address().map(|it| reachable(it).to_string())),
            ("pin_time", launch.pin_time.map(|it| it.to_string())),
            ("pin_day_group", launch.pin_day_group.map(|it| it.to_string())),
            ("dats", launch.dats.as_deref().and_then(text)),
            ("screenshots", launch.screenshots.as_deref().and_then(text)),
            (
                "frame_times",
                folder.filter(|_| launch.frame_times).and_then(|it| text(&it.join(FRAME_TIMES))),
            ),
            ("folder", folder.and_then(text)),
            ("artifacts", scripted.or(launch.screenshots.as_deref()).and_then(text)),
            ("script", scripted.and_then(|folder| text(&folder.join(SCRIPT)))),
        ];
        values.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// Signals the preset's script, and moves its picture into place. Says whether that is done.
    pub(crate) fn take_shot(&self, frame: FrameNumber) -> Result<bool> {
        const PNG_END: &[u8] = b"IEND\xAE\x42\x60\x82";
        let shots = self.launch.preset.as_ref().and_then(|preset| preset.shots.as_ref());
        let Some((shots, folder)) = shots.zip(self.folder.as_ref()) else { return Ok(false) };
        let path = |text: &str| folder.path().join(text.replace("{name}", &shot_name(frame)));
        if !path(&shots.signal).exists() {
            write(path(&shots.signal), [])?;
        }
        match std::fs::read(path(&shots.picture)) {
            Ok(png) if png.ends_with(PNG_END) => self.save_shot(frame, &png).map(|()| true),
            _ => Ok(false),
        }
    }

    pub(crate) fn save_shot(&self, frame: FrameNumber, png: &[u8]) -> Result<()> {
        let folder = self.launch.screenshots.clone().unwrap_or_default();
        write(folder.join(shot_name(frame) + ".png"), png)
    }

    /// Takes in the output and the probes that a client in lockstep has sent so far.
    pub(crate) fn catch_up(&self) {
        self.process.iter().for_each(Process::catch_up);
        let mut buffer = [0; 1 << 16];
        while let Some(Probes::Polled(socket)) = &self.probes
            && let Ok(length) = socket.recv(&mut buffer)
        {
            self.observer.probes(&buffer[..length]);
        }
    }

    /// The ids of the processes that it has running.
    #[cfg(target_os = "linux")]
    pub(crate) fn processes(&mut self) -> Vec<u32> {
        self.process.as_mut().map(Process::family).unwrap_or_default()
    }

    pub(crate) fn ask_to_exit(&mut self) {
        self.process.iter_mut().for_each(Process::ask_to_exit);
    }

    /// Its exit status. `None` if it was not started here, or is still running after `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        self.process.as_mut()?.wait(limit)
    }

    /// Stops the client if it is still running, and takes in the last of its output and probes.
    pub fn finish(mut self) -> Observed {
        self.catch_up();
        self.observer.stop_clock();
        let ended = self.process.take().map(|mut it| (it.own_exit(), it.stderr.clone()));
        let (exit, stderr) = ended.unwrap_or_default();
        let stderr = stderr.lock().map(|lines| Vec::from(lines.clone())).unwrap_or_default();
        let Launch { command, pin_time, pin_day_group, .. } = &self.launch;
        let mut run = NewRun::new("observed", RunSource::Observed);
        // The arguments are left out, because they often hold a password.
        if let Some(program) = command.first().and_then(|path| Path::new(path).file_stem()) {
            run.client = program.to_string_lossy().into_owned();
        }
        run.settings.extend(pin_time.map(|time| ("pin_time".to_owned(), time.into())));
        run.settings.extend(pin_day_group.map(|group| ("pin_day_group".to_owned(), group.into())));
        Observed { exit, stderr, observer: self.observer, run, folder: self.folder }
    }
}

impl Observed {
    /// If the client wrote one.
    pub(crate) fn frame_times_file(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.path().join(FRAME_TIMES)).filter(|file| file.exists())
    }

    /// The exit status of a client that failed.
    pub fn failure(&self) -> Option<ExitStatus> {
        self.exit.filter(|status| !status.success())
    }

    /// Adds the run to a finished session. `None`, and no run, if the client reported nothing.
    pub fn store(&self, session: &Session) -> Result<Option<RunId>> {
        Ok(self.observer.store(session, self.run.clone())?)
    }
}

/// Writes a preset's files and script, and returns its arguments.
fn apply(
    preset: &Preset,
    shots: &[FrameNumber],
    folder: &Path,
    values: &Values,
) -> Result<Vec<String>> {
    let needed = |text: &str, values: &Values| {
        let advice = "which this run does not have; give the flag of that name, such as --dats DIR";
        fill(text, values).ok_or_else(|| {
            let names =
                text.split(['{', '}']).filter(|it| fill(&format!("{{{it}}}"), values).is_none());
            Error::Preset(format!(
                "the preset needs {{{}}}, {advice}",
                names.take(1).collect::<String>()
            ))
        })
    };
    // A path on Windows has backslashes.
    let quoted = |value: &String| serde_json::Value::from(value.as_str()).to_string();
    let in_json =
        values.iter().map(|(name, it)| (*name, quoted(it)[1..quoted(it).len() - 1].to_owned()));
    let in_json: Values = in_json.collect();
    for (name, text) in &preset.files {
        write(
            folder.join(name),
            needed(text, if name.ends_with(".json") { &in_json } else { values })?,
        )?;
    }
    let script = preset.shots.as_ref().map_or("", |shots| &shots.script);
    let lines = shots.iter().map(|it| needed(&script.replace("{name}", &shot_name(*it)), values));
    write(folder.join(SCRIPT), lines.collect::<Result<String>>()?)?;
    preset.arguments.iter().map(|argument| needed(argument, values)).collect()
}

/// Where a program on this machine finds a socket that may be bound to every address.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        let v4 = address.is_ipv4();
        address.set_ip(if v4 { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
