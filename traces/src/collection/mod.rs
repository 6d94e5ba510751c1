//! Many captures and sessions as one source of rows: a folder, a zip or a 7z, at any depth.
//!
//! One thread finds the files, one for each core reads them, and the caller takes the results in
//! the order in which the files were found. So an answer does not depend on the number of cores.

mod archive;
mod member;
mod shard;
mod walk;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::thread;

use acreplay_replayer::Choices;
use serde::Serialize;

pub(crate) use self::member::Member;
use self::member::Outcome;
pub use self::shard::Shard;
use crate::{Error, Kinds, Result, Selection, Table};

/// How many files each core may be ahead of the caller. It bounds the temporary files.
const FILES_AHEAD: usize = 2;
const EXAMPLES: usize = 3;

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Collection {
    root: PathBuf,
    /// For the tables that come from a replay.
    pub choices: Choices,
    pub kinds: Kinds,
    pub shard: Option<Shard>,
    /// A folder that is not read, because the output goes there.
    pub output: Option<PathBuf>,
}

/// What became of the files of a collection.
#[derive(Debug, Default, Serialize)]
#[doc(hidden)]
pub struct FileCounts {
    pub read: u64,
    /// Left alone, because an earlier export finished them.
    pub done_before: u64,
    pub without_traffic: u64,
    pub bad: u64,
    /// The first few of `without_traffic`.
    #[serde(skip)]
    pub examples: Vec<String>,
}

/// What a caller hears while a collection is read.
#[doc(hidden)]
pub enum Progress<'a> {
    /// Out of [`Collection::size`].
    Bytes(u64),
    /// A sentence that names a file which was skipped, or read only in part.
    Warning(&'a str),
    /// What the content of the replays lacks. It comes once.
    Caveat(&'static str),
}

/// A file's name, its share of the collection's size, and where its result will arrive.
type Ticket<T> = (String, u64, Receiver<Result<Outcome<T>>>);
type Job<T> = (Member, SyncSender<Result<Outcome<T>>>);

impl Collection {
    /// `root` is a folder, an archive, or one capture or session.
    pub fn new(root: &Path) -> Self {
        let (choices, kinds) = Default::default();
        Self { root: root.to_owned(), choices, kinds, shard: None, output: None }
    }

    /// Whether `path` is meant as one session, whether or not it is a sound one.
    pub fn is_one_session(path: &Path) -> bool {
        !path.is_dir() && (!path.exists() || member::is_session(path, &path.to_string_lossy()))
    }

    /// In bytes on the disk.
    pub fn size(&self) -> u64 {
        walk::size(self)
    }

    /// Runs `work` on every file, and gives each result to `take`. A file for which `is_done` is
    /// not even unpacked. One that cannot be read is skipped; a failure to write ends it all.
    pub(crate) fn for_each<T: Send>(
        &self,
        tables: &[Table],
        is_done: impl Fn(&str, u64) -> Result<bool> + Sync,
        work: impl Fn(&Selection, u64) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()>,
        progress: &mut dyn FnMut(Progress<'_>),
    ) -> Result<FileCounts> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let (add_job, jobs) = sync_channel::<Job<T>>(cores * FILES_AHEAD + 1);
        let jobs = Mutex::new(jobs);
        let next_job = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
        let counts = thread::scope(|scope| {
            let (add_ticket, tickets) = sync_channel::<Ticket<T>>(cores * FILES_AHEAD);
            for _ in 0..cores {
                scope.spawn(|| {
                    while let Some((member, answer)) = next_job() {
                        let _ = answer.send(member.read(self, tables, &work));
                    }
                });
            }
            let is_done = &is_done;
            scope.spawn(move || {
                walk::walk(self, is_done, &mut |member| {
                    let (answer, result) = sync_channel(1);
                    add_ticket.send((member.name.clone(), member.share, result)).is_ok()
                        && add_job.send((member, answer)).is_ok()
                });
            });
            gather(tickets, &mut take, progress)
        })?;
        if counts.read + counts.done_before == 0 && self.shard.is_none() {
            let (path, files) = (self.root.clone(), counts.bad + counts.without_traffic);
            return Err(Error::NothingToRead { path, files });
        }
        Ok(counts)
    }
}

fn gather<T>(
    tickets: Receiver<Ticket<T>>,
    take: &mut impl FnMut(T) -> Result<()>,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<FileCounts> {
    let (mut counts, mut bytes, mut has_caveat) = (FileCounts::default(), 0, false);
    for (name, share, result) in tickets {
        // Without a result its thread has panicked, which the scope passes on.
        let Ok(outcome) = result.recv() else { break };
        match outcome? {
            Outcome::Read { result, tear, caveat } => {
                counts.read += 1;
                take(result)?;
                if let Some(tear) = tear {
                    progress(Progress::Warning(&format!("{name} is read in part: {tear}")));
                }
                if let Some(caveat) = caveat.filter(|_| !has_caveat) {
                    has_caveat = true;
                    progress(Progress::Caveat(caveat));
                }
            }
            Outcome::DoneBefore => counts.done_before += 1,
            Outcome::NoTraffic => {
                counts.without_traffic += 1;
                counts.examples.extend((counts.examples.len() < EXAMPLES).then_some(name));
            }
            Outcome::Bad(cause) => {
                counts.bad += 1;
                progress(Progress::Warning(&format!("{name} is skipped: {cause}")));
            }
        }
        bytes += share;
        progress(Progress::Bytes(bytes));
    }
    Ok(counts)
}
