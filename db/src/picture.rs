//! Pictures kept with a run, for later ones to be compared with.

use std::path::PathBuf;

use rusqlite::{Connection, TransactionBehavior, params};

use crate::chunk::Blob;
use crate::error::{Attempt, in_file};
use crate::{ErrorKind, Result, RunId, Session, file};

/// A PNG is compressed already.
const LEVEL: i32 = 1;

/// Names a picture. [`Session::picture`] reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredPicture {
    pub run: RunId,
    pub name: String,
    row: i64,
}

impl StoredPicture {
    /// The most that one run may have.
    pub const LIMIT: usize = 1000;
}

/// Gathers pictures in a temporary database. [`PictureWriter::finish`] adds them all at once.
pub struct PictureWriter {
    path: PathBuf,
    scratch: Connection,
}

fn label(name: &str) -> String {
    format!("picture {name}")
}

impl Session {
    /// In the order in which they were stored.
    pub fn pictures(&self, run: RunId) -> Result<Vec<StoredPicture>> {
        self.read(|db| {
            let mut select =
                db.prepare("SELECT rowid, name FROM pictures WHERE run = ? ORDER BY rowid")?;
            let picture = |row: &rusqlite::Row| {
                Ok(StoredPicture { run, name: row.get(1)?, row: row.get(0)? })
            };
            select.query_and_then([run.0], picture)?.collect()
        })
    }

    /// The bytes of its PNG file.
    pub fn picture(&self, picture: &StoredPicture) -> Result<Vec<u8>> {
        let StoredPicture { run, name, row } = picture;
        self.read(|db| {
            let blob =
                db.query_row("SELECT * FROM pictures WHERE rowid = ?", [row], Blob::from_row)?;
            (blob.open(&label(name)))
                .map_err(|cause| ErrorKind::damaged(format!("run {run}, picture {name:?}"), cause))
        })
    }

    /// Starts a batch of pictures, after checking that the session can take them.
    pub fn add_pictures(&self) -> Result<PictureWriter> {
        let scratch = in_file(self.path(), || {
            file::open_to_extend(self.path())?;
            file::scratch()
        })?;
        Ok(PictureWriter { path: self.path().to_owned(), scratch })
    }
}

impl PictureWriter {
    pub fn add(&mut self, name: &str, png: &[u8]) -> Result<()> {
        in_file(&self.path, || {
            insert(&self.scratch, 0, name, &Blob::seal(&[png], LEVEL, &label(name))?)
        })
    }

    /// Gives them to a run, in place of any that it has under the same names.
    pub fn finish(self, run: RunId) -> Result<()> {
        let _span = tracing::info_span!("store pictures").entered();
        in_file(&self.path, || {
            let mut db = file::open_to_extend(&self.path)?;
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut select = self.scratch.prepare("SELECT * FROM pictures ORDER BY rowid")?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                insert(&transaction, run.0, &row.get::<_, String>("name")?, &Blob::from_row(row)?)?;
            }
            Ok(transaction.commit()?)
        })
    }
}

fn insert(db: &Connection, run: u32, name: &str, blob: &Blob) -> Attempt<()> {
    db.execute("DELETE FROM pictures WHERE run = ? AND name = ?", params![run, name])?;
    let count: usize =
        db.query_row("SELECT count(*) FROM pictures WHERE run = ?", [run], |row| row.get(0))?;
    if count >= StoredPicture::LIMIT {
        let what = format!("over {} pictures for one run", StoredPicture::LIMIT);
        return Err(ErrorKind::Unstorable(what));
    }
    let row = params![run, name, blob.size, blob.checksum, blob.data];
    db.execute("INSERT INTO pictures VALUES (?, ?, ?, ?, ?)", row)?;
    Ok(())
}
