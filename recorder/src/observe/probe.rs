//! The probe: one JSON object a line, from any client.

use std::collections::BTreeSet;
use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde_json::Value;

use super::hooks::{self, quoted};
use super::observations::{Firing, Frame, Observations};
use super::reading::{Fault, Reading, lines};
use super::state_probe::ListPart;

const KEYS: &str = "hook, count, t, frame, script and owner, or objects (each with guid, drawn, \
                    cell, x, y and z) and more";
/// Further unknown keys are not named.
const MOST_UNKNOWN_KEYS: usize = 16;

pub(super) struct Probe {
    news: News,
    /// On the client's clock.
    seconds: Option<f64>,
}

enum News {
    Hook(Firing),
    Objects(ListPart),
}

/// The keys met so far that are no part of a probe.
#[derive(Default)]
pub(super) struct UnknownKeys(BTreeSet<String>);

impl UnknownKeys {
    /// Takes note of the members that nobody took.
    pub(super) fn add(&mut self, left: &Members) {
        let room = MOST_UNKNOWN_KEYS - self.0.len();
        self.0.extend(left.0.iter().take(room).map(|(key, _)| quoted(key)));
    }

    pub(super) fn warning(&self) -> Option<String> {
        let keys = self.0.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        (!keys.is_empty()).then(|| format!("unknown keys are ignored: {keys}; a probe has {KEYS}"))
    }
}

impl Probe {
    pub(super) fn parse(line: &str, unknown: &mut UnknownKeys) -> Result<Self, String> {
        if !line.trim_start().starts_with('{') {
            return Err(format!("{} is not a JSON object", quoted(line)));
        }
        let mut json = serde_json::Deserializer::from_str(line);
        let members = json.deserialize_map(Members::default());
        let mut members = members
            .and_then(|members| json.end().map(|()| members))
            .map_err(|error| error.to_string().replace("at line 1 column", "at column"))?;
        let news = match members.take("objects")? {
            Some(objects) => {
                let more = members.take("more")?.unwrap_or(false);
                News::Objects(ListPart::new(objects, more, unknown)?)
            }
            None => News::Hook(firing(&mut members)?),
        };
        let frame: Option<f64> = members.take("frame")?;
        let seconds = members.take("t")?.or(frame.map(|frame| frame / 60.0));
        unknown.add(&members);
        Ok(Self { news, seconds })
    }

    pub(super) fn is_state(&self) -> bool {
        matches!(self.news, News::Objects(_))
    }

    pub(super) fn add_to(
        self,
        seen: &mut Observations,
        frame: Option<Frame>,
    ) -> Result<(), String> {
        match self.news {
            News::Hook(firing) => seen.add(firing, frame),
            News::Objects(part) => seen.add_objects(part, frame),
        }
    }
}

fn firing(members: &mut Members) -> Result<Firing, String> {
    let hook: String = members.take("hook")?.ok_or("missing field `hook` or `objects`")?;
    let owner = members.take("owner")?.map(|owner| match owner {
        Value::String(name) if !name.starts_with("0x") && !name.starts_with("0X") => Ok(name),
        id_or_mistake => id(id_or_mistake).map(hooks::owner_name),
    });
    Ok(Firing {
        hook: hooks::function(hook.trim()),
        script: members.take("script")?.map(id).transpose()?,
        owner: owner.transpose()?,
        count: members.take("count")?.unwrap_or(1),
    })
}

/// A JSON object's members as they were written, repeats included.
#[derive(Default)]
pub(super) struct Members(pub(super) Vec<(String, Value)>);

impl Members {
    /// Finds a key in any letter case, because C# serializes properties as `Count`.
    pub(super) fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, String> {
        let mut found = self.0.extract_if(.., |(name, _)| name.trim().eq_ignore_ascii_case(key));
        let Some((_, value)) = found.next() else { return Ok(None) };
        if found.next().is_some() {
            return Err(format!("duplicate field `{key}`"));
        }
        serde_json::from_value(value).map_err(|error| format!("`{key}`: {error}"))
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

pub(super) fn id(value: Value) -> Result<u32, String> {
    match value {
        Value::String(text) => hooks::parse_id(&text),
        other => (other.as_u64().and_then(|number| number.try_into().ok()))
            .ok_or_else(|| format!("{} is not an id", quoted(&other.to_string()))),
    }
}

pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
    let (mut found, mut unknown, mut first_unknown) = (false, UnknownKeys::default(), None);
    for line in lines(text).filter(|line| !line.text.starts_with('#')) {
        let taken = Probe::parse(line.text, &mut unknown).and_then(|probe| {
            let frame = probe.seconds.map(|seconds| reading.frame(seconds)).transpose()?;
            probe.add_to(reading.seen, frame)
        });
        first_unknown = first_unknown.or((!unknown.0.is_empty()).then_some(line));
        match taken {
            Ok(()) => found = true,
            Err(why) if found && line.may_be_torn && !line.text.ends_with('}') => {
                reading.leave_out(line, why);
            }
            Err(why) => return Err(line.fault(why)),
        }
    }
    if let Some(last) =
        lines(text).last().filter(|_| std::mem::take(&mut reading.seen.list).is_begun())
    {
        reading.warn(last, "the last list of objects has no end, and is left out".to_owned());
    }
    if let Some((line, why)) = first_unknown.zip(unknown.warning()) {
        reading.warn(line, why);
    }
    if found { Ok(()) } else { Err(reading.nothing("it holds no probe")) }
}
