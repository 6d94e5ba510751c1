//! Rows on their way from the thread that reads a file to the one that takes them in order.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;

use crate::tables::Cell;
use crate::{Result, Selection, Table};

/// More goes to a temporary file.
const IN_MEMORY: usize = 4 << 20;

/// The rows of one file, table after table. A file that fails halfway so adds none.
pub(crate) struct Spool {
    pub(crate) file: String,
    /// How many each table has.
    pub(crate) rows: Vec<u64>,
    cells: BufReader<SpooledTempFile>,
}

impl Spool {
    pub(crate) fn of(selection: &Selection, tables: &[Table]) -> Result<Self> {
        let mut out = BufWriter::new(SpooledTempFile::new(IN_MEMORY));
        let mut rows = vec![0; tables.len()];
        for (table, rows) in tables.iter().zip(&mut rows) {
            table.read(selection, &mut |row| {
                *rows += 1;
                Ok(row.iter().try_for_each(|cell| write(cell, &mut out))?)
            })?;
        }
        let mut cells = out.into_inner().map_err(io::Error::from)?;
        cells.rewind()?;
        Ok(Self { file: selection.file.clone(), rows, cells: BufReader::new(cells) })
    }

    pub(crate) fn next_cell(&mut self) -> io::Result<Cell> {
        let (mut kind, mut number) = ([0], [0; 8]);
        self.cells.read_exact(&mut kind)?;
        self.cells.read_exact(&mut number)?;
        let mut bytes = || {
            let mut bytes = vec![0; u64::from_le_bytes(number) as usize];
            self.cells.read_exact(&mut bytes).map(|()| bytes)
        };
        Ok(match &kind {
            b"i" => Cell::Integer(i64::from_le_bytes(number)),
            b"r" => Cell::Real(f64::from_le_bytes(number)),
            b"t" => Cell::Text(String::from_utf8(bytes()?).map_err(io::Error::other)?),
            b"b" => Cell::Bytes(bytes()?),
            _ => Cell::Null,
        })
    }
}

/// A letter for its kind, eight bytes for its number or length, and then any bytes.
fn write(cell: &Cell, out: &mut impl Write) -> io::Result<()> {
    let (kind, number, bytes): (_, u64, &[u8]) = match cell {
        Cell::Null => (b"n", 0, &[]),
        Cell::Integer(number) => (b"i", number.cast_unsigned(), &[]),
        Cell::Real(number) => (b"r", number.to_bits(), &[]),
        Cell::Text(text) => (b"t", text.len() as u64, text.as_bytes()),
        Cell::Bytes(bytes) => (b"b", bytes.len() as u64, bytes),
    };
    [kind, &number.to_le_bytes()[..], bytes].iter().try_for_each(|part| out.write_all(part))
}
