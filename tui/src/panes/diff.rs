//! Two runs side by side, with the events that only one of them has.

use acreplay_sim::Event;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::state::{List, Side, State, Target, is_unmatched};
use crate::view::{Canvas, Rows, text, theme};

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let state = canvas.state;
    let Some(other) = &state.other else { return };
    let (words, style) = verdict(state, other);
    let height = text::wrap(&words, area.width - 2).len() as u16;
    let [top, lists] = Layout::vertical([Length(height), Fill(1)]).areas(area);
    canvas.paragraph(top, &words, style);
    let [ours, theirs] = super::list_and_details(lists);
    let [own, others] = if state.swapped { ["B", "A"] } else { ["A", "B"] };
    canvas.list(
        ours,
        &format!("{own}: {}, which the other tabs show", state.side.name),
        List::Ours,
    );
    canvas.list(theirs, &format!("{others}: {}", other.name), List::Theirs);
}

fn verdict(state: &State, other: &Side) -> (String, Style) {
    let differences = &state.differences;
    let lengths = [&state.side, other].map(|side| side.index.window().end);
    match differences.frames.first().zip(differences.subsystem) {
        Some((first, subsystem)) => {
            let frames = text::counted(differences.frames.len(), "frame");
            let words = format!(
                "The runs part at frame {first} ({}), in {subsystem}, and differ on {frames}.",
                first.clock()
            );
            (words, theme::BAD)
        }
        None if !state.sides().all(Side::is_done) => {
            (format!("No difference before frame {}, so far.", differences.compared), theme::PLAIN)
        }
        None if lengths[0] == lengths[1] => ("The runs are identical.".to_owned(), theme::GOOD),
        None => (
            format!("The runs are the same until one ends, at frame {}.", differences.compared),
            theme::WARNING,
        ),
    }
}

pub(super) fn rows(state: &State, list: List) -> Rows<'_> {
    let other = state.other.as_ref().unwrap_or(&state.side);
    let (own, other) = if list == List::Ours { (&state.side, other) } else { (other, &state.side) };
    let unmatched = move |event: &Event| {
        event.frame < state.differences.compared && is_unmatched(event, &other.index)
    };
    let line = move |event: &Event, _| match (unmatched(event), text::sentence(&own.index, event)) {
        (true, sentence) => Line::styled(format!("≠ {sentence}"), theme::BAD),
        (false, sentence) => format!("  {sentence}").into(),
    };
    let events = own.index.events();
    let rows =
        Rows::of_events(&own.index, None, line).preferring(move |row| unmatched(&events[row]));
    match list {
        List::Ours => rows,
        _ => rows.leading_to(|row| Some(Target::WhyOtherEvent(events[row].id))),
    }
}
