//! Holds scenarios and sessions to the expectation files beside them.
//!
//! `docs/checks.md` describes the files.

mod amount;
mod bless;
mod client;
mod client_trial;
mod evidence;
mod expectation;
mod file;
mod fixture;
mod judge;
mod junit;
mod measure;
mod modelled;
mod object;
mod observed;
mod pictures;
mod report;
mod runner;
mod series;
mod settings;
mod subject;
mod table;
#[cfg(test)]
mod tests;
mod trial;

use std::io;
use std::path::PathBuf;

#[doc(hidden)]
pub use client::{Client, Played, Wanted};
pub use fixture::{Fixture, Shard, find};
pub use report::{Outcome, Report, Status};
#[doc(hidden)]
pub use runner::run_with;
pub use runner::{Options, run};

/// Why a fixture cannot be checked at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", .path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", .path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{}:{line}: {message}", .path.display())]
    Invalid { path: PathBuf, line: usize, message: String },
    #[error("{} is not a folder, an X.scenario.toml, an X.acr or an X.expect.toml", .0.display())]
    NotAFixture(PathBuf),
    #[error(
        "{} and {} would both bless the same file; name one of them",
        .0.display(), .1.display()
    )]
    BlessedTwice(PathBuf, PathBuf),
    #[error("{0:?} is not a shard; give I/N with I from 1 to N, such as 2/4")]
    Shard(String),
    #[error(transparent)]
    Scenario(#[from] acreplay_fixtures::Error),
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
    #[error(transparent)]
    Replay(#[from] acreplay_replayer::Error),
    #[error(transparent)]
    Render(#[from] acreplay_render::Error),
    #[error(transparent)]
    Image(#[from] crate::image::ImageError),
    /// The client could not be started, for a reason that is not the fixture's.
    #[error("{0}")]
    Client(String),
}

type Result<T, E = Error> = std::result::Result<T, E>;
