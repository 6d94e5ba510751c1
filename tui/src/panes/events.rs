//! Every event, or those about one thing.

use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::view::{Canvas, Lines, text, theme};
use acreplay_workbench::{List, State, search};

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let about = canvas.state.selections.events_about.map(search::describe);
    let title = about.map_or("Events".to_owned(), |(_, name)| format!("Events: {name}"));
    canvas.list(area, &title, List::Events);
}

pub(super) fn lines(state: &State) -> Lines<'_> {
    let index = &state.side.index;
    let digits = index.events().len().to_string().len() + 1;
    Lines::of_events(state, List::Events, move |event, width| {
        let mut line = text::event_line(index, event);
        if width >= 80 {
            let id = format!("#{}", event.id);
            line.spans.insert(0, Span::styled(format!("{id:>digits$}  "), theme::FAINT));
        }
        line
    })
}
