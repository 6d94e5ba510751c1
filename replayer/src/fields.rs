//! What a message holds, for someone who looks at it: as a tree, as JSON and in one line.

use acreplay_content::ScriptType;
use acreplay_protocol::layout::{self, Dissection, Field, Value};
use acreplay_protocol::{Guid, Message, MessageKind, Sender};
use serde_json::{Map, Value as Json};

use crate::why::message_fields;

/// `None` if the layout is not known. Credentials are masked, in case an earlier release stored any.
pub fn dissect(message: &[u8]) -> Option<Dissection> {
    let mut message = message.to_vec();
    acreplay_recorder::redact_message(&mut message);
    let mut dissection = layout::dissect(&message)?;
    name_script_types(&mut dissection.fields);
    let header = match MessageKind::of(&message)? {
        MessageKind::Plain(_) => 4,
        MessageKind::Action(_) => 12,
        MessageKind::Event(_) => 16,
    };
    let body = message.get(header..).unwrap_or_default();
    if dissection.problem.is_some() && !body.is_empty() && body.iter().all(|byte| *byte == 0) {
        dissection.fields.retain(|field| field.bytes.end <= header);
        dissection.problem = Some(format!("it was blanked for privacy from offset {header}"));
    }
    Some(dissection)
}

fn name_script_types(fields: &mut [Field]) {
    for field in fields {
        match (&mut field.value, field.name.as_str()) {
            (Value::Group(inner), _) => name_script_types(inner),
            (Value::Integer(number), "script_type" | "default_script") => {
                field.label = ScriptType(*number as u32).name().map(str::to_owned);
            }
            _ => {}
        }
    }
}

/// A message's fields as an object, if its layout is known, and what is wrong with it, if anything.
///
/// A kind that a replay reads has the shape of its [`Message`]. The rest follow their layouts.
pub fn json(sender: Sender, message: &[u8]) -> (Option<Json>, Option<String>) {
    let typed = match Message::decode(sender, message) {
        Ok(typed) => typed,
        Err(error) => return (None, Some(error.to_string())),
    };
    let Some(Dissection { fields, problem, .. }) = dissect(message) else { return (None, None) };
    let Some(mut own) = message_fields(&typed) else {
        return (Some(object(&fields).into()), problem);
    };
    add_labels(&mut own, &fields);
    // So that every event and action has its fields at the top.
    if let (Some(_), Json::Object(own)) = (typed.kind().inner_type(), &mut own) {
        for (name, value) in object(&fields) {
            own.entry(name).or_insert(value);
        }
    }
    (Some(own), problem)
}

fn object(fields: &[Field]) -> Map<String, Json> {
    let mut object = Map::new();
    for field in fields {
        object.insert(field.name.clone(), value(field));
        object.extend(field.label.clone().map(|it| (format!("{}_name", field.name), it.into())));
    }
    object
}

fn value(field: &Field) -> Json {
    match &field.value {
        Value::Group(fields) => object(fields).into(),
        Value::List(items) => items.iter().map(value).collect(),
        Value::Text(text) => text.as_str().into(),
        Value::Guid(_) | Value::Id(_) | Value::Bytes(_) => plain(&field.value).into(),
        // A float that is not finite is null.
        number => plain(number).parse().unwrap_or_default(),
    }
}

/// Beside each number, puts the label of the field that has the same name and number.
fn add_labels(json: &mut Json, fields: &[Field]) {
    fn label_of<'a>(fields: &'a [Field], name: &str, json: &Json) -> Option<&'a str> {
        fields.iter().find_map(|field| match &field.value {
            Value::Group(inner) | Value::List(inner) => label_of(inner, name, json),
            value if field.name == name => {
                let number = match *value {
                    Value::Integer(number) => number as u64,
                    Value::Id(number) => number.into(),
                    _ => return None,
                };
                let is_same = *json == number || *json == Guid(number as u32).to_string();
                field.label.as_deref().filter(|_| is_same)
            }
            _ => None,
        })
    }
    match json {
        Json::Array(items) => items.iter_mut().for_each(|item| add_labels(item, fields)),
        Json::Object(members) => {
            for (name, mut member) in std::mem::take(members) {
                add_labels(&mut member, fields);
                let label =
                    label_of(fields, &name, &member).map(|it| (format!("{name}_name"), it.into()));
                members.insert(name, member);
                members.extend(label);
            }
        }
        _ => {}
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Integer(number) => number.to_string(),
        Value::Single(number) => format!("{number:?}"),
        Value::Double(number) => format!("{number:?}"),
        Value::Bool(is_set) => is_set.to_string(),
        Value::Guid(number) | Value::Id(number) => Guid(*number).to_string(),
        Value::Text(text) => text.clone(),
        Value::Bytes(bytes) => bytes.iter().map(|byte| format!("{byte:02X}")).collect(),
        Value::Group(_) | Value::List(_) => String::new(),
    }
}

/// A field's value and its label. It is empty for one that has fields of its own.
pub fn text(field: &Field) -> String {
    let value = plain(&field.value);
    field.label.as_ref().map_or(value.clone(), |label| format!("{label} ({value})"))
}

/// The texts and names in a message, and then its other plain fields, without stamps and headers.
pub fn summary(dissection: &Dissection, kind: MessageKind) -> String {
    const MOST: usize = 5;
    let header = match kind {
        MessageKind::Plain(_) => 0,
        MessageKind::Action(_) => 2,
        MessageKind::Event(_) => 3,
    };
    let body = dissection.fields.get(header..).unwrap_or_default();
    let inner = body.iter().flat_map(|field| match &field.value {
        Value::Group(inner) => inner.as_slice(),
        _ => &[],
    });
    let named = inner.filter(|it| ["name", "cell"].contains(&it.name.as_str()));
    let shown =
        body.iter().filter(|it| !it.name.ends_with("stamp") && !it.name.ends_with("instance"));
    let words = shown.chain(named).filter_map(|field| match (&field.value, &field.label) {
        (Value::Group(_) | Value::Bytes(_), _) => None,
        (Value::List(items), _) => Some(format!("{} {}", items.len(), field.name)),
        (Value::Text(text), _) => Some(format!("\"{}\"", text.trim_end())),
        (_, Some(label)) => Some(label.clone()),
        (Value::Guid(_), _) if field.name == "guid" => Some(text(field)),
        _ => Some(format!("{} {}", field.name, text(field))),
    });
    Vec::from_iter(words.take(MOST)).join(", ")
}
