//! Finds objects, records, landblocks, kinds of event and kinds of message by a part of their name or id.

use acreplay_replayer::index::Subject;
use acreplay_sim::{EventId, Owner};

use crate::{Entry, Overlay, Sheet, Side, Target, Tone, words};

const MOST_RESULTS: usize = 200;

/// What kind of thing it is, and its name.
pub fn describe(subject: Subject) -> (&'static str, String) {
    match subject {
        Subject::Owner(owner) => ("owner", owner.to_string()),
        Subject::Record(record) => ("record", record.to_string()),
        Subject::Landblock(block) => ("landblock", block.to_string()),
        Subject::Kind(kind) => ("events", kind.to_owned()),
        Subject::Subsystem(subsystem) => ("subsystem", subsystem.to_string()),
        other => ("other", format!("{other:?}")),
    }
}

pub fn open(side: &Side, text: String) -> Overlay {
    let wanted = text.trim().to_lowercase();
    let mut entries = if wanted.is_empty() { Vec::new() } else { find(side, &wanted) };
    if entries.is_empty() {
        let advice = "Type part of a name, guid, record id, landblock, message or kind of event, or #812 for an event.";
        let text = format!("{}{advice}", if wanted.is_empty() { "" } else { "Nothing matches. " });
        entries.push(Entry { text, tone: Tone::Faint, ..Entry::default() });
    }
    Overlay::Search { text, found: Sheet::new("Search", entries) }
}

fn find(side: &Side, wanted: &str) -> Vec<Entry> {
    let (index, catalog) = (&side.index, side.index.catalog());
    let entry = |kind: &str, text, target| Entry {
        margin: format!("{kind:<11}"),
        text,
        tone: Tone::Plain,
        target: Some(target),
    };
    let matches = |name: &str| name.to_lowercase().contains(wanted);

    let event = wanted.trim_start_matches('#').parse().ok().and_then(|id| index.event(EventId(id)));
    let event = event.map(|it| {
        entry("event", format!("#{} {}", it.id, words::sentence(index, it)), Target::Event(it.id))
    });
    let objects = catalog.objects().iter().filter_map(|object| {
        let name = words::owner(index, Owner::Object(object.guid));
        matches(&name).then(|| entry("object", name, Target::Object(object.guid)))
    });
    let others = catalog.subjects().filter(|it| !matches!(it, Subject::Owner(Owner::Object(_))));
    let others = others.filter_map(|subject| {
        let (kind, name) = describe(subject);
        let events = || words::counted(catalog.about(subject).len(), "event");
        matches(&name)
            .then(|| entry(kind, format!("{name} ({})", events()), Target::EventsAbout(subject)))
    });
    let messages = index.wire().by_kind().iter().filter(|(kind, _)| matches(&kind.to_string()));
    let messages = messages.map(|(kind, all)| {
        entry("messages", format!("{kind} ({})", all.len()), Target::MessagesOf(*kind))
    });
    event.into_iter().chain(objects).chain(messages).chain(others).take(MOST_RESULTS).collect()
}
