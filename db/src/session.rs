//! Reading a session.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::Connection;

use crate::chunk::NO_RUN;
use crate::codec::{Checkpoints, ClockSyncs, Datagrams, Events, FrameTimes, HookSpans, RecordUses};
use crate::error::{Attempt, in_file};
use crate::{
    ClockSync, Datagram, Event, Facts, FrameValues, HookSpan, Items, RecordUse, Result, Run, RunId,
    facts, file, run,
};

/// An open session. Clones share one connection, and may be used from any thread.
#[derive(Clone)]
pub struct Session(Arc<Shared>);

struct Shared {
    path: PathBuf,
    db: Mutex<Connection>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        // It fails while others still read, or in a read-only folder, and the session is sound.
        let _ = file::close(self.db.get_mut().unwrap_or_else(PoisonError::into_inner), &self.path);
    }
}

impl Session {
    /// Opens a session without changing it. It may still be recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let db = in_file(path, || file::open_to_read(path))?;
        Ok(Self(Arc::new(Shared { path: path.to_owned(), db: Mutex::new(db) })))
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// In bytes, counting what a live recording still has in its log.
    pub fn size(&self) -> Result<u64> {
        let query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        self.read(|db| Ok(db.query_row(query, [], |row| row.get(0))?))
    }

    /// The facts as they are now: those of a live recording change.
    pub fn facts(&self) -> Result<Facts> {
        self.read(facts::read)
    }

    pub fn datagrams(&self) -> Items<Datagram> {
        self.datagrams_from(0)
    }

    pub fn datagrams_from(&self, index: u64) -> Items<Datagram> {
        Items::new::<Datagrams>(self, NO_RUN, index)
    }

    pub fn clock_syncs(&self) -> Items<ClockSync> {
        Items::new::<ClockSyncs>(self, NO_RUN, 0)
    }

    /// Oldest first.
    pub fn runs(&self) -> Result<Vec<Run>> {
        self.read(run::read_all)
    }

    pub fn events(&self, run: RunId) -> Items<Event> {
        Items::new::<Events>(self, run.0.into(), 0)
    }

    /// In the order in which they were written, which need not be by frame.
    pub fn hook_spans(&self, run: RunId) -> Items<HookSpan> {
        Items::new::<HookSpans>(self, run.0.into(), 0)
    }

    pub fn checkpoints(&self, run: RunId) -> Items<FrameValues> {
        Items::new::<Checkpoints>(self, run.0.into(), 0)
    }

    pub fn frame_times(&self, run: RunId) -> Items<FrameValues> {
        Items::new::<FrameTimes>(self, run.0.into(), 0)
    }

    pub fn records_used(&self, run: RunId) -> Items<RecordUse> {
        Items::new::<RecordUses>(self, run.0.into(), 0)
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&Connection) -> Attempt<T>) -> Result<T> {
        // A reader that panicked has left nothing half done.
        in_file(self.path(), || work(&self.0.db.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Session").field(&self.path()).finish()
    }
}
