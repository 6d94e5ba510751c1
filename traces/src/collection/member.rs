//! One file of a collection, and how it becomes a session.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use acreplay_db::Session;
use acreplay_recorder::{ImportError, ImportOptions};
use acreplay_replayer::{Replayer, RunOptions};
use tempfile::TempDir;

use super::Collection;
use super::archive::{self, Zip};
use crate::{Error, Result, Selection, Table};

/// A file with such an ending that cannot be read is a bad one. Any other is just no capture.
const CAPTURE_ENDINGS: [&str; 12] =
    ["pcap", "pcapng", "cap", "jsonl", "gz", "zst", "xz", "lz4", "bz2", "rar", "tar", "tgz"];
const UNPACKED: &str = "unpacked";

pub(crate) struct Member {
    /// Its path within the collection, with `/`, and through any archives.
    pub(super) name: String,
    pub(super) size: u64,
    /// Its part of the collection's size on the disk.
    pub(super) share: u64,
    pub(super) place: Place,
}

pub(super) enum Place {
    Disk(PathBuf),
    Zip(Zip, usize),
    /// As [`UNPACKED`] in this folder.
    Unpacked(TempDir),
    DoneBefore,
    Failed(io::Error),
    Refused(Error),
}

impl Place {
    pub(super) fn unpacked(bytes: &mut dyn Read, size: u64) -> Self {
        let mut unpack = || {
            let folder = tempfile::tempdir()?;
            archive::unpack(bytes, size, &mut File::create(folder.path().join(UNPACKED))?)?;
            Ok(Self::Unpacked(folder))
        };
        unpack().unwrap_or_else(Self::Failed)
    }
}

pub(super) enum Outcome<T> {
    Read { result: T, tear: Option<String>, caveat: Option<&'static str> },
    DoneBefore,
    NoTraffic,
    Bad(String),
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    let ending = name.rsplit_once('.').map_or("", |parts| parts.1);
    endings.iter().any(|it| ending.eq_ignore_ascii_case(it))
}

pub(super) fn is_session(path: &Path, name: &str) -> bool {
    let mut start = [0; 15];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    has_ending(name, &["acr"]) || read.is_ok() && start == *b"SQLite format 3"
}

impl Member {
    /// An error is one that is not this file's fault, such as a full disk.
    pub(super) fn read<T>(
        self,
        collection: &Collection,
        tables: &[Table],
        work: impl Fn(&Selection, u64) -> Result<T>,
    ) -> Result<Outcome<T>> {
        let _span = tracing::info_span!("read file", file = self.name).entered();
        let place = match self.place {
            Place::Zip(mut zip, index) => match zip.by_index(index) {
                Ok(mut bytes) => Place::unpacked(&mut bytes, self.size),
                Err(error) => Place::Failed(error.into()),
            },
            place => place,
        };
        let (path, _folder) = match place {
            Place::Disk(path) => (path, None),
            Place::Unpacked(folder) => (folder.path().join(UNPACKED), Some(folder)),
            Place::Failed(error) if error.kind() == io::ErrorKind::StorageFull => {
                return Err(error.into());
            }
            Place::Failed(error) => return Ok(Outcome::Bad(error.to_string())),
            Place::Refused(error) => return Err(error),
            Place::DoneBefore | Place::Zip(..) => return Ok(Outcome::DoneBefore),
        };

        let (scratch, is_capture) = (tempfile::tempdir()?, !is_session(&path, &self.name));
        let session = if is_capture { scratch.path().join("imported") } else { path.clone() };
        // An error names the file that was read, which the user may never have heard of.
        let bad = |error: &dyn ToString| {
            let named = |text: String, path: &Path| text.replace(&*path.to_string_lossy(), "it");
            let cause = named(named(error.to_string(), &path), &session);
            Ok(Outcome::Bad(cause.trim_start_matches("it: ").to_owned()))
        };
        let mut tear = None;
        if is_capture {
            match acreplay_recorder::import(&[&path], &session, &ImportOptions::default(), drop) {
                Ok(mut report) => tear = report.tears.pop(),
                Err(ImportError::Session(error)) => return Err(error.into()),
                Err(ImportError::Unreadable { cause, .. }) => {
                    let is_bad = has_ending(&self.name, &CAPTURE_ENDINGS);
                    return if is_bad { bad(&cause) } else { Ok(Outcome::NoTraffic) };
                }
                Err(ImportError::NoGameTraffic(_)) => return Ok(Outcome::NoTraffic),
                Err(error) => return bad(&error),
            }
        }
        let read = || {
            let mut selection = select(&session, is_capture, collection, tables)?;
            selection.file = self.name;
            Ok((work(&selection, self.size)?, selection.caveat()))
        };
        match read() {
            Ok((result, caveat)) => Ok(Outcome::Read { result, tear, caveat }),
            Err(error @ (Error::Session(_) | Error::Replay(_))) => bad(&error),
            Err(error) => Err(error),
        }
    }
}

/// A capture gets the modelled run that `import` would store, if a table needs one.
fn select(
    session: &Path,
    is_capture: bool,
    collection: &Collection,
    tables: &[Table],
) -> Result<Selection> {
    let session = Session::open(session)?;
    let needs_run = is_capture && tables.iter().any(|table| table.is_of_runs());
    let mut selection = if needs_run || tables.iter().any(|table| table.needs_replay()) {
        let replayer = Replayer::new(session, &collection.choices)?;
        if needs_run {
            replayer.run(&RunOptions::saving("modelled"), drop)?;
        }
        Selection::from(replayer)
    } else {
        Selection::from(session)
    };
    selection.kinds = collection.kinds.clone();
    Ok(selection)
}
