//! The state probe: a list of objects, on one line or several.

use std::collections::BTreeMap;

use acreplay_protocol::{CellId, Guid};
use serde_json::Value;

use super::hooks::quoted;
use super::observations::Frame;
use super::probe::{Members, UnknownKeys, id};
use super::states::ProbedObject;

const MOST_OBJECTS: usize = 100_000;

/// One line of a list.
pub(super) struct ListPart {
    objects: Vec<(Guid, ProbedObject)>,
    /// The list goes on in the next line.
    more: bool,
}

impl ListPart {
    pub(super) fn new(
        objects: Vec<Value>,
        more: bool,
        unknown: &mut UnknownKeys,
    ) -> Result<Self, String> {
        let read = |(value, number): (Value, usize)| {
            object(value, unknown).map_err(|why| format!("object {number}: {why}"))
        };
        Ok(Self {
            objects: objects.into_iter().zip(1..).map(read).collect::<Result<_, _>>()?,
            more,
        })
    }
}

fn object(value: Value, unknown: &mut UnknownKeys) -> Result<(Guid, ProbedObject), String> {
    let Value::Object(members) = value else {
        let found = quoted(&value.to_string());
        return Err(format!(r#"expected {{"guid": "0x80000001"}}, found {found}"#));
    };
    let mut members = Members(members.into_iter().collect());
    let guid = Guid(id(members.take("guid")?.ok_or("missing field `guid`")?)?);
    let mut metres = |key| match members.take::<f32>(key)? {
        Some(metres) if !metres.is_finite() => Err(format!("`{key}` is out of range")),
        metres => Ok(metres),
    };
    let (x, y, z) = (metres("x")?, metres("y")?, metres("z")?);
    // Clients give cell 0 to an object that is nowhere, and its coordinates then mean nothing.
    let cell = members.take("cell")?.map(id).transpose()?.map(CellId);
    let drawn = members.take("drawn")?;
    unknown.add(&members);
    let object = match cell {
        Some(CellId(0)) => ProbedObject { drawn, ..ProbedObject::default() },
        _ => ProbedObject { drawn, cell, x, y, z },
    };
    Ok((guid, object))
}

/// Joins the lines of a list.
#[derive(Default)]
pub(super) struct List {
    pub(super) objects: BTreeMap<Guid, ProbedObject>,
    /// That of the first line that has one.
    pub(super) frame: Option<Frame>,
    is_begun: bool,
    /// A line of it was refused. The rest is dropped, or it would seem that objects were lost.
    is_spoilt: bool,
}

impl List {
    /// Gives the whole list if `part` ends it.
    pub(super) fn add(
        &mut self,
        part: ListPart,
        frame: Option<Frame>,
    ) -> Result<Option<Self>, String> {
        (self.frame, self.is_begun) = (self.frame.or(frame), true);
        let added = if self.is_spoilt { Ok(()) } else { self.insert(part.objects) };
        self.is_spoilt |= added.is_err();
        let whole = (!part.more).then(|| std::mem::take(self));
        added.map(|()| whole.filter(|list| !list.is_spoilt))
    }

    fn insert(&mut self, objects: Vec<(Guid, ProbedObject)>) -> Result<(), String> {
        if self.objects.len() + objects.len() > MOST_OBJECTS {
            return Err(format!("a list is over the limit of {MOST_OBJECTS} objects"));
        }
        for (guid, object) in objects {
            if self.objects.insert(guid, object).is_some() {
                return Err(format!(
                    "{guid} is twice in one list, which goes on until a line without `more`"
                ));
            }
        }
        Ok(())
    }

    /// Takes note of a line that could not be read, and may have been part of a list.
    pub(super) fn leave_out(&mut self, line: &str) {
        let line = line.to_ascii_lowercase().replace(char::is_whitespace, "");
        if line.contains(r#""objects""#) {
            let ends_list = line.ends_with('}') && !line.contains(r#""more":true"#);
            *self = Self { is_spoilt: !ends_list, ..Self::default() };
        }
    }

    pub(super) fn is_begun(&self) -> bool {
        self.is_begun
    }
}
