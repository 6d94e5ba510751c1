//! A chain of causes, or of effects, as a sheet to walk along.

use std::collections::BTreeSet;

use acreplay_replayer::why::{Explanation, Link};
use acreplay_sim::{Event, EventKind, FrameNumber};

use crate::{Entry, Sheet, Side, Target, Tone, words};

const MOST_EFFECTS: usize = 500;

fn paragraph(text: String, tone: Tone, target: Option<Target>) -> Entry {
    Entry { margin: String::new(), text, tone, target }
}

fn step(side: &Side, frame: FrameNumber, lead: &str, text: String, target: Target) -> Entry {
    let digits = side.index.window().end.to_string().len();
    Entry {
        margin: format!("{frame:>digits$}  {lead:<8}"),
        text,
        tone: Tone::Plain,
        target: Some(target),
    }
}

/// `lead` comes before the explanation's summary.
pub(crate) fn causes(side: &Side, lead: &str, explanation: &Explanation) -> Sheet {
    let Explanation { frame, summary, owner, notes, chain, .. } = explanation;
    let summary = words::naming(&side.index, *owner, summary.clone());
    let summary = format!("At frame {frame} ({}), {lead}{summary}.", frame.clock());
    let mut entries = vec![paragraph(summary, Tone::Strong, None)];
    entries.extend(
        notes
            .iter()
            .map(|it| paragraph(it.to_string(), Tone::Plain, it.event.map(Target::WhyEvent))),
    );
    entries.extend(chain.root().map(|_| Entry::default()));
    let first = entries.len();
    for (number, link) in chain.links().iter().enumerate() {
        let words = match link {
            Link::Event(event) => words::sentence(&side.index, event),
            link => link.to_string(),
        };
        let lead = if number == 0 { "" } else { "because" };
        entries.push(step(side, link.frame(), lead, words, Target::Event(link.id())));
    }
    entries.extend(chain.root().map(|root| origin(side, root)));
    let mut sheet = Sheet::new("Why", entries);
    sheet.selected = chain.root().map(|_| first).or(sheet.selected);
    sheet
}

fn origin(side: &Side, root: &Event) -> Entry {
    let Some((datagram, place)) = root.datagram.zip(side.index.item_of(root)) else {
        return Entry {
            target: None,
            ..step(side, root.frame, "from", "a replay setting".to_owned(), Target::Event(root.id))
        };
    };
    let item = &side.index.wire().items()[place];
    let words = format!("datagram {datagram}, the {}'s {}", item.sender, words::message_name(item));
    Entry { tone: Tone::Accent, ..step(side, root.frame, "from", words, Target::Message(place)) }
}

/// A message has no cause in the session, so this goes the other way, within its frame.
pub(crate) fn effects(side: &Side, place: usize) -> Option<Sheet> {
    let item = side.index.wire().items().get(place)?;
    let mut reached = BTreeSet::new();
    let mut entries = Vec::new();
    for event in side.index.events_in(&(item.frame..item.frame.next())) {
        let is_root =
            event.datagram == Some(item.datagram) && side.index.item_of(event) == Some(place);
        if is_root || event.cause.is_some_and(|cause| reached.contains(&cause)) {
            reached.insert(event.id);
            if !matches!(event.kind, EventKind::Message { .. }) && entries.len() < MOST_EFFECTS {
                let words = words::sentence(&side.index, event);
                entries.push(step(side, event.frame, "so", words, Target::Event(event.id)));
            }
        }
    }
    let outcome = match entries.len() {
        0 => "Nothing in the simulation follows from it on this frame.".to_owned(),
        MOST_EFFECTS => format!("These are the first {MOST_EFFECTS} events that follow from it."),
        count => format!("It leads to {} on this frame.", words::counted(count, "event")),
    };
    let summary = format!(
        "Datagram {} brings the {}'s {}. {outcome}",
        item.datagram,
        item.sender,
        words::message_name(item)
    );
    entries.splice(0..0, [paragraph(summary, Tone::Strong, None), Entry::default()]);
    Some(Sheet::new("Effects", entries))
}
