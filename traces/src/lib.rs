//! A session as a Chrome trace, as tables, as a capture, and as answers to SQL.
//!
//! Each export writes a [`Selection`] to a [`Sink`]. The [`Table`]s are those that a [`Query`] reads.

mod chrome;
mod error;
mod pcapng;
mod selection;
mod sink;
mod spreadsheet;
mod sql;
mod tables;

pub use chrome::{TraceCounts, write_chrome};
pub use error::{Error, Result};
pub use pcapng::write_pcapng;
pub use selection::{Kinds, Selection};
pub use sink::Sink;
pub use spreadsheet::write_csv;
pub use sql::{Answer, Query};
pub use tables::{Column, Table};
