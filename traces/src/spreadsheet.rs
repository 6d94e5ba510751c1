//! CSV in which no text can become a formula.

use std::io::Write;

use crate::tables::Cell;
use crate::{Result, Selection, Table};

/// Returns how many rows it wrote below the header.
pub fn write_csv(selection: &Selection, table: Table, out: &mut impl Write) -> Result<u64> {
    let mut sheet = Sheet::new(out, table.columns().iter().map(|column| column.name))?;
    let mut rows = 0;
    table.read(selection, &mut |row| {
        rows += 1;
        sheet.row(row)
    })?;
    sheet.finish()?;
    Ok(rows)
}

pub(crate) struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    pub(crate) fn new<'a>(out: W, header: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(header.map(defused))?;
        Ok(Self(writer))
    }

    pub(crate) fn row(&mut self, cells: &[Cell]) -> Result<()> {
        Ok(self.0.write_record(cells.iter().map(|cell| match cell {
            Cell::Null => String::new(),
            Cell::Text(_) => defused(&cell.to_string()),
            _ => cell.to_string(),
        }))?)
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

/// Puts an apostrophe wherever a formula could start. That includes after a semicolon, at which a
/// spreadsheet set to a European locale splits the line whatever the quotes say.
fn defused(text: &str) -> String {
    let pieces = text.split(';').map(|piece| {
        let start = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(['=', '+', '-', '@']) { format!("'{piece}") } else { piece.to_owned() }
    });
    pieces.collect::<Vec<_>>().join(";")
}
