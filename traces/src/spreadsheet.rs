//! CSV in which no text can become a formula.

use std::io::Write;

use crate::spool::Spool;
use crate::tables::Cell;
use crate::{Collection, FileCounts, Progress, Result, Selection, Table};

/// Returns how many rows it wrote below the header.
pub fn write_csv(selection: &Selection, table: Table, out: &mut impl Write) -> Result<u64> {
    let mut sheet = Sheet::new(out, table.columns().iter().map(|column| column.name))?;
    let (file, mut rows) = (Cell::text(&selection.file), 0);
    table.read(selection, &mut |row| {
        rows += 1;
        sheet.row(row.iter().chain([&file]))
    })?;
    sheet.finish()?;
    Ok(rows)
}

/// Writes each table of a collection to its own output. Returns how many rows each has.
#[doc(hidden)]
pub fn write_csv_of(
    collection: &Collection,
    tables: &[Table],
    outs: &mut [impl Write],
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<(Vec<u64>, FileCounts)> {
    let sheet =
        |(table, out): (&Table, _)| Sheet::new(out, table.columns().iter().map(|it| it.name));
    let mut sheets = tables.iter().zip(outs).map(sheet).collect::<Result<Vec<_>>>()?;
    let mut totals = vec![0; tables.len()];
    let take = |mut spool: Spool| {
        for (number, (table, sheet)) in tables.iter().zip(&mut sheets).enumerate() {
            totals[number] += spool.rows[number];
            for _ in 0..spool.rows[number] {
                let cells = (1..table.columns().len()).map(|_| spool.next_cell());
                let row = cells.collect::<std::io::Result<Vec<_>>>()?;
                sheet.row(row.iter().chain([&Cell::text(&spool.file)]))?;
            }
        }
        Ok(())
    };
    let work = |selection: &Selection, _| Spool::of(selection, tables);
    let counts = collection.for_each(tables, |_, _| Ok(false), work, take, progress)?;
    sheets.into_iter().try_for_each(Sheet::finish)?;
    Ok((totals, counts))
}

pub(crate) struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    pub(crate) fn new<'a>(out: W, header: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(header.map(defused))?;
        Ok(Self(writer))
    }

    pub(crate) fn row<'a>(&mut self, cells: impl IntoIterator<Item = &'a Cell>) -> Result<()> {
        Ok(self.0.write_record(cells.into_iter().map(|cell| match cell {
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
