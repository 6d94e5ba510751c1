//! What differs before the first frame: model version, settings and content.

use std::collections::BTreeSet;
use std::ops::Range;

use acreplay_content::{Kind, RecordKey};
use acreplay_sim::FrameNumber;

use super::difference::changed;
use super::side::Records;
use super::{Label, Side};

const RECORDS_NAMED: usize = 8;
pub(super) const NO_EVENTS: &str =
    "an observed run has no events, so no first difference can be found";

/// Says so if two versions of the model made the sides.
pub(crate) fn model_change(a: &Label, b: &Label) -> Option<String> {
    let (a, b) = a.model_version.zip(b.model_version).filter(|(a, b)| a != b)?;
    Some(format!("model version was {a} and is {b}, so a difference may be acreplay's own"))
}

pub(super) fn differences(sides: [&Side; 2], used: [&Records; 2]) -> Vec<String> {
    let mut phrases = Vec::from_iter(model_change(&sides[0].label(), &sides[1].label()));
    phrases.extend(changed(&sides[0].settings(), &sides[1].settings()));
    let keys: BTreeSet<_> = used.iter().flat_map(|records| records.keys()).collect();
    let records: Vec<String> = (keys.into_iter())
        .filter_map(|key| {
            let [a, b] = [0, 1].map(|it| hash(sides[it], used[it], *key));
            let how = match (a?, b?) {
                (a, b) if a == b => return None,
                (None, _) => "is only in B's content",
                (_, None) => "is only in A's content",
                _ => "differs",
            };
            let kind = Kind::of(*key).map_or("record".to_owned(), |kind| format!("{kind:?}"));
            Some(format!("{kind} {} {how}", key.id))
        })
        .collect();
    let more = records.len().saturating_sub(RECORDS_NAMED);
    phrases.extend(records.into_iter().take(RECORDS_NAMED));
    phrases.extend((more > 0).then(|| format!("{more} more records differ")));
    phrases
}

/// `None` if it cannot be known, and `Some(None)` if the side's content lacks the record.
fn hash(side: &Side, used: &Records, key: RecordKey) -> Option<Option<u64>> {
    let replayed = || side.replayer.as_ref().map(|replayer| replayer.content().hash(key));
    used.get(&key).copied().or_else(replayed)
}

pub(super) fn notes(sides: [&Side; 2], frames: &Range<FrameNumber>) -> Vec<String> {
    let [a, b] = sides;
    let caveats = sides.into_iter().filter_map(Side::caveat);
    let mut notes: Vec<String> = caveats.map(str::to_owned).collect();
    notes.dedup();
    if !a.is_modelled() || !b.is_modelled() {
        notes.push(NO_EVENTS.to_owned());
    }
    if a.window != b.window {
        let [a, b, both] = [&a.window, &b.window, frames].map(|it| (it.start, it.end));
        notes.push(format!(
            "A shows frames {}..{} and B {}..{}, so {}..{} are compared",
            a.0, a.1, b.0, b.1, both.0, both.1
        ));
    }
    notes
}
