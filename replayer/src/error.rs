//! Why a replay cannot start or go on.

use std::path::PathBuf;

use acreplay_content::{Damage, OpenError};
use acreplay_sim::SettingsError;

use crate::MomentError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
    #[error(transparent)]
    Dats(#[from] OpenError),
    #[error(transparent)]
    Record(#[from] Damage),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("{}: {cause}", .path.display())]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("{}: {cause}", .session.display())]
    Moment { session: PathBuf, cause: MomentError },
    #[error(
        "{}: its run {run:?} was made with DAT files that are neither given nor packed; \
         pass --dats DIR, or --no-dats to replay without them",
        .session.display()
    )]
    NeedsDats { session: PathBuf, run: String },
    #[error("{}: the settings of its run {run:?} cannot be read: {cause}", .session.display())]
    StoredSettings { session: PathBuf, run: String, cause: String },
    #[error(
        "{0}: it lasts {days} days, and the limit for a replay is {limit}. Import its captures one \
         at a time. Or save it with `acreplay export {0} --format pcapng -o all.pcapng`, cut that \
         by date with Wireshark's `editcap -A FROM -B TO`, and import the part",
        .session.display()
    )]
    TooLong { session: PathBuf, days: u64, limit: u64 },
    #[error("{}: frame {frame} has more than the limit of {limit} messages", .session.display())]
    Flood { session: PathBuf, frame: u64, limit: usize },
    #[error("{}: a stored run has more than {limit} bytes of events on frame {frame}", .session.display())]
    StoredFrameTooLarge { session: PathBuf, frame: u64, limit: usize },
    #[error("{} has no event {id}; its replay has {events}, from 1", .session.display())]
    NoSuchEvent { session: PathBuf, id: u64, events: usize },
    #[error("{}: {cause}", .session.display())]
    NoSuchObject { session: PathBuf, cause: String },
    /// Says why a session could be replayed no further.
    #[error("{0}")]
    Stopped(String),
}

impl From<acreplay_recorder::StatesError> for Error {
    fn from(error: acreplay_recorder::StatesError) -> Self {
        match error {
            acreplay_recorder::StatesError::Session(error) => Self::Session(error),
            other => Self::Stopped(other.to_string()),
        }
    }
}
