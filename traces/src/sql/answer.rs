//! The rows that a query gave.

use std::fmt;

use serde::{Serialize, Serializer};
use unicode_width::UnicodeWidthStr;

use crate::Result;
use crate::spreadsheet::Sheet;
use crate::tables::Cell;

/// A longer value is printed whole, and pushes the rest of its own row aside.
const WIDEST_COLUMN: usize = 100;

/// Prints as an aligned table, and serializes as an array with an object for each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    columns: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

impl Answer {
    /// A repeated name gets `_2`, `_3` and so on, so that JSON loses no column.
    pub(super) fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut columns: Vec<String> = Vec::new();
        for name in names {
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            let mut candidates = std::iter::once(name.to_string()).chain(numbered);
            columns.extend(candidates.find(|candidate| !columns.contains(candidate)));
        }
        Self { columns, rows: Vec::new() }
    }

    pub(super) fn push(&mut self, row: Vec<Cell>) {
        self.rows.push(row);
    }

    fn header(&self) -> Vec<String> {
        self.columns.iter().map(|name| Cell::text(name).to_string()).collect()
    }

    /// Safe to open in a spreadsheet.
    pub fn csv(&self) -> Result<String> {
        let mut bytes = Vec::new();
        let mut sheet = Sheet::new(&mut bytes, self.header().iter().map(String::as_str))?;
        self.rows.iter().try_for_each(|row| sheet.row(row))?;
        sheet.finish()?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = self.header();
        let layout: Vec<(usize, bool)> = (header.iter().enumerate())
            .map(|(place, name)| {
                let cells = || self.rows.iter().map(|row| &row[place]);
                let width = cells().map(|it| it.to_string().width()).fold(name.width(), usize::max);
                let is_number = |cell: &Cell| matches!(cell, Cell::Integer(_) | Cell::Real(_));
                (width.min(WIDEST_COLUMN), cells().any(is_number))
            })
            .collect();
        let rule = layout.iter().map(|(width, _)| "-".repeat(*width)).collect();
        let body = self.rows.iter().map(|row| row.iter().map(Cell::to_string).collect());
        for texts in [header, rule].into_iter().chain(body) {
            let padded = texts.into_iter().zip(&layout).map(|(text, &(width, to_the_right))| {
                let padding = " ".repeat(width.saturating_sub(text.width()));
                if to_the_right { padding + &text } else { text + &padding }
            });
            writeln!(f, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        struct Row<'a>(&'a [String], &'a [Cell]);
        impl Serialize for Row<'_> {
            fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                out.collect_map(self.0.iter().zip(self.1))
            }
        }
        serializer.collect_seq(self.rows.iter().map(|cells| Row(&self.columns, cells)))
    }
}
