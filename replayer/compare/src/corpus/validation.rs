//! A manifest, read and held against its files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use acreplay_fixtures::typed::read_text;
use serde::Serialize;

use super::row::{self, Reader, Row};
use super::words::{Source, Status};
use super::{Coverage, Error, Result, files, sheet};

/// Prints and serializes as the report of `corpus validate`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Manifest {
    pub manifest: String,
    pub valid: bool,
    /// Without that, no row is Verified.
    pub(crate) images_checked: bool,
    pub problems: Vec<Problem>,
    pub(crate) warnings: Vec<Problem>,
    pub rows: Vec<RowStatus>,
    pub(crate) coverage: Coverage,
    /// The valid ones.
    #[serde(skip)]
    pub(super) captures: Vec<Row>,
    #[serde(skip)]
    pub(super) images: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, derive_more::Display)]
#[non_exhaustive]
#[display("{line}:{} {message}", column.map(|it| format!(" {it}:")).unwrap_or_default())]
pub struct Problem {
    pub(crate) line: u64,
    pub(crate) column: Option<&'static str>,
    pub(crate) message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RowStatus {
    pub(crate) id: String,
    pub(crate) line: u64,
    /// `verified`, `unverified` or `invalid`.
    pub(crate) status: &'static str,
    /// The columns that say `Unknown`.
    pub(crate) unknown: Vec<&'static str>,
}

impl Problem {
    pub(super) fn new(line: u64, column: Option<&'static str>, message: String) -> Self {
        Self { line, column, message }
    }
}

impl Manifest {
    /// The id of each valid row, with the pictures that it names, from the folder of images.
    #[doc(hidden)]
    pub fn inputs(&self) -> impl Iterator<Item = (&str, Vec<&PathBuf>)> {
        self.captures.iter().map(|row| {
            let files = [&row.file].into_iter().chain(&row.mask);
            (row.id.as_str(), files.collect())
        })
    }

    /// With `images`, the folder that its files are in, they are checked too.
    pub fn read(path: &Path, images: Option<&Path>) -> Result<Self> {
        let text = read_text(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
        let sheet = sheet::read(&text, &row::REQUIRED, &row::OPTIONAL)
            .map_err(|(line, message)| Error::Invalid { path: path.into(), line, message })?;
        let (mut problems, mut warnings) = (Vec::new(), sheet.warnings);
        let (mut rows, mut captures) = (Vec::new(), Vec::new());
        let mut first_lines = BTreeMap::new();
        for cells in &sheet.rows {
            let (line, mut reader) = (cells.line, Reader::new(cells));
            if ["id", "file"].iter().all(|column| cells.get(column).is_empty()) {
                let message = "ignored: this row has neither an `id` nor a `file`".to_owned();
                warnings.push(Problem::new(line, None, message));
                continue;
            }
            let row = reader.row();
            let mut found = reader.problems;
            for column in ["id", "sha256"].into_iter().filter(|_| row.is_some()) {
                let first =
                    *first_lines.entry((column, cells.get(column).to_lowercase())).or_insert(line);
                if first != line {
                    found.push(Problem::new(
                        line,
                        Some(column),
                        format!("line {first} has it too"),
                    ));
                }
            }
            if let Some((row, images)) = row.as_ref().zip(images) {
                found.extend(files::problems(row, images));
            }
            let row = row.filter(|_| found.is_empty());
            let status = match row.as_ref().map(|row| row.status) {
                None => "invalid",
                Some(Status::Verified) if images.is_some() => "verified",
                Some(_) => "unverified",
            };
            let unknown = row.as_ref().map(|row| row.unknown.clone()).unwrap_or_default();
            rows.push(RowStatus { id: cells.get("id").to_owned(), line, status, unknown });
            problems.extend(found);
            warnings.extend(reader.warnings);
            captures.extend(row);
        }
        if rows.is_empty() {
            problems.push(Problem::new(1, None, "there is no row below the header".to_owned()));
        }
        let original: Vec<&Row> =
            captures.iter().filter(|it| it.source == Source::Original).collect();
        Ok(Self {
            manifest: path.display().to_string(),
            valid: problems.is_empty(),
            images_checked: images.is_some(),
            problems,
            warnings,
            rows,
            coverage: Coverage::of(&original),
            captures,
            images: images.map(Path::to_owned).unwrap_or_default(),
        })
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (level, list) in [("error", &self.problems), ("warning", &self.warnings)] {
            list.iter().try_for_each(|it| writeln!(f, "{level}: {}:{it}", self.manifest))?;
        }
        let count = |status| self.rows.iter().filter(|row| row.status == status).count();
        let [verified, unverified, invalid] = ["verified", "unverified", "invalid"].map(count);
        let limited = self.rows.iter().filter(|row| !row.unknown.is_empty()).count();
        writeln!(
            f,
            "Rows: {verified} Verified, {unverified} unverified, {invalid} invalid; {limited} with \
             an Unknown value"
        )?;
        if !self.images_checked {
            writeln!(f, "The images were not checked, so no row counts as Verified.")?;
        }
        write!(f, "\n{}", self.coverage)
    }
}
