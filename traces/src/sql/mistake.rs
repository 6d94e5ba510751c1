//! SQLite's errors, with the place in the query and what there is to choose from.

use rusqlite::ErrorCode;
use unicode_width::UnicodeWidthStr;

use crate::tables::Cell;
use crate::{Error, Table};

pub(super) fn not_a_select() -> Error {
    Error::Query("sql is read-only: give one SELECT statement".to_owned())
}

pub(super) fn explain(error: rusqlite::Error, query: &str) -> Error {
    let (message, offset) = match error {
        _ if error.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) => {
            return not_a_select();
        }
        rusqlite::Error::MultipleStatement => return not_a_select(),
        rusqlite::Error::InvalidParameterCount(..) => {
            return Error::Query("the query has a parameter; write its value instead".to_owned());
        }
        rusqlite::Error::SqlInputError { msg, offset, .. } => (msg, usize::try_from(offset).ok()),
        other => (other.to_string(), None),
    };
    let missing_table = message.strip_prefix("no such table: ");
    let end = (message == "incomplete input").then(|| query.trim_end().len());
    let offset = offset.or(end).or_else(|| word_in(query, missing_table?));
    let place = offset.and_then(|offset| place(query, offset)).unwrap_or_default();
    let choices = match missing_table {
        Some(_) => {
            let names: Vec<_> = Table::ALL.iter().map(|table| table.name()).collect();
            format!("\nThe tables are {}", names.join(", "))
        }
        None if message.starts_with("no such column") => columns_of_tables_in(query),
        None => String::new(),
    };
    Error::Query(format!("{message}{place}{choices}"))
}

/// Where `word` first stands by itself.
fn word_in(query: &str, word: &str) -> Option<usize> {
    let (query, word) = (query.to_ascii_lowercase(), word.to_ascii_lowercase());
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    query.match_indices(&word).map(|(offset, _)| offset).find(|&offset| {
        !query[..offset].ends_with(is_letter)
            && !query[offset + word.len()..].starts_with(is_letter)
    })
}

fn columns_of_tables_in(query: &str) -> String {
    let named = Table::ALL.iter().filter(|table| word_in(query, table.name()).is_some());
    let lines = named.map(|table| {
        let columns: Vec<_> = table.columns().iter().map(|column| column.name).collect();
        format!("\n{} has {}", table.name(), columns.join(", "))
    });
    lines.collect()
}

/// The line and column, then that line with a caret under it.
fn place(query: &str, offset: usize) -> Option<String> {
    let (before, after) = query.split_at_checked(offset)?;
    let (left, right) = (before.rsplit('\n').next()?, after.lines().next().unwrap_or_default());
    let (line, column) = (before.matches('\n').count() + 1, left.chars().count() + 1);
    let [left, right] = [left, right].map(|it| Cell::Text(it.replace('\t', " ")).to_string());
    let indent = " ".repeat(left.width());
    Some(format!(", at line {line}, column {column}\n  {left}{right}\n  {indent}^"))
}
