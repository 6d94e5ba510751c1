//! A private X server, for a machine without a display.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// Dropping it stops the server.
pub(super) struct Display {
    server: Child,
    pub(super) name: String,
    /// The file with the cookie, without which no one can connect.
    pub(super) authority: PathBuf,
}

impl Display {
    pub(super) fn start(folder: &Path) -> io::Result<Self> {
        let cookie = [0, 1].map(|half| RandomState::new().hash_one(half).to_ne_bytes());
        // For any host and display, each field after its length.
        let entry = [b"\xFF\xFF\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10", cookie.as_flattened()];
        let authority = folder.join("Xauthority");
        std::fs::write(&authority, entry.concat())?;

        let mut xvfb = Command::new("Xvfb");
        xvfb.args(
            "-displayfd 1 -screen 0 1920x1200x24 -nolisten tcp -noreset -s 0 -auth".split(' '),
        );
        xvfb.arg(&authority).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        std::os::unix::process::CommandExt::process_group(&mut xvfb, 0);
        let mut display = Self { server: xvfb.spawn()?, name: String::new(), authority };
        let number = display.server.stdout.take().and_then(|it| BufReader::new(it).lines().next());
        display.name = format!(":{}", number.ok_or_else(|| io::Error::other("it ended at once"))??);
        Ok(display)
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // Unlike a kill, this lets it remove its socket.
        let _ = kill(Pid::from_raw(self.server.id().cast_signed()), Signal::SIGTERM);
        let _ = self.server.wait();
    }
}
