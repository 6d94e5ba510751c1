//! Files that another client, or its debugger, left behind.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use acreplay_db::{self as db, Facts, NewRun, RunId, Session};

use super::observations::Observations;
use super::reading::{Fault, Reading};
use super::{acdream, cdb, checkpoints, frame_times, probe, totals};

const LARGEST_FILE: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogKind {
    /// Its output with `[pes]` lines, or its CSV of frame times, or OpenAC's checkpoints.
    Acdream,
    /// A log of [`cdb_script`](crate::cdb_script), or totals.
    Cdb,
    Probe,
    /// Lines such as `GameSky::Draw = 24,576`.
    Totals,
}

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map_or(String::new(), |n| format!(", line {n}")))]
#[non_exhaustive]
pub struct LogError {
    pub(crate) path: PathBuf,
    pub(crate) line: Option<usize>,
    pub(crate) cause: String,
}

/// How a file's clock was set against the session's.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Alignment {
    /// Added to each of its times.
    pub offset_s: f64,
    /// The offset comes from the time of day, which both knew.
    pub by_wall_clock: bool,
}

/// Gathers one observed run from any number of files.
pub struct Logs {
    session: Facts,
    offset: Option<f64>,
    seen: Observations,
    warnings: Vec<String>,
}

impl Logs {
    /// `offset` is in seconds, and is added to every time in the files. Without it, a file that
    /// tells the time of day is aligned by that, and any other starts with the session.
    pub fn new(session: Facts, offset: Option<f64>) -> Self {
        Self { session, offset, seen: Observations::default(), warnings: Vec::new() }
    }

    /// Gives no alignment for a file without times. After an error, the run is not fit to store.
    pub fn read(&mut self, kind: LogKind, path: &Path) -> Result<Option<Alignment>, LogError> {
        let session = (self.session.origin, self.session.duration.seconds());
        let (alignment, warnings) =
            read(kind, path, Reading::new(&mut self.seen, session, self.offset))?;
        self.warnings.extend(warnings.iter().map(|it| format!("{}: {it}", path.display())));
        Ok(alignment)
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Adds the run to the session, which must be finished.
    pub fn store(&self, session: &Session, run: NewRun) -> db::Result<RunId> {
        self.seen.store(session, run)
    }
}

/// Gives the alignment and the warnings.
pub(super) fn read(
    kind: LogKind,
    path: &Path,
    mut reading: Reading<'_>,
) -> Result<(Option<Alignment>, Vec<String>), LogError> {
    let _span = tracing::info_span!("read log").entered();
    let located = |Fault { line, cause }| LogError { path: path.to_owned(), line, cause };
    let bytes = read_whole(path).map_err(|error| located(Fault::of_file(error)))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let has_checkpoints = text.trim_start().starts_with('{') && text.contains(checkpoints::MARKER);
    let read = match kind {
        _ if text.trim().is_empty() => Err(Fault::of_file("it is empty")),
        LogKind::Acdream if text.contains("[pes]") => acdream::read(&text, &mut reading),
        LogKind::Acdream | LogKind::Totals if has_checkpoints => {
            checkpoints::read(&text, &mut reading)
        }
        LogKind::Acdream => frame_times::read(&text, &mut reading),
        LogKind::Cdb if text.contains(cdb::MARKER) => cdb::read(&text, &mut reading),
        LogKind::Cdb | LogKind::Totals => totals::read(&text, &mut reading),
        LogKind::Probe => probe::read(&text, &mut reading),
    };
    read.map_err(|fault| located(fault.unless_unreadable(&text)))?;
    Ok(reading.finish())
}

fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe does not know its length.
    if file.metadata()?.len() > LARGEST_FILE
        || file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE
    {
        return Err(io::Error::other("it is over the limit of 1 GiB"));
    }
    Ok(bytes)
}
