//! Decoding every record, to find where the files and this reader disagree.

use std::collections::BTreeMap;

use serde::Serialize;

use super::node::Entry;
use super::{Dat, DatRole, Dats};
use crate::{Damage, DatFile, Kind, Record, RecordKey};

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verification {
    pub decoded: u64,
    /// Records of undescribed types, whose blocks were read and whose bytes were not decoded.
    pub skipped: u64,
    /// Records and directory nodes.
    pub failed: u64,
    pub files: Vec<FileSummary>,
    pub types: Vec<TypeSummary>,
    /// The first few of each type, so that one bad layout does not hide another.
    pub failures: Vec<Damage>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileSummary {
    pub name: String,
    pub role: DatRole,
    pub bytes: u64,
    pub records: u64,
    /// The patch level, if the file states one.
    pub iteration: Option<i32>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TypeSummary {
    #[serde(rename = "type")]
    pub name: String,
    pub decoded: u64,
    pub skipped: u64,
    pub failed: u64,
}

/// A row of the table, in the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Row {
    Directory,
    Described(Kind),
    /// By the top byte of the id.
    OtherPortal(u8),
    OtherCell,
}

impl Row {
    fn of(key: RecordKey) -> Self {
        match (Kind::of(key), key.file) {
            (Some(kind), _) => Self::Described(kind),
            (None, DatFile::Portal) => Self::OtherPortal(key.id.0.to_be_bytes()[0]),
            (None, DatFile::Cell) => Self::OtherCell,
        }
    }

    fn name(self) -> String {
        let top = match self {
            Self::Directory => return "directory nodes".to_owned(),
            Self::Described(kind) => return kind.name().to_owned(),
            Self::OtherCell => return "other cell ids".to_owned(),
            Self::OtherPortal(top) => top,
        };
        let holds = match top {
            0x0A => "waves",
            0x0E => "rule tables",
            0x10 => "clothing",
            0x14 => "key maps",
            0x15..=0x18 => "materials",
            0x20 => "sound tables",
            0x22 | 0x25 | 0x27 => "enum maps",
            0x26 => "action maps",
            0x30 => "combat tables",
            0x31 => "strings",
            0x39 => "master property",
            0x40 => "fonts",
            0x78 => "properties",
            _ => "unknown",
        };
        format!("0x{top:02X} {holds}")
    }
}

impl Dats {
    /// Decodes every record to its exact length, keeping up to `failures_per_type` of each type's
    /// failures. `progress` hears how many records are done, and of how many.
    pub fn verify(&self, failures_per_type: u64, progress: impl FnMut(u64, u64)) -> Verification {
        self.verify_and_visit(failures_per_type, progress, |_, _| {})
    }

    /// Also shows `visit` each record that decodes.
    #[doc(hidden)]
    pub fn verify_and_visit(
        &self,
        failures_per_type: u64,
        mut progress: impl FnMut(u64, u64),
        mut visit: impl FnMut(DatRole, &Record),
    ) -> Verification {
        let _span = tracing::info_span!("verify_dats").entered();
        let mut tally = Tally { failures_per_type, ..Tally::default() };
        let directories: Vec<_> = self.files().iter().map(Dat::directory).collect();
        let total = directories.iter().map(|(entries, _)| entries.len() as u64).sum();
        let mut done = 0;
        for (dat, (entries, damaged)) in self.files().iter().zip(directories) {
            for damage in damaged {
                tally.count(Row::Directory, Err(damage));
            }
            let records = entries.len() as u64;
            let mut iteration = None;
            for entry in entries {
                let key = RecordKey { file: dat.role().id_space(), id: entry.id };
                let outcome = decode(dat, key, entry);
                if let Ok(Some(record)) = &outcome {
                    visit(dat.role(), record);
                    if let Record::Iteration(record) = record {
                        iteration = Some(record.total);
                    }
                }
                tally.count(Row::of(key), outcome);
                done += 1;
                progress(done, total);
            }
            let (name, role, bytes) = (dat.name().to_owned(), dat.role(), dat.size());
            tally.report.files.push(FileSummary { name, role, bytes, records, iteration });
        }
        Verification { types: tally.rows.into_values().collect(), ..tally.report }
    }
}

fn decode(dat: &Dat, key: RecordKey, entry: Entry) -> Result<Option<Record>, Damage> {
    let bytes = dat.read_entry(entry)?;
    let decoded = Kind::of(key).map(|kind| kind.decode(key, &bytes)).transpose();
    decoded.map_err(|damage| Damage { file: dat.name().to_owned(), ..damage })
}

#[derive(Default)]
struct Tally {
    failures_per_type: u64,
    rows: BTreeMap<Row, TypeSummary>,
    report: Verification,
}

impl Tally {
    fn count(&mut self, row: Row, outcome: Result<Option<Record>, Damage>) {
        let blank = || TypeSummary { name: row.name(), ..TypeSummary::default() };
        let (row, report) = (self.rows.entry(row).or_insert_with(blank), &mut self.report);
        let (of_type, of_all) = match outcome {
            Ok(Some(_)) => (&mut row.decoded, &mut report.decoded),
            Ok(None) => (&mut row.skipped, &mut report.skipped),
            Err(damage) => {
                if row.failed < self.failures_per_type {
                    report.failures.push(damage);
                }
                (&mut row.failed, &mut report.failed)
            }
        };
        *of_type += 1;
        *of_all += 1;
    }
}
