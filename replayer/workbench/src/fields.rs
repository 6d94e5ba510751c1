//! The fields of one message, as an outline.

use acreplay_protocol::Message;
use acreplay_replayer::index::{Carried, Index, Item};
use acreplay_replayer::why::message_fields;
use acreplay_sim::Owner;
use serde_json::Value;

use crate::words;

pub enum Field {
    /// The value is empty for a field that has fields of its own.
    Named { depth: usize, name: String, value: String },
    /// Why the message cannot be decoded.
    Problem(String),
}

pub(crate) fn fields(index: &Index, item: &Item) -> Vec<Field> {
    let value = match &item.carried {
        Carried::Time(time) => Some(serde_json::json!({ "server_time": time })),
        Carried::Message(raw) => match Message::decode(item.sender, &raw.bytes) {
            Ok(message) => message_fields(&message),
            Err(error) => return vec![Field::Problem(error.to_string())],
        },
        _ => None,
    };
    value.map(|value| members(index, &value, 0)).unwrap_or_default()
}

fn members(index: &Index, value: &Value, depth: usize) -> Vec<Field> {
    let outline = |(name, value): (String, &Value)| outline(index, name, value, depth);
    match value {
        Value::Object(map) => map.iter().flat_map(|it| outline((it.0.clone(), it.1))).collect(),
        Value::Array(items) => {
            (0u32..).map(|n| n.to_string()).zip(items).flat_map(outline).collect()
        }
        _ => Vec::new(),
    }
}

/// What is absent or empty is left out.
fn outline(index: &Index, name: String, value: &Value, depth: usize) -> Vec<Field> {
    let is_nested = |value: &Value| value.is_object() || value.is_array();
    let (value, inner) = match value {
        Value::Null => return Vec::new(),
        Value::Array(items) if items.is_empty() => return Vec::new(),
        Value::Array(items) if !items.iter().any(is_nested) => {
            (value.to_string().replace(',', ", "), Vec::new())
        }
        Value::Array(_) | Value::Object(_) => (String::new(), members(index, value, depth + 1)),
        Value::String(text) => {
            let guid = text.parse().ok().filter(|_| text.starts_with("0x") && text.len() == 10);
            (guid.map_or(text.clone(), |it| words::owner(index, Owner::Object(it))), Vec::new())
        }
        _ => (value.to_string(), Vec::new()),
    };
    [Field::Named { depth, name, value }].into_iter().chain(inner).collect()
}
