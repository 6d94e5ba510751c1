//! Finishing a crashed recording, and packing traffic into few, small chunks.

use std::path::Path;

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::chunk::{self, NO_RUN};
use crate::codec::{ClockSyncs, Codec, Datagrams};
use crate::error::{Attempt, in_file};
use crate::stream::{Cursor, Packing, Pending};
use crate::{Datagram, Outcome, Result, facts, file};

/// Marks the session finished, makes it one file, and compresses its traffic as hard as is useful.
/// A session that is damaged or still being recorded is refused.
///
/// `progress` is told how many datagrams are done.
pub fn compact(path: impl AsRef<Path>, progress: impl FnMut(u64)) -> Result<()> {
    compact_editing(path.as_ref(), &|_| (), progress)
}

/// As [`compact`], passing each datagram through `edit`. No trace of the old bytes stays in the file.
#[doc(hidden)]
pub fn compact_editing(
    path: &Path,
    edit: &dyn Fn(&mut Datagram),
    mut progress: impl FnMut(u64),
) -> Result<()> {
    in_file(path, || {
        let db = file::open_to_write(path)?;
        file::leave_wal(&db)?;
        // Freed pages are zeroed at once, in case the rewrite that drops them is cut short.
        db.pragma_update(None, "secure_delete", true)?;
        repack(&db, Packing::SMALL, &mut |datagram| {
            edit(datagram);
            progress(datagram.index);
        })?;
        facts::mark_finished(&db, None)
    })
}

/// Gives a finished session the outcome that a crash kept its recorder from writing.
pub fn set_outcome(path: impl AsRef<Path>, outcome: &Outcome) -> Result<()> {
    let path = path.as_ref();
    in_file(path, || facts::mark_finished(&file::open_to_extend(path)?, Some(outcome)))
}

pub(crate) fn repack(
    db: &Connection,
    packing: Packing,
    each: &mut dyn FnMut(&mut Datagram),
) -> Attempt<()> {
    let _span = tracing::info_span!("repack traffic").entered();
    let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    let scratch = file::scratch()?;

    let mut cursor = Cursor::new::<Datagrams>(NO_RUN, 0);
    let mut datagrams = Pending::<Datagrams>::new(packing);
    while let Some(mut datagram) = cursor.next(db)? {
        each(&mut datagram);
        datagrams.stage((&datagram).into(), &scratch)?;
    }
    datagrams.store(&scratch)?;

    let mut cursor = Cursor::new::<ClockSyncs>(NO_RUN, 0);
    let mut syncs = Pending::<ClockSyncs>::new(packing);
    while let Some(sync) = cursor.next(db)? {
        syncs.stage(&sync, &scratch)?;
    }
    syncs.store(&scratch)?;

    let streams = (NO_RUN, Datagrams::STREAM, ClockSyncs::STREAM);
    db.execute("DELETE FROM chunks WHERE run = ? AND stream IN (?, ?)", streams)?;
    chunk::copy_all(&scratch, db, NO_RUN)?;
    transaction.commit()?;
    file::rewrite(db)
}
