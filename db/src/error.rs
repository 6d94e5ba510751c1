//! What can go wrong with a session file.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::FORMAT_VERSION;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
#[non_exhaustive]
pub struct Error {
    pub path: PathBuf,
    pub kind: ErrorKind,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    #[error("{0}")]
    Io(std::io::Error),
    #[error("not a session: it is not an SQLite file (a capture needs `acreplay import` first)")]
    NotSqlite,
    #[error("not a session: {0}")]
    NotSession(&'static str),
    #[error(
        "session format {found} is newer than this build reads ({FORMAT_VERSION}); update acreplay"
    )]
    NewerVersion { found: u32 },
    #[error("another program is using this session; try again when it has finished")]
    Busy,
    #[error("the session or its folder is read-only")]
    ReadOnly,
    #[error("the recording is not finished; if it has stopped, finish it with `acreplay compact`")]
    Unfinished,
    /// `part` names a chunk, a packed record or a table.
    #[error("{part} is damaged: {cause}")]
    Damaged { part: String, cause: String },
    /// The caller offered something that the format cannot hold.
    #[error("cannot store {0}")]
    Unstorable(String),
    #[error("{0}")]
    Storage(String),
    #[error(
        "cannot record on a network share, where SQLite's write-ahead log is unsafe; record on a \
         local disk, and copy the session afterwards"
    )]
    RecordingOnShare,
    #[error(
        "it is on a network share with a write-ahead log, which SQLite cannot use safely there. \
         When its recording has ended, copy it and any -wal file to a local disk, and run \
         `acreplay compact`"
    )]
    LogOnShare,
}

impl ErrorKind {
    pub(crate) fn damaged(part: impl ToString, cause: impl ToString) -> Self {
        Self::Damaged { part: part.to_string(), cause: cause.to_string() }
    }
}

impl From<std::io::Error> for ErrorKind {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<rusqlite::Error> for ErrorKind {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::NotSqlite,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            // Our statements are fixed, so a missing column or a wrong type is the file's fault.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::TooBig | ErrorCode::Unknown) | None => {
                Self::damaged("the file", error)
            }
            Some(_) => Self::Storage(error.to_string()),
        }
    }
}

/// A result that does not yet name its file.
pub(crate) type Attempt<T> = std::result::Result<T, ErrorKind>;

/// Runs `work` and names the file in its error.
pub(crate) fn in_file<T>(path: &Path, work: impl FnOnce() -> Attempt<T>) -> Result<T> {
    work().map_err(|kind| Error { path: path.to_owned(), kind })
}
