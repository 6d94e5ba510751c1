//! The fields of one message, as an outline.

use std::ops::Range;

use acreplay_protocol::Guid;
use acreplay_protocol::layout::{self, Value};
use acreplay_replayer::fields::{dissect, text};
use acreplay_replayer::index::{Carried, Index, Item};
use acreplay_sim::Owner;

use crate::words;

pub enum Field {
    /// The value is empty for a field that has fields of its own.
    Named {
        depth: usize,
        name: String,
        value: String,
        bytes: Range<usize>,
    },
    /// Why the message does not fit its layout.
    Problem(String),
    Note(&'static str),
}

pub(crate) fn fields(index: &Index, item: &Item) -> Vec<Field> {
    let dissection = match &item.carried {
        Carried::Time(time) => {
            let (name, value) = ("server_time".to_owned(), time.to_string());
            return vec![Field::Named { depth: 0, name, value, bytes: 0..0 }];
        }
        Carried::Message(raw) => dissect(&raw.bytes),
        _ => None,
    };
    let Some(dissection) = dissection else { return Vec::new() };
    let mut rows = Vec::from_iter(dissection.problem.map(Field::Problem));
    if !dissection.is_confirmed {
        rows.push(Field::Note("No real capture has confirmed this layout."));
    }
    dissection.fields.iter().for_each(|field| outline(index, field, 0, &mut rows));
    rows
}

/// An empty list is left out, and a few floats share one row.
fn outline(index: &Index, field: &layout::Field, depth: usize, rows: &mut Vec<Field>) {
    let is_axis = |it: &layout::Field| it.name.len() == 1 && matches!(it.value, Value::Single(_));
    let (value, inner) = match &field.value {
        Value::List(inner) | Value::Group(inner) if inner.is_empty() => return,
        Value::Group(inner) if inner.iter().all(is_axis) => {
            (format!("[{}]", Vec::from_iter(inner.iter().map(text)).join(", ")), &[][..])
        }
        Value::List(inner) | Value::Group(inner) => (String::new(), &inner[..]),
        Value::Guid(guid) => (words::owner(index, Owner::Object(Guid(*guid))), &[][..]),
        _ => (text(field), &[][..]),
    };
    rows.push(Field::Named { depth, name: field.name.clone(), value, bytes: field.bytes.clone() });
    inner.iter().for_each(|field| outline(index, field, depth + 1, rows));
}
