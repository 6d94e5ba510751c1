//! Reading a session.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;

use crate::chunk::NO_RUN;
use crate::codec::{Checkpoints, ClockSyncs, Datagrams, Events, FrameTimes, HookSpans, RecordUses};
use crate::error::{Attempt, in_file};
use crate::stream::{Editor, Watcher};
use crate::{
    ClockSync, Datagram, ErrorKind, Event, Facts, FrameValues, HookSpan, Items, RecordUse, Result,
    Run, RunId, facts, file, run,
};

/// An open session. Clones share one connection, and may be used from any thread.
#[derive(Clone, derive_more::Debug)]
#[debug("Session({:?})", self.path())]
pub struct Session {
    shared: Arc<Shared>,
    watcher: Option<Watcher>,
    editor: Option<Editor<Datagram>>,
    /// With it, damage is noted here and passed over.
    skipped: Option<Arc<Mutex<BTreeSet<String>>>>,
}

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
        let shared = Arc::new(Shared { path: path.to_owned(), db: Mutex::new(db) });
        Ok(Self { shared, watcher: None, editor: None, skipped: None })
    }

    /// Whoever reads datagrams through it, `watcher` now and then hears how far they have come.
    #[must_use]
    pub fn watched(self, watcher: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Arc::new(watcher)), ..self }
    }

    /// Datagrams that are read through it pass through `edit`. The file is not changed.
    #[must_use]
    #[doc(hidden)]
    pub fn editing(self, edit: impl Fn(&mut Datagram) + Send + Sync + 'static) -> Self {
        Self { editor: Some(Arc::new(edit)), ..self }
    }

    /// Its streams pass over a damaged chunk without an error. [`Session::skipped`] lists them.
    #[must_use]
    pub fn skipping_damage(self) -> Self {
        Self { skipped: Some(Arc::default()), ..self }
    }

    /// A sentence for each chunk that was passed over.
    pub fn skipped(&self) -> Vec<String> {
        self.skipped.iter().flat_map(|skipped| lock(skipped).clone()).collect()
    }

    /// Whether reading is to go on after this error.
    pub(crate) fn skips(&self, error: &ErrorKind) -> bool {
        let skipped = self.skipped.as_ref().filter(|_| matches!(error, ErrorKind::Damaged { .. }));
        skipped.map(|skipped| lock(skipped).insert(error.to_string())).is_some()
    }

    pub fn path(&self) -> &Path {
        &self.shared.path
    }

    /// In bytes, counting what a live recording still has in its log.
    pub fn size(&self) -> Result<u64> {
        self.read(file::size)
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
            .watched_by(self.watcher.clone())
            .edited_by(self.editor.clone())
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
        in_file(self.path(), || work(&lock(&self.shared.db)))
    }
}

/// A reader that panicked has left nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
