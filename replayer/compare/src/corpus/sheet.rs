//! A CSV file as a spreadsheet saves it: any separator, a title above the header, empty rows.

use std::collections::BTreeMap;

use acreplay_fixtures::typed::unknown;
use csv::{ReaderBuilder, StringRecord};

use super::Problem;

/// How far down the header may be.
const TITLE_ROWS: usize = 50;

pub(super) struct Sheet {
    pub(super) rows: Vec<Cells>,
    pub(super) warnings: Vec<Problem>,
}

pub(super) struct Cells {
    pub(super) line: u64,
    cells: BTreeMap<&'static str, String>,
    /// The first cell that stands under no heading.
    pub(super) stray: Option<String>,
}

impl Cells {
    /// Empty if the sheet lacks the column.
    pub(super) fn get(&self, column: &str) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// Fails with a line and a message.
pub(super) fn read(
    text: &str,
    required: &[&'static str],
    optional: &[&'static str],
) -> Result<Sheet, (u64, String)> {
    // The reader counts lines by line feeds, and only after the row that they end.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let known = [required, optional].concat();
    let column = |heading: &str| known.iter().copied().find(|it| letters(it) == letters(heading));
    let candidates = b",;\t|".iter().flat_map(|&separator| {
        let rows = records(&text, separator).take(TITLE_ROWS).enumerate();
        rows.map(move |(index, (_, row))| (separator, index, row))
    });
    let named = |row: &StringRecord| row.iter().filter_map(column).count();
    let (separator, index, header) = (candidates.filter(|(.., row)| named(row) > 2))
        .min_by_key(|(.., row)| known.len().saturating_sub(named(row)))
        .ok_or_else(|| {
            (1, format!("no header row; it names the columns {}", required.join(", ")))
        })?;

    let mut rows = records(&text, separator).skip(index);
    let line = rows.next().map_or(1, |(line, _)| line);
    let columns: Vec<_> = header.iter().map(column).collect();
    if let Some(twice) =
        known.iter().find(|it| columns.iter().flatten().filter(|c| c == it).count() > 1)
    {
        return Err((line, format!("there are two `{twice}` columns")));
    }
    let absent = |names: &[&'static str]| -> Vec<&str> {
        names.iter().copied().filter(|name| !columns.contains(&Some(name))).collect()
    };
    let others = header.iter().filter(|it| column(it).is_none() && !letters(it).is_empty());
    let others: Vec<&str> = others.collect();
    if let missing @ [first, ..] = &absent(required)[..] {
        let near =
            others.iter().find(|it| strsim::jaro_winkler(&letters(it), &letters(first)) > 0.8);
        let hint = near.map(|it| format!("; is `{it}` meant for `{first}`?")).unwrap_or_default();
        return Err((line, format!("the header lacks `{}`{hint}", missing.join("`, `"))));
    }
    let ignored = |heading: &&str| {
        Problem::new(
            line,
            None,
            format!("ignored: {}", unknown("column", heading, &absent(optional))),
        )
    };

    let cells = |(line, row): (u64, StringRecord)| {
        let values =
            columns.iter().zip(&row).filter_map(|(name, cell)| Some(((*name)?, tidy(cell))));
        let stray = row.iter().skip(columns.len()).map(tidy).find(|cell| !cell.is_empty());
        Cells { line, cells: values.collect(), stray }
    };
    let is_data = |(_, row): &(u64, StringRecord)| {
        let mut filled = row.iter().map(tidy).filter(|cell| !cell.is_empty());
        let is_comment =
            filled.next().is_none_or(|it| it.starts_with('#') && filled.next().is_none());
        !is_comment && *row != header
    };
    Ok(Sheet {
        warnings: others.iter().map(ignored).collect(),
        rows: rows.filter(is_data).map(cells).collect(),
    })
}

/// Each with the line that it starts on.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    // Rows of any length, from text that is already UTF-8, cannot fail.
    reader.from_reader(text.as_bytes()).into_records().flatten().map(|row| {
        let (line, byte) = row.position().map_or((1, 0), |it| (it.line(), it.byte() as usize));
        let empty_lines = text.bytes().skip(byte).take_while(|byte| *byte == b'\n').count();
        (line + empty_lines as u64, row)
    })
}

/// `SHA-256` is `sha256`, and `Camera X` is `camera_x`.
pub(super) fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Without padding, or the marks that make a spreadsheet keep a number as text.
fn tidy(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\u{200B}\u{FEFF}".contains(c));
    let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"');
    let cell =
        quoted.and_then(|it| it.strip_suffix('"')).filter(|it| !it.contains('"')).unwrap_or(cell);
    cell.strip_prefix('\'').filter(|it| !it.contains('\'')).unwrap_or(cell).trim().to_owned()
}
