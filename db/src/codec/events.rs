//! The columns of events. Each key of their details gets a column of its own, because the values
//! under one key resemble each other far more than they resemble their neighbours.

use std::collections::HashMap;
use std::fmt::{self, Write};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Codec, ColumnReader, ColumnWriter, Decoded, MAX_TEXT};
use crate::Event;

const ID: usize = 0;
const FRAME: usize = 1;
const CAUSE: usize = 2;
const SHAPE: usize = 3;
const FIRST_KEY: usize = 4;

const MAX_MEMBERS: usize = 1024;

/// The keys and values of a JSON object, each as its JSON text.
pub(crate) struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Members<'a> {
    pub(crate) fn parse(text: &'a str) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let members = parser.deserialize_map(Self(Vec::new()))?;
        parser.end().map(|()| members)
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            if self.0.len() == MAX_MEMBERS {
                return Err(serde::de::Error::custom(format!("over {MAX_MEMBERS} members")));
            }
            self.0.push(member);
        }
        Ok(self)
    }
}

/// A kind with its keys, and the column of each key.
struct Shape {
    kind: String,
    keys: Vec<(String, usize)>,
}

#[derive(Default)]
pub(crate) struct Events {
    shapes: Vec<Shape>,
    columns: HashMap<String, usize>,
}

impl Events {
    /// `text` is each key followed by a line feed, then a tab and the kind. JSON keys hold neither.
    fn shape(&mut self, number: usize, text: &str) -> &Shape {
        if number == self.shapes.len() {
            let (keys, kind) = text.split_once('\t').unwrap_or(("", text));
            let keys = keys.split_terminator('\n').take(MAX_MEMBERS).map(|key| {
                let next = FIRST_KEY + self.columns.len();
                (key.to_owned(), *self.columns.entry(key.to_owned()).or_insert(next))
            });
            let shape = Shape { kind: kind.to_owned(), keys: keys.collect() };
            self.shapes.push(shape);
        }
        &self.shapes[number]
    }
}

impl Codec for Events {
    const STREAM: &'static str = "events";
    type Item = Event;
    type Input<'a> = (&'a Event, Members<'a>);

    fn write(&mut self, (event, Members(members)): Self::Input<'_>, to: &mut ColumnWriter) {
        to.delta(ID, event.id);
        to.delta(FRAME, event.frame);
        if let Some(cause) = to.presence(CAUSE, event.cause) {
            to.signed(CAUSE, event.id.wrapping_sub(cause).cast_signed());
        }
        let keys = members.iter().flat_map(|(key, _)| [key.get(), "\n"]);
        let text: String = keys.chain(["\t", &event.kind]).collect();
        let shape = self.shape(to.name(SHAPE, &text), &text);
        for ((_, column), (_, value)) in shape.keys.iter().zip(members) {
            match to.presence(*column, value.get().parse().ok()) {
                Some(whole) => to.delta(*column, whole),
                None => _ = to.name(*column, value.get()),
            }
        }
    }

    fn read(&mut self, _: u64, from: &mut ColumnReader) -> Decoded<Event> {
        let (id, frame) = (from.delta(ID)?, from.delta(FRAME)?);
        let distance = from.optional(CAUSE, ColumnReader::signed)?;
        let (number, text) = from.name(SHAPE)?;
        let is_new = number == self.shapes.len();
        let shape = self.shape(number, &text);
        let invalid = |error: serde_json::Error| format!("details of event {id}: {error}");
        let mut details = String::with_capacity(32 * shape.keys.len() + 2);
        details.push('{');
        for (key, column) in &shape.keys {
            if is_new {
                serde_json::from_str::<String>(key).map_err(invalid)?;
            }
            details.extend([if details.len() > 1 { "," } else { "" }, key, ":"]);
            if let Some(whole) = from.optional(*column, ColumnReader::delta)? {
                let _ = write!(details, "{whole}");
            } else {
                // Each text is checked when it first comes, which is far less often than it is used.
                let known = from.names(*column);
                let (number, value) = from.name(*column)?;
                if number == known {
                    serde_json::from_str::<&RawValue>(&value).map_err(invalid)?;
                }
                details.push_str(&value);
            }
            if details.len() > MAX_TEXT {
                return Err(format!("event {id} has details of over {MAX_TEXT} bytes"));
            }
        }
        details.push('}');
        let cause = distance.map(|distance| id.wrapping_sub(distance.cast_unsigned()));
        Ok(Event { id, frame, cause, kind: shape.kind.clone(), details })
    }
}
