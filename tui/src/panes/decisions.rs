//! What the rehydrator decided for each spawn of a block that entered Near.

use acreplay_sim::{Event, EventKind, Rehydration};
use ratatui::text::{Line, Span};

use crate::view::{Lines, text, theme};
use acreplay_workbench::{List, State};

pub(super) const TITLE: &str = "Rehydration decisions";
const NAME: usize = 22;
/// From these widths on, a row has its guid, and then its landblock and reason.
const WITH_GUID: usize = 50;
const WITH_REASON: usize = 80;

pub(super) fn lines(state: &State) -> Lines<'_> {
    let index = &state.side.index;
    let line = |event: &Event, width| {
        let EventKind::Rehydration { guid, landblock, decision, .. } = event.kind else {
            return Line::default();
        };
        let style = if decision == Rehydration::Rehydrated { theme::GOOD } else { theme::PLAIN };
        let name = index.catalog().name_of(guid).unwrap_or_default();
        let object = match width {
            WITH_REASON.. => format!("{guid} {} {landblock} {decision}", text::fit(name, NAME)),
            WITH_GUID.. => format!("{guid} {name}"),
            _ => name.to_owned(),
        };
        Line::from_iter([Span::styled(format!("{:<16}", decision.name()), style), object.into()])
    };
    let heading = |width| match width {
        WITH_REASON.. => {
            format!("{:<16}{:<11}{:<NAME$} landblock  reason", "decision", "object", "")
        }
        _ => format!("{:<16}object", "decision"),
    };
    Lines::of_events(state, List::Decisions, line)
        .headed(heading)
        .or_else_say("None: no landblock that held a known object has entered Near.")
}
