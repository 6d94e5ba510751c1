//! What a client in lockstep starts in: the library, our socket, a display and its variables.

use std::env;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::Command;

use acreplay_preload::LIBRARY;
use acreplay_preload::wire::VARIABLE;
use nix::sys::personality::{self, Persona};
use tempfile::TempDir;

use super::connection::Connection;
use super::display::Display;
use crate::{Error, Result, temporary_folder, write};

/// They keep the client from devices and services that run in real time.
const VARIABLES: [(&str, &str); 11] = [
    ("SDL_AUDIODRIVER", "dummy"),
    ("SDL_AUDIO_DRIVER", "dummy"),
    ("ALSOFT_DRIVERS", "null"),
    ("PULSE_SERVER", "unix:/dev/null"),
    ("PIPEWIRE_REMOTE", "/dev/null"),
    ("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
    ("DOTNET_EnableDiagnostics", "0"),
    ("XDG_SESSION_TYPE", "x11"),
    ("MESA_VK_WSI_PRESENT_MODE", "immediate"),
    ("__GL_SYNC_TO_VBLANK", "0"),
    // One thread runs at a time, so Mesa's software drivers gain nothing from more.
    ("LP_NUM_THREADS", "0"),
];

pub(super) struct Surroundings {
    listener: UnixListener,
    /// `None` if the user has a display. A client that draws nothing needs none, so an error waits.
    display: Option<std::io::Result<Display>>,
    preload: [(&'static str, OsString); 2],
    _folder: TempDir,
}

impl Surroundings {
    /// `port` is the game server's, or 0.
    pub(super) fn prepare(port: u16) -> Result<Self> {
        let folder = temporary_folder()?;
        let (library, socket) = (folder.path().join("lockstep.so"), folder.path().join("socket"));
        let advice =
            "set TMPDIR to a folder with a short name, without spaces, that programs can run from";
        let refuse = |cause: std::io::Error| {
            Error::NoLockstep(format!("{}: {cause}; {advice}", socket.display()))
        };
        std::fs::set_permissions(folder.path(), std::fs::Permissions::from_mode(0o700))
            .map_err(refuse)?;
        write(library.clone(), LIBRARY)?;
        let listener = UnixListener::bind(&socket).map_err(refuse)?;
        listener.set_nonblocking(true).map_err(refuse)?;
        let mut libraries = library.into_os_string();
        libraries.extend(env::var_os("LD_PRELOAD").into_iter().flat_map(|own| [":".into(), own]));
        let preload = [
            ("LD_PRELOAD", libraries),
            (VARIABLE, format!("{port:05}:{}", socket.display()).into()),
        ];

        // Trouble with this machine is found here, so that it is not taken for the client's.
        let trial = Command::new("/bin/sh")
            .args(["-c", ":"])
            .envs(preload.clone())
            .output()
            .map_err(refuse)?;
        let said = String::from_utf8_lossy(&trial.stderr);
        if let Some(cause) = said.trim().strip_prefix("lockstep cannot run: ") {
            return Err(Error::NoLockstep(format!(
                "{cause}. Without --lockstep, --preset can take shots"
            )));
        } else if !trial.status.success() || said.contains("lockstep.so") {
            return Err(Error::NoLockstep(format!(
                "its library does not load ({}) {said}; {advice}",
                trial.status
            )));
        }
        let has_display = env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
        let display = (!has_display).then(|| Display::start(folder.path()));
        Ok(Self { listener, display, preload, _folder: folder })
    }

    /// `start` starts the client, after passing its command to the function that it is given.
    pub(super) fn start<T>(&self, start: impl FnOnce(&dyn Fn(&mut Command)) -> T) -> T {
        // Programs hash and sort by address. A container may refuse, which is no reason to stop.
        let before =
            personality::get().and_then(|it| personality::set(it | Persona::ADDR_NO_RANDOMIZE));
        let started = start(&|command| {
            command.envs(VARIABLES).envs(self.preload.clone()).env_remove("WAYLAND_DISPLAY");
            if let Some(Ok(display)) = &self.display {
                command.env("DISPLAY", &display.name).env("XAUTHORITY", &display.authority);
                command.env("NODEVICE_SELECT", "1");
            } else {
                command.env("vblank_mode", "0");
            }
        });
        let _ = before.map(personality::set);
        started
    }

    pub(super) fn accept(&self) -> Option<Connection> {
        self.listener.accept().and_then(|(stream, _)| Connection::new(stream)).ok()
    }

    pub(super) fn is_private(&self) -> bool {
        self.display.is_some()
    }

    pub(super) fn missing_display(&self) -> Option<String> {
        let error = self.display.as_ref()?.as_ref().err()?;
        Some(format!(
            "it had no display, since Xvfb did not start: {error}. On Debian: apt install xvfb"
        ))
    }
}
