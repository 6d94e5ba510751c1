//! A record as an indented outline: one field a line, and anything short on one line.

use acreplay_content::{Color, Record, ScriptType};
use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

const WIDTH: usize = 100;

/// Fields whose numbers people know in hexadecimal.
const HEX_FIELDS: &[&str] = &[
    "cell",
    "default_style",
    "flags",
    "other_cell",
    "restricting_object",
    "terrain",
    "visible_cells",
];

pub(super) fn outline(record: &Record) -> Result<String> {
    // By way of text, where an f32 has its own shortest digits and not those of an f64.
    let value: Value = serde_json::from_str(&serde_json::to_string(record)?)?;
    let mut lines = Vec::new();
    for (name, field) in children(&readable(record, "", &value)) {
        field_lines(&name, field, 0, &mut lines);
    }
    Ok(lines.join("\n"))
}

/// Puts names and hexadecimal where JSON has plain numbers. `name` is the field that holds `value`.
fn readable(record: &Record, name: &str, value: &Value) -> Value {
    match value {
        Value::Number(number) if HEX_FIELDS.contains(&name) || name.starts_with("0x") => {
            number.as_u64().map_or_else(|| value.clone(), |number| format!("0x{number:X}").into())
        }
        Value::Array(items) => items.iter().map(|item| readable(record, name, item)).collect(),
        Value::Object(fields) => {
            if let Ok(color) = Color::deserialize(value) {
                return format!("{color:?}").into();
            }
            let field = |(key, field): (&String, &Value)| {
                let key = readable_key(record, key);
                let field = readable(record, &key, field);
                (key, field)
            };
            let fields = fields.iter().map(field).collect();
            hook_line(&fields).map_or(Value::Object(fields), Value::String)
        }
        _ => value.clone(),
    }
}

fn readable_key(record: &Record, key: &str) -> String {
    match (record, key.parse()) {
        (Record::MotionTable(_), Ok(number)) => format!("0x{number:08X}"),
        (Record::PhysicsScriptTable(_), Ok(number)) => {
            format!("0x{number:02X} {}", ScriptType(number).name().unwrap_or("unnamed"))
        }
        _ => key.to_owned(),
    }
}

/// A hook stays on one line however long it is, so that a script reads as a timeline.
fn hook_line(fields: &Map<String, Value>) -> Option<String> {
    if let (Some(seconds), Some(hook)) = (fields.get("seconds"), fields.get("hook")) {
        return Some(format!("at {} s, {}", inline(seconds), inline(hook)));
    }
    let (direction, kind) = (fields.get("direction")?, fields.get("kind")?);
    let mut line = match children(kind).first() {
        Some((name, payload)) => format!("{name} {}", inline(payload)),
        None => inline(kind),
    };
    if direction != "Both" {
        line += &format!(", direction {}", inline(direction));
    }
    Some(line)
}

fn field_lines(name: &str, value: &Value, indent: usize, lines: &mut Vec<String>) {
    let label = format!("{:indent$}{name}:", "");
    let whole = inline(value);
    let is_timeline = name == "hooks" && value.get(0).is_some();
    if !is_nested(value) || (label.len() + whole.len() < WIDTH && !is_timeline) {
        return lines.push(format!("{label} {whole}"));
    }
    lines.push(label);
    match value {
        Value::Array(items) if !items.iter().any(is_nested) && !is_timeline => {
            let items: Vec<_> = items.iter().map(inline).collect();
            let width = items.iter().map(String::len).max().unwrap_or(0).min(WIDTH);
            // A landblock's 81 vertices read best as their grid.
            let columns = if items.len() == 81 { 9 } else { 8 };
            for row in items.chunks(columns) {
                let row: String = row.iter().map(|item| format!(" {item:>width$}")).collect();
                lines.push(format!("{:indent$} {row}", ""));
            }
        }
        _ => {
            for (name, child) in children(value) {
                field_lines(&name, child, indent + 2, lines);
            }
        }
    }
}

fn is_nested(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

fn children(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (format!("[{index}]"), item)).collect()
        }
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        _ => Vec::new(),
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.replace('\n', "\\n"),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, field)| format!("{name}: {}", inline(field)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
