//! Names and sentences that every front end shows alike.

use acreplay_replayer::index::{Carried, Carrier, Index, Item};
use acreplay_sim::{Event, Owner};

use crate::Side;

/// `1 emitter`, `2 emitters`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `0x80000001 Guard`, or the owner alone.
pub fn owner(index: &Index, owner: Owner) -> String {
    name_of(index, owner).map_or_else(|| owner.to_string(), |name| format!("{owner} {name}"))
}

fn name_of(index: &Index, owner: Owner) -> Option<&str> {
    match owner {
        Owner::Object(guid) => index.catalog().name_of(guid),
        _ => None,
    }
}

/// Puts an object's name after the first mention of its guid.
pub(crate) fn naming(index: &Index, owner: Option<Owner>, sentence: String) -> String {
    match owner.and_then(|owner| Some((owner.to_string(), name_of(index, owner)?))) {
        Some((guid, name)) if !sentence.contains(&format!("{guid} \"")) => {
            sentence.replacen(&guid, &format!("{guid} {name:?}"), 1)
        }
        _ => sentence,
    }
}

pub fn sentence(index: &Index, event: &Event) -> String {
    naming(index, event.kind.owner(), event.kind.to_string())
}

pub fn message_summary(item: &Item) -> String {
    let (Carried::Message(raw), Some(kind)) = (&item.carried, item.kind()) else {
        return String::new();
    };
    let dissection = acreplay_replayer::fields::dissect(&raw.bytes);
    dissection.map(|it| acreplay_replayer::fields::summary(&it, kind)).unwrap_or_default()
}

pub fn message_name(item: &Item) -> String {
    match (&item.carried, item.kind()) {
        (Carried::Time(_), _) => "TimeSync".to_owned(),
        (_, Some(kind)) => kind.to_string(),
        (_, None) => "too short for an opcode".to_owned(),
    }
}

pub(crate) fn carrier(side: &Side, item: &Item) -> Option<String> {
    let wire = side.index.wire();
    let Carrier { time, sequence, flags, size, .. } = *wire.carrier(item)?;
    let when = match side.wall_clock(time) {
        Some([date, clock]) => format!("{date} {clock} UTC"),
        None => format!("{:.6} s", time.seconds()),
    };
    let others = wire.of_datagram(item.datagram).len() - 1;
    let others = if others > 0 { format!(", with {others} more") } else { String::new() };
    Some(format!("Packet {sequence} at {when}: {size} bytes, flags {flags}{others}"))
}
