//! A collection as Parquet: a folder for each table, with a part for each file that has rows.
//!
//! A part's name comes from its file's, and a receipt is written once all its parts are in place.
//! So shards never collide, and an export that was cut off goes on where it stopped.

mod file;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use self::file::TableFile;
use crate::tables::Cell;
use crate::{Collection, Error, FileCounts, Progress, Result, Selection, Table};

/// Spark passes over a folder whose name starts so.
const RECEIPTS: &str = "_done";

#[doc(hidden)]
pub struct ParquetExport<'a> {
    pub folder: &'a Path,
    /// Where files are written before they are moved into `folder`, so on the same disk.
    pub drafts: &'a Path,
    pub tables: &'a [Table],
    /// Writes again what an earlier export finished.
    pub force: bool,
}

#[derive(Debug, Serialize)]
#[doc(hidden)]
pub struct ParquetReport {
    pub inputs: FileCounts,
    /// Those written now, by table.
    pub rows: BTreeMap<String, u64>,
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    file: String,
    size: u64,
    /// A hash of the model version and of the flags that change rows.
    settings: String,
    rows: BTreeMap<String, u64>,
}

fn stem(file: &str) -> String {
    format!("{:032x}", xxh3_128(file.as_bytes()))
}

impl ParquetExport<'_> {
    pub fn write(
        &self,
        collection: &Collection,
        progress: &mut dyn FnMut(Progress<'_>),
    ) -> Result<ParquetReport> {
        fs::create_dir_all(self.folder.join(RECEIPTS))?;
        let mut rows = BTreeMap::new();
        for table in self.tables {
            // With it, an engine finds the columns of a table that has no rows.
            let (draft, folder) = (self.drafts.join("empty"), self.folder.join(table.name()));
            fs::create_dir_all(&folder)?;
            TableFile::create(&draft, *table)?.finish()?;
            fs::rename(draft, folder.join("empty.parquet"))?;
            rows.insert(table.name().to_owned(), 0);
        }
        let settings = (acreplay_sim::MODEL_VERSION, &collection.choices, &collection.kinds);
        let settings = format!("{:016x}", xxh3_64(format!("{settings:?}").as_bytes()));
        let is_done = |file: &str, size| self.is_done(file, size, &settings);
        let work = |selection: &Selection, size| self.write_parts(selection, size, &settings);
        let take = |receipt: Receipt| {
            for (table, total) in &mut rows {
                *total += receipt.rows.get(table).unwrap_or(&0);
            }
            Ok(())
        };
        let inputs = collection.for_each(self.tables, is_done, work, take, progress)?;
        Ok(ParquetReport { inputs, rows })
    }

    fn receipt_path(&self, file: &str) -> PathBuf {
        self.folder.join(RECEIPTS).join(stem(file) + ".json")
    }

    /// One that cannot be read counts as none, and its file is written again.
    fn receipt(&self, file: &str) -> Option<Receipt> {
        serde_json::from_slice(&fs::read(self.receipt_path(file)).ok()?).ok()
    }

    fn part_path(&self, table: Table, file: &str) -> PathBuf {
        self.folder.join(table.name()).join(format!("part-{}.parquet", stem(file)))
    }

    fn is_done(&self, file: &str, size: u64, settings: &str) -> Result<bool> {
        let Some(receipt) = self.receipt(file).filter(|_| !self.force) else { return Ok(false) };
        if receipt.size != size || receipt.settings != settings {
            return Err(Error::ExportedOtherwise {
                folder: self.folder.to_owned(),
                file: file.to_owned(),
            });
        }
        let has_part = |table: &Table| match receipt.rows.get(table.name()) {
            Some(0) => true,
            Some(_) => self.part_path(*table, file).exists(),
            None => false,
        };
        Ok(self.tables.iter().all(has_part))
    }

    fn write_parts(&self, selection: &Selection, size: u64, settings: &str) -> Result<Receipt> {
        let (file, drafts) = (&selection.file, tempfile::tempdir_in(self.drafts)?);
        let (name, mut rows) = (Cell::text(file), BTreeMap::new());
        for table in self.tables {
            let mut part = TableFile::create(&drafts.path().join(table.name()), *table)?;
            let mut count = 0;
            table.read(selection, &mut |row| {
                count += 1;
                part.row(row.iter().chain([&name]))
            })?;
            if count > 0 {
                part.finish()?;
            }
            rows.insert(table.name().to_owned(), count);
        }

        remove_if_there(&self.receipt_path(file))?;
        for table in self.tables {
            match rows[table.name()] {
                0 => remove_if_there(&self.part_path(*table, file)),
                _ => fs::rename(drafts.path().join(table.name()), self.part_path(*table, file)),
            }?;
        }
        let receipt = Receipt { file: file.clone(), size, settings: settings.to_owned(), rows };
        fs::write(self.receipt_path(file), serde_json::to_string(&receipt)?)?;
        Ok(receipt)
    }
}

fn remove_if_there(path: &Path) -> io::Result<()> {
    if path.exists() { fs::remove_file(path) } else { Ok(()) }
}
