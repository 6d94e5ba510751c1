//! OpenAC's checkpoints. Each number of each checkpoint becomes a total, such as `town::particles`.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Deserializer, Value};

use super::observations::Firing;
use super::reading::{Fault, Line, Reading};

/// Found in every checkpoint, and in neither of OpenAC's other files.
pub(super) const MARKER: &str = r#""timestampUtc""#;
/// The members that hold counts.
const GROUPS: [&str; 3] = ["/resources", "/render/world", "/reveal"];
/// A number that counts nothing.
const VIEWER_CELL: &str = "viewerCell";

/// Takes `world-lifecycle.checkpoints.jsonl`, or one `checkpoint-NAME.json`.
pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
    let mut times_named = HashMap::new();
    for (checkpoint, number) in Deserializer::from_str(text).into_iter::<Value>().zip(1..) {
        let checkpoint = match checkpoint {
            Ok(checkpoint) => checkpoint,
            Err(error) if error.is_eof() && number > 1 => {
                reading.leave_out(
                    Line { number: error.line(), text: "", may_be_torn: true },
                    String::new(),
                );
                break;
            }
            Err(error) => return Err(Fault::of_file(error)),
        };
        let fault = |why: &str| Fault::of_file(format!("checkpoint {number}: {why}"));
        let name = checkpoint["name"].as_str().ok_or_else(|| fault("it has no `name`"))?;
        let times = times_named.entry(name.to_owned()).and_modify(|n| *n += 1).or_insert(1);
        let name = if *times == 1 { name.to_owned() } else { format!("{name}-{times}") };
        let counts = counts(&checkpoint);
        if counts.is_empty() {
            return Err(fault("it has no count under `resources`, `render` or `reveal`"));
        }
        for (key, count) in counts {
            let total = Firing::bare(&format!("{name}::{key}"), count);
            reading.seen.add(total, None).map_err(|why| fault(&why))?;
        }
    }
    Ok(())
}

/// A name that is in two groups counts once.
fn counts(checkpoint: &Value) -> BTreeMap<&str, u64> {
    let groups = GROUPS.iter().rev().filter_map(|group| checkpoint.pointer(group)?.as_object());
    let members = groups.flatten().filter(|(key, _)| *key != VIEWER_CELL);
    members.filter_map(|(key, value)| Some((key.as_str(), value.as_u64()?))).collect()
}
