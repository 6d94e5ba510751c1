//! Recording a new session.

use std::net::SocketAddr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};

use crate::codec::{ClockSyncs, DatagramRef, Datagrams};
use crate::error::{Attempt, in_file};
use crate::stream::{Packing, Pending};
use crate::{
    ClockSync, Error, ErrorKind, Micros, NewSession, Outcome, Result, Sender, UnixMicros, compact,
    facts, file,
};

/// Writes a session's traffic. A call that fails has stored nothing and lost nothing, so recording
/// can go on once the disk has room.
pub struct SessionWriter {
    path: PathBuf,
    db: Connection,
    live: bool,
    window: Option<Range<u64>>,
    latest: Micros,
    datagrams: Pending<Datagrams>,
    syncs: Pending<ClockSyncs>,
}

impl SessionWriter {
    /// Creates a file that is of use only once finished. The file must not exist.
    pub fn create(path: impl AsRef<Path>, new: &NewSession) -> Result<Self> {
        Self::start(path.as_ref(), new, false)
    }

    /// Creates a file that can be read meanwhile, and that keeps all that was flushed if the
    /// program is killed. A network share is refused.
    pub fn create_live(path: impl AsRef<Path>, new: &NewSession) -> Result<Self> {
        file::ensure_can_record(path.as_ref())?;
        Self::start(path.as_ref(), new, true)
    }

    fn start(path: &Path, new: &NewSession, live: bool) -> Result<Self> {
        let db = in_file(path, || {
            let db = file::create(path)?;
            facts::insert(&db, new)?;
            db.execute_batch("COMMIT")?;
            if live {
                // The read opens the log, which keeps `compact` away from now on.
                db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
                facts::read(&db)?;
            }
            Ok(db)
        })?;
        let (datagrams, syncs) = (Pending::new(Packing::FAST), Pending::new(Packing::FAST));
        let window = new.window.clone();
        Ok(Self { path: path.to_owned(), db, live, window, latest: Micros(0), datagrams, syncs })
    }

    /// As given in [`NewSession::window`].
    pub fn window(&self) -> Option<&Range<u64>> {
        self.window.as_ref()
    }

    /// For a file that was created before its first datagram arrived.
    pub fn set_origin(&mut self, origin: UnixMicros) -> Result<()> {
        in_file(&self.path, || {
            self.db.execute("UPDATE session SET origin_us = ?", [origin.0])?;
            Ok(())
        })
    }

    /// Returns the datagram's index. Its time must not be before that of the last one.
    pub fn datagram(
        &mut self,
        time: Micros,
        sender: Sender,
        client: SocketAddr,
        server: SocketAddr,
        bytes: &[u8],
    ) -> Result<u64> {
        let index = self.datagrams.total();
        if !(self.latest..=Micros::MAX).contains(&time) {
            let (time, latest) = (time.0, self.latest.0);
            return Err(self.refuse(format!("datagram {index} at {time} us, after {latest} us")));
        }
        if u16::try_from(bytes.len()).is_err() {
            return Err(self.refuse(format!("datagram {index} of {} bytes", bytes.len())));
        }
        if self.datagrams.is_full() {
            self.flush()?;
        }
        self.datagrams.add(DatagramRef { time, sender, client, server, bytes });
        self.latest = time;
        Ok(index)
    }

    pub fn clock_sync(&mut self, sync: &ClockSync) -> Result<()> {
        if self.syncs.is_full() {
            self.flush()?;
        }
        self.syncs.add(sync);
        Ok(())
    }

    /// Commits what is pending.
    pub fn flush(&mut self) -> Result<()> {
        if self.datagrams.is_empty() && self.syncs.is_empty() {
            return Ok(());
        }
        in_file(&self.path, || self.commit(None))?;
        self.datagrams.start_next_chunk();
        self.syncs.start_next_chunk();
        Ok(())
    }

    pub fn finish(self, outcome: &Outcome) -> Result<()> {
        in_file(&self.path, || {
            self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
            self.commit(Some(outcome))?;
            if self.live {
                // Frequent flushes make small chunks, which compress badly.
                compact::repack(&self.db, Packing::FAST, &mut |_| ())?;
                self.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
            }
            let tidy = || {
                if self.live {
                    file::leave_wal(&self.db)?;
                }
                if file::is_small(&self.db)? { file::rewrite(&self.db) } else { Ok(()) }
            };
            match tidy() {
                // Someone is following the recording. The checkpoint has made the file whole.
                Err(ErrorKind::Busy) => Ok(()),
                other => other,
            }
        })
    }

    fn commit(&self, outcome: Option<&Outcome>) -> Attempt<()> {
        let _span = tracing::debug_span!("write chunk").entered();
        let transaction = self.db.unchecked_transaction()?;
        self.datagrams.store(&transaction)?;
        self.syncs.store(&transaction)?;
        transaction
            .prepare_cached("UPDATE session SET datagrams = ?, duration_us = ?")?
            .execute(params![self.datagrams.total(), self.latest.0])?;
        if outcome.is_some() {
            facts::mark_finished(&transaction, outcome)?;
        }
        Ok(transaction.commit()?)
    }

    fn refuse(&self, what: String) -> Error {
        Error { path: self.path.clone(), kind: ErrorKind::Unstorable(what) }
    }
}
