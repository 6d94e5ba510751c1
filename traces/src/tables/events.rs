//! What happens in the replay.

use acreplay_sim::Event;
use serde_json::Value;

use super::{Cell, EachRow, FILE, FRAME, TIME, Table, id, integer, text};
use crate::{Result, Selection};

pub(super) const EVENTS: Table = Table {
    name: "events",
    row: "an event of the replay, as `acreplay events` lists them",
    indexed: &["id", "cause", "owner", "datagram"],
    read: events,
    columns: &[
        integer("id", "As `why --event` takes it"),
        FRAME,
        TIME,
        text("kind", "Such as `rehydration` or `emitter_created`"),
        integer("cause", "The `id` of the event that led to it; NULL where a chain starts"),
        integer("datagram", "Where a chain starts, the datagram that brought it"),
        id("owner", "The object, static or sky object that it is about, or NULL"),
        id("script", "The script or animation that it is about, or NULL"),
        id("landblock", "The landblock that it is about, or NULL"),
        text("decision", "Its `decision` or `reason`, or NULL"),
        text("text", "The event as a sentence, whose wording may change"),
        text("details", "A JSON object with the fields of its kind"),
        FILE,
    ],
};

fn events(selection: &Selection, each: EachRow<'_>) -> Result<()> {
    let (replayer, range) = selection.replayer()?;
    let wanted = |it: &&Event| range.contains(&it.frame) && selection.kinds.has(it.kind.name());
    let mut replay = replayer.start();
    while replay.simulation().frames() < range.end.0
        && let Some(events) = replay.step()?
    {
        for event in events.iter().filter(wanted) {
            let details = serde_json::to_string(&event.details())?;
            let fields: Value = serde_json::from_str(&details)?;
            each(&[
                event.id.0.into(),
                event.frame.0.into(),
                (event.frame.micros() as f64 / 1e6).into(),
                event.kind.name().into(),
                event.cause.map(|cause| cause.0).into(),
                event.datagram.into(),
                event.kind.owner().map(Cell::text).into(),
                fields["script"].as_str().into(),
                fields["landblock"].as_str().into(),
                fields["decision"].as_str().or(fields["reason"].as_str()).into(),
                Cell::text(&event.kind),
                Cell::Text(details),
            ])?;
        }
    }
    Ok(())
}
