//! Runs a game client and returns what was observed of it. Nothing here prints or judges.
//!
//! A [`Launch`] says how to start a [`Client`]. A [`Plan`] serves a session to it, in real time or in
//! lockstep. The result holds an [`Observed`] run, which can be stored in a session and compared.

#![doc(hidden)]

mod client;
mod crash;
mod family;
mod load;
#[cfg(target_os = "linux")]
mod lockstep;
mod plan;
mod preset;
mod process;
mod real_time;
mod traffic;

use std::io;
use std::path::PathBuf;

pub use client::{Client, Launch, Observed};
pub use crash::{Crash, CrashKind};
pub use load::free_processor_share;
pub use plan::{Lockstep, LockstepReport, Plan, Ready, Served, shot_name, try_lockstep};
pub use preset::Preset;
pub use process::{Echo, Stream};
pub use traffic::TrafficRecorder;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot start {0}")]
    Start(String, #[source] io::Error),
    #[error("cannot listen on {0} for probes")]
    Probes(std::net::SocketAddr, #[source] io::Error),
    #[error("cannot write {}", .0.display())]
    Write(PathBuf, #[source] io::Error),
    #[error("{0}")]
    Preset(String),
    /// This machine cannot run lockstep.
    #[error("--lockstep cannot run here: {0}")]
    NoLockstep(String),
    /// The client is of a kind that lockstep cannot take over.
    #[error("the client is not in lockstep: {0}")]
    Outside(String),
    #[error(transparent)]
    Serve(#[from] acreplay_serve::Error),
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
}

fn write(path: PathBuf, bytes: impl AsRef<[u8]>) -> Result<()> {
    let folders = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folders.and_then(|()| std::fs::write(&path, bytes)).map_err(|cause| Error::Write(path, cause))
}

fn temporary_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|cause| Error::Write(std::env::temp_dir(), cause))
}
