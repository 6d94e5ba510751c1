//! Draws lists of any length. Only the rows on the screen are ever made.

use acreplay_sim::{Event, FrameNumber};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Canvas, theme};
use acreplay_workbench::{List, Rows, State, Target};

/// From this width on, a row has its time beside its frame.
const WIDE: u16 = 56;
/// Rows kept in sight beyond the selected one.
const CONTEXT: usize = 2;

/// How the rows of a list look.
pub(crate) struct Lines<'a> {
    /// Takes the row and the width that it has.
    line: Box<dyn Fn(usize, usize) -> Line<'static> + 'a>,
    heading: Option<Box<dyn Fn(usize) -> String + 'a>>,
    if_empty: &'static str,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(line: impl Fn(usize, usize) -> Line<'static> + 'a) -> Self {
        Self { line: Box::new(line), heading: None, if_empty: "None." }
    }

    /// For a list whose rows are events.
    pub(crate) fn of_events(
        state: &'a State,
        list: List,
        line: impl Fn(&Event, usize) -> Line<'static> + 'a,
    ) -> Self {
        let (target, index) = (state.rows(list).target, &state.sides_of(list)[0].index);
        Self::new(move |row, width| match target(row) {
            Some(Target::WhyEvent(id) | Target::WhyOtherEvent(id)) => {
                index.event(id).map(|event| line(event, width)).unwrap_or_default()
            }
            _ => Line::default(),
        })
    }

    /// Takes the width.
    pub(crate) fn headed(self, heading: impl Fn(usize) -> String + 'a) -> Self {
        Self { heading: Some(Box::new(heading)), ..self }
    }

    pub(crate) fn or_else_say(self, if_empty: &'static str) -> Self {
        Self { if_empty, ..self }
    }
}

impl Canvas<'_> {
    /// Draws a list in a pane of its own. Rows that lie after the cursor are faint.
    pub(crate) fn list(&mut self, area: Rect, title: &str, list: List) {
        self.rows(
            area,
            title,
            list,
            &self.state.rows(list),
            &crate::panes::lines(self.state, list),
        );
    }

    pub(crate) fn rows(&mut self, area: Rect, title: &str, list: List, rows: &Rows, lines: &Lines) {
        let (state, selected) = (self.state, self.state.selected_among(list, rows));
        let focused = state.focus() == list && state.overlay.is_none();
        let note = selected.map(|row| format!("{} of {}", row + 1, rows.len)).unwrap_or_default();
        let mut area = self.pane(area, title, &note, focused);
        let Some(selected) = selected else {
            self.places.lists.push((area, list));
            let words = if state.side.is_reading() { "Indexing…" } else { lines.if_empty };
            return self.paragraph(area, words, theme::FAINT);
        };

        let stamps = Stamps::new(state.side.index.window().end, area.width, rows.frame.is_some());
        let width = usize::from(area.width).saturating_sub(1 + stamps.text("", "").len());
        if let Some(heading) = &lines.heading {
            let heading = format!(" {}{}", stamps.text("frame", "time"), heading(width));
            self.line(area, 0, Line::styled(heading.trim_end(), theme::FAINT));
            area = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
        }
        self.places.lists.push((area, list));
        let offset = self.places.offsets.entry(list).or_default();
        *offset = scrolled(*offset, selected, rows.len, area.height.into());

        for (row, place) in (*offset..rows.len).zip(area.rows()) {
            let frame = rows.frame(row);
            let stamp =
                frame.map(|it| stamps.text(&it.to_string(), &it.clock())).unwrap_or_default();
            let marker = Span::styled(if row == selected { "›" } else { " " }, theme::ACCENT);
            let mut line = (lines.line)(row, width);
            line.spans.splice(0..0, [marker, Span::styled(stamp, theme::FAINT)]);
            self.line(place, 0, line);
            if row == selected && focused {
                self.buffer.set_style(place, theme::SELECTED);
            } else if frame.is_some_and(|frame| frame > state.frame()) {
                self.buffer.set_style(place, ratatui::style::Modifier::DIM);
            }
        }
    }
}

/// The first row to show, as near the one before as keeps the selection in sight.
fn scrolled(offset: usize, selected: usize, len: usize, height: usize) -> usize {
    let context = CONTEXT.min(height.saturating_sub(1) / 2);
    let offset = offset.max((selected + context + 1).saturating_sub(height));
    offset.min(selected.saturating_sub(context)).min(len.saturating_sub(height))
}

/// The widths of the frame and the time that lead a row.
struct Stamps {
    frame: Option<usize>,
    time: Option<usize>,
}

impl Stamps {
    fn new(end: FrameNumber, width: u16, timed: bool) -> Self {
        Self {
            frame: timed.then(|| end.to_string().len().max("frame".len())),
            time: (timed && width >= WIDE).then(|| end.clock().len()),
        }
    }

    fn text(&self, frame: &str, time: &str) -> String {
        let column =
            |(text, width): (&str, Option<usize>)| width.map(|width| format!("{text:>width$}  "));
        [(frame, self.frame), (time, self.time)].into_iter().filter_map(column).collect()
    }
}
