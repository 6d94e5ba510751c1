//! One table as one Parquet file, written a group of rows at a time.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::tables::{Cell, ColumnType};
use crate::{Result, Table};

/// A group of rows is in memory until it has about this many bytes.
const GROUP_BYTES: usize = 32 << 20;

/// One column of the rows that are not yet written. It fills the list of its own type.
#[derive(Default)]
struct Values {
    /// 1 for each row that has a value, 0 for NULL.
    levels: Vec<i16>,
    integers: Vec<i64>,
    reals: Vec<f64>,
    strings: Vec<ByteArray>,
}

pub(super) struct TableFile {
    table: Table,
    writer: SerializedFileWriter<File>,
    columns: Vec<Values>,
    bytes: usize,
}

impl TableFile {
    pub(super) fn create(path: &Path, table: Table) -> Result<Self> {
        let fields = table.columns().iter().map(|column| {
            let (stored, meaning) = match column.holds {
                ColumnType::Integer => ("INT64", ""),
                ColumnType::Real => ("DOUBLE", ""),
                ColumnType::Text | ColumnType::Id => ("BYTE_ARRAY", "(STRING)"),
                ColumnType::Blob => ("BYTE_ARRAY", ""),
            };
            format!("OPTIONAL {stored} {} {meaning};", column.name)
        });
        let schema = format!("message {} {{ {} }}", table.name(), fields.collect::<String>());
        let packing = Compression::ZSTD(ZstdLevel::default());
        let properties = Arc::new(WriterProperties::builder().set_compression(packing).build());
        let schema = Arc::new(parse_message_type(&schema)?);
        let writer = SerializedFileWriter::new(File::create(path)?, schema, properties)?;
        let columns = table.columns().iter().map(|_| Values::default()).collect();
        Ok(Self { table, writer, columns, bytes: 0 })
    }

    pub(super) fn row<'a>(&mut self, cells: impl Iterator<Item = &'a Cell>) -> Result<()> {
        for ((cell, values), column) in cells.zip(&mut self.columns).zip(self.table.columns()) {
            self.bytes += cell.size();
            values.levels.push((*cell != Cell::Null).into());
            match cell {
                Cell::Null => {}
                Cell::Integer(number) => values.integers.push(*number),
                // A count that is too large for SQLite's integers.
                Cell::Real(_) if column.holds == ColumnType::Integer => {
                    values.integers.push(i64::MAX);
                }
                Cell::Real(number) => values.reals.push(*number),
                Cell::Text(text) => values.strings.push(text.as_str().into()),
                Cell::Bytes(bytes) => values.strings.push(bytes.clone().into()),
            }
        }
        if self.bytes >= GROUP_BYTES { self.write_group() } else { Ok(()) }
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        for (values, column) in self.columns.iter_mut().zip(self.table.columns()) {
            let Values { levels, integers, reals, strings } = std::mem::take(values);
            let Some(mut out) = group.next_column()? else { break };
            let levels = Some(levels.as_slice());
            match column.holds {
                ColumnType::Integer => {
                    out.typed::<Int64Type>().write_batch(&integers, levels, None)
                }
                ColumnType::Real => out.typed::<DoubleType>().write_batch(&reals, levels, None),
                _ => out.typed::<ByteArrayType>().write_batch(&strings, levels, None),
            }?;
            out.close()?;
        }
        self.bytes = 0;
        Ok(group.close().map(drop)?)
    }

    /// It is on the disk afterwards, so that a power cut leaves no finished file empty.
    pub(super) fn finish(mut self) -> Result<()> {
        if self.bytes > 0 {
            self.write_group()?;
        }
        Ok(self.writer.into_inner()?.sync_all()?)
    }
}
