//! Content records embedded in a session.

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::chunk::Blob;
use crate::error::{Attempt, in_file};
use crate::stream::Packing;
use crate::{ContentFile, ErrorKind, Result, Session, file};

fn key(file: ContentFile, id: u32) -> i64 {
    (file as i64) << 32 | i64::from(id)
}

fn label(key: i64) -> String {
    format!("packed {key}")
}

impl Session {
    /// Embeds records in one transaction, replacing any with the same file and id.
    pub fn pack<B: AsRef<[u8]>>(
        &self,
        records: impl IntoIterator<Item = (ContentFile, u32, B)>,
    ) -> Result<()> {
        let _span = tracing::info_span!("pack records").entered();
        in_file(self.path(), || {
            let mut db = file::open_to_extend(self.path())?;
            // Gathered apart first, because the records may be coming out of this very session.
            let scratch = file::scratch()?;
            for (file, id, bytes) in records {
                let key = key(file, id);
                insert(
                    &scratch,
                    key,
                    &Blob::seal(&[bytes], Packing::BALANCED.level, &label(key))?,
                )?;
            }
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut select = scratch.prepare("SELECT * FROM packed")?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                insert(&transaction, row.get("key")?, &Blob::from_row(row)?)?;
            }
            Ok(transaction.commit()?)
        })
    }

    pub fn packed_record(&self, file: ContentFile, id: u32) -> Result<Option<Vec<u8>>> {
        let key = key(file, id);
        self.read(|db| {
            let mut select = db.prepare_cached("SELECT * FROM packed WHERE key = ?")?;
            let blob = select.query_row([key], Blob::from_row).optional()?;
            blob.map(|blob| blob.open(&label(key))).transpose().map_err(|cause| {
                let file = if file == ContentFile::Portal { "portal" } else { "cell" };
                ErrorKind::damaged(format!("packed {file} record 0x{id:08X}"), cause)
            })
        })
    }

    /// The file and id of every embedded record, in order.
    pub fn packed_ids(&self) -> Result<Vec<(ContentFile, u32)>> {
        self.read(|db| {
            let mut select = db.prepare("SELECT key FROM packed ORDER BY key")?;
            select.query_and_then([], |row| parse_key(row.get(0)?))?.collect()
        })
    }
}

fn parse_key(key: i64) -> Attempt<(ContentFile, u32)> {
    match key >> 32 {
        0 => Ok((ContentFile::Portal, key as u32)),
        1 => Ok((ContentFile::Cell, key as u32)),
        _ => Err(ErrorKind::damaged("the packed table", format!("key {key} names no file"))),
    }
}

fn insert(db: &Connection, key: i64, blob: &Blob) -> Attempt<()> {
    db.prepare_cached("REPLACE INTO packed VALUES (?, ?, ?, ?)")?.execute(params![
        key,
        blob.size,
        blob.checksum,
        blob.data
    ])?;
    Ok(())
}
