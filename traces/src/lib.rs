//! A session as a Chrome trace, as tables, as a capture, and as answers to SQL.
//!
//! Each export writes a [`Selection`] to a [`Sink`]. The [`Table`]s are those that a [`Query`] reads.

mod chrome;
mod collection;
mod dereth;
mod error;
mod parquet;
mod pcapng;
mod selection;
mod sink;
mod spool;
mod spreadsheet;
mod sql;
mod tables;

#[doc(hidden)]
pub use self::parquet::{ParquetExport, ParquetReport};
pub use chrome::{TraceCounts, write_chrome};
#[doc(hidden)]
pub use collection::{Collection, FileCounts, Progress, Shard};
#[doc(hidden)]
pub use dereth::{DerethCounts, write_dereth};
pub use error::{Error, Result};
pub use pcapng::write_pcapng;
pub use selection::{Kinds, Selection};
pub use sink::Sink;
pub use spreadsheet::write_csv;
#[doc(hidden)]
pub use spreadsheet::write_csv_of;
pub use sql::{Answer, Query};
pub use tables::{Column, Table};
