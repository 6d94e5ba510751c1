//! The tables that CSV export and SQL share. Scripts rely on their names and columns.

mod cell;
mod events;
mod objects;
mod runs;
mod traffic;

use serde::Serialize;

pub(crate) use self::cell::Cell;
use crate::{Result, Selection};

type EachRow<'a> = &'a mut dyn FnMut(&[Cell]) -> Result<()>;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Table {
    name: &'static str,
    /// What one row is.
    row: &'static str,
    columns: &'static [Column],
    /// The columns that queries often join on.
    #[serde(skip)]
    indexed: &'static [&'static str],
    #[serde(skip)]
    read: fn(&Selection, EachRow<'_>) -> Result<()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Column {
    pub name: &'static str,
    #[serde(rename = "type")]
    pub(crate) holds: ColumnType,
    pub meaning: &'static str,
}

/// What a column holds. It prints and serializes as its type in SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub(crate) enum ColumnType {
    Integer,
    Real,
    Text,
    /// Text that may be typed in either letter case, as ids may everywhere.
    #[serde(rename = "TEXT COLLATE NOCASE")]
    #[strum(serialize = "TEXT COLLATE NOCASE")]
    Id,
    Blob,
}

const fn integer(name: &'static str, meaning: &'static str) -> Column {
    Column { name, holds: ColumnType::Integer, meaning }
}

const fn real(name: &'static str, meaning: &'static str) -> Column {
    Column { name, holds: ColumnType::Real, meaning }
}

const fn text(name: &'static str, meaning: &'static str) -> Column {
    Column { name, holds: ColumnType::Text, meaning }
}

const fn id(name: &'static str, meaning: &'static str) -> Column {
    Column { name, holds: ColumnType::Id, meaning }
}

const FILE: Column = text("file", "The capture or session, as a path within the folder or archive");
const FRAME: Column = integer("frame", "The frame on which it applies");
const TIME: Column = real("time_s", "Seconds since the session began");

impl Table {
    pub const EVENTS: Self = events::EVENTS;
    pub const ALL: &[Self] = &[
        traffic::PACKETS,
        traffic::MESSAGES,
        traffic::CLOCK_SYNCS,
        Self::EVENTS,
        runs::RUNS,
        runs::HOOK_COUNTS,
        runs::HOOK_CALLS,
        runs::FRAME_TIMES,
        objects::OBJECTS,
        objects::POSITIONS,
    ];

    pub fn name(self) -> &'static str {
        self.name
    }

    /// What one row is, such as "a datagram".
    pub fn row(self) -> &'static str {
        self.row
    }

    pub fn columns(self) -> &'static [Column] {
        self.columns
    }

    /// Whether its rows come from a replay, and so depend on content and settings.
    pub fn needs_replay(self) -> bool {
        self.name == Self::EVENTS.name
    }

    /// Whether its rows come from the stored runs.
    pub fn is_of_runs(self) -> bool {
        self.columns.first() == Some(&runs::RUN)
    }

    /// A row comes without its last cell, which is the selection's `file`.
    pub(crate) fn read(self, selection: &Selection, each: EachRow<'_>) -> Result<()> {
        let _span = tracing::info_span!("read table", table = self.name).entered();
        (self.read)(selection, each)
    }

    pub(crate) fn create_statement(self) -> String {
        let columns = self.columns.iter().map(|column| format!("{} {}", column.name, column.holds));
        format!("CREATE TABLE {}({})", self.name, columns.collect::<Vec<_>>().join(", "))
    }

    /// The name of each index, and the statement that makes it.
    pub(crate) fn indexes(self) -> impl Iterator<Item = (String, String)> {
        self.indexed.iter().map(move |column| {
            let name = format!("{}_by_{column}", self.name);
            let statement = format!("CREATE INDEX {name} ON {}({column}, file)", self.name);
            (name, statement)
        })
    }
}
