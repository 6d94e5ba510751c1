//! Two runs side by side, with the events that only one of them has.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::view::{Canvas, Lines, text, theme};
use acreplay_workbench::{List, State};

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let state = canvas.state;
    let Some(other) = &state.other else { return };
    let (words, style) = verdict(state);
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

fn verdict(state: &State) -> (String, Style) {
    let differences = &state.differences;
    match differences.frames.first().map(|first| (first, differences.subsystem)) {
        Some((end, None)) => {
            (format!("The runs are the same until one ends, at frame {end}."), theme::BAD)
        }
        Some((first, Some(subsystem))) => {
            let frames = text::counted(differences.frames.len(), "frame");
            let words = format!(
                "The runs part at frame {first} ({}), in {subsystem}, and differ on {frames}.",
                first.clock()
            );
            (words, theme::BAD)
        }
        None if !state.sides().all(|side| side.is_done()) => {
            (format!("No difference before frame {}, so far.", differences.compared), theme::PLAIN)
        }
        None => ("The runs are identical.".to_owned(), theme::GOOD),
    }
}

pub(super) fn lines(state: &State, list: List) -> Lines<'_> {
    Lines::of_events(state, list, move |event, _| {
        let sentence = text::sentence(&state.sides_of(list)[0].index, event);
        match state.is_unmatched(list, event) {
            true => Line::styled(format!("≠ {sentence}"), theme::BAD),
            false => format!("  {sentence}").into(),
        }
    })
}
