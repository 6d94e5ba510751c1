//! The probe: one JSON object a line, from any client.

use serde::Deserialize;
use serde_json::Value;

use super::hooks;
use super::observations::Firing;
use super::reading::{Fault, Reading, lines};

#[derive(Deserialize)]
struct Line {
    hook: String,
    t: Option<f64>,
    frame: Option<f64>,
    script: Option<Value>,
    owner: Option<Value>,
    count: Option<u64>,
}

pub(super) struct Probe {
    pub(super) firing: Firing,
    /// On the client's clock.
    pub(super) seconds: Option<f64>,
}

impl Probe {
    pub(super) fn parse(line: &str) -> Result<Self, String> {
        if !line.trim_start().starts_with('{') {
            return Err(format!("{} is not a JSON object", hooks::quoted(line)));
        }
        let line: Line = serde_json::from_str(line)
            .map_err(|error| error.to_string().replace("at line 1 column", "at column"))?;
        let owner = line.owner.map(|owner| match owner {
            Value::String(name) if !name.starts_with("0x") && !name.starts_with("0X") => Ok(name),
            id_or_mistake => id(id_or_mistake).map(hooks::owner_name),
        });
        let firing = Firing {
            hook: hooks::function(line.hook.trim()),
            script: line.script.map(id).transpose()?,
            owner: owner.transpose()?,
            count: line.count.unwrap_or(1),
        };
        Ok(Self { firing, seconds: line.t.or(line.frame.map(|frame| frame / 60.0)) })
    }
}

fn id(value: Value) -> Result<u32, String> {
    match value {
        Value::String(text) => hooks::parse_id(&text),
        other => (other.as_u64().and_then(|number| number.try_into().ok()))
            .ok_or_else(|| format!("{} is not an id", hooks::quoted(&other.to_string()))),
    }
}

pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
    let mut found = false;
    for line in lines(text).filter(|line| !line.text.starts_with('#')) {
        let taken = Probe::parse(line.text).and_then(|Probe { firing, seconds }| {
            let frame = seconds.map(|seconds| reading.frame(seconds)).transpose()?;
            reading.seen.add(firing, frame)
        });
        match taken {
            Ok(()) => found = true,
            Err(why) if found && line.may_be_torn && !line.text.ends_with('}') => {
                reading.leave_out(line, why);
            }
            Err(why) => return Err(line.fault(why)),
        }
    }
    if found { Ok(()) } else { Err(reading.nothing("it holds no probe")) }
}
