//! Why an export or a query fails.

use std::io;
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
    #[error(transparent)]
    Replay(#[from] acreplay_replayer::Error),
    #[error(transparent)]
    Write(#[from] io::Error),
    #[error("datagram {index} has {size} bytes, which no UDP packet can hold")]
    Oversized { index: u64, size: usize },
    #[error("{word:?} is not a kind; give any of {known}")]
    UnknownKind { word: String, known: String },
    #[error("{} holds no game traffic that can be read, in {files} files", path.display())]
    NothingToRead { path: PathBuf, files: u64 },
    #[error(
        "{} has {file} from a file of another size, or with other settings; pass --force to \
         write it again, or choose another folder",
        folder.display()
    )]
    ExportedOtherwise { folder: PathBuf, file: String },
    /// Says where in the query, if SQLite does.
    #[error("{0}")]
    Query(String),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Query(error.to_string())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Write(error.into())
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        Self::Write(error.into())
    }
}

impl From<parquet::errors::ParquetError> for Error {
    fn from(error: parquet::errors::ParquetError) -> Self {
        Self::Write(io::Error::other(error))
    }
}
