//! Emitters created close together, each burst with its trigger.

use acreplay_replayer::index::Index;
use acreplay_sim::{EventId, EventKind};
use ratatui::text::{Line, Span};

use crate::view::{Lines, text, theme};
use acreplay_workbench::State;

pub(super) const TITLE: &str = "Emitter bursts";
/// From this width on, a trigger is told in a whole sentence.
const SENTENCE: usize = 75;

pub(super) fn lines(state: &State) -> Lines<'_> {
    let index = &state.side.index;
    let bursts = index.landmarks().bursts();
    let last = bursts.last().and_then(|burst| burst.number).unwrap_or(0);
    let names = format!("burst:{last}").len();
    let line = move |row: usize, width| {
        let burst = &bursts[row];
        let name = burst.number.map_or("at load".to_owned(), |number| format!("burst:{number}"));
        Line::from_iter([
            Span::styled(format!("{name:<names$}"), theme::EMITTERS),
            format!("{:>5}  {}", burst.emitters, trigger(index, burst.first, width)).into(),
        ])
    };
    Lines::new(line)
        .headed(move |_| format!("{:<names$} size  trigger", "burst"))
        .or_else_say("None: a burst is 5 or more emitters created within half a second.")
}

/// What led to the creation of an emitter.
pub(super) fn trigger(index: &Index, created: EventId, width: usize) -> String {
    let Some(event) = index.event(index.catalog().trigger(created)) else { return String::new() };
    match &event.kind {
        _ if width >= SENTENCE => text::sentence(index, event),
        EventKind::Message { message, .. } => {
            message.name().map_or(message.to_string(), str::to_owned)
        }
        EventKind::BlockStatics { .. } | EventKind::BlockTier { .. } => "block load".to_owned(),
        kind => kind.name().replace('_', " "),
    }
}
