//! Lists of any length. Only the rows on the screen are ever made.

use acreplay_replayer::index::Index;
use acreplay_sim::{Event, EventId, FrameNumber};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Canvas, theme};
use crate::state::{List, Target};

/// From this width on, a row has its time beside its frame.
const WIDE: u16 = 56;
/// Rows kept in sight beyond the selected one.
const CONTEXT: usize = 2;

type ByRow<'a, T> = Box<dyn Fn(usize) -> T + 'a>;

pub(crate) struct Rows<'a> {
    len: usize,
    /// Takes the row and the width that it has.
    line: Box<dyn Fn(usize, usize) -> Line<'static> + 'a>,
    heading: Option<ByRow<'a, String>>,
    frame: Option<ByRow<'a, FrameNumber>>,
    target: ByRow<'a, Option<Target>>,
    preferred: ByRow<'a, bool>,
    if_empty: &'static str,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(len: usize, line: impl Fn(usize, usize) -> Line<'static> + 'a) -> Self {
        let (line, target, preferred) = (Box::new(line), Box::new(|_| None), Box::new(|_| true));
        Self { len, line, heading: None, frame: None, target, preferred, if_empty: "None." }
    }

    /// Rows in order of time, each leading to its causes. `None` is every event.
    pub(crate) fn of_events(
        index: &'a Index,
        ids: Option<&'a [EventId]>,
        line: impl Fn(&Event, usize) -> Line<'static> + 'a,
    ) -> Self {
        let all = index.events();
        let event = move |row: usize| &all[ids.map_or(row, |ids| ids[row].0 as usize - 1)];
        Self::new(ids.map_or(all.len(), <[_]>::len), move |row, width| line(event(row), width))
            .timed(move |row| event(row).frame)
            .leading_to(move |row| Some(Target::WhyEvent(event(row).id)))
    }

    /// The rows are in order of time, and the cursor chooses among them.
    pub(crate) fn timed(self, frame: impl Fn(usize) -> FrameNumber + 'a) -> Self {
        Self { frame: Some(Box::new(frame)), ..self }
    }

    pub(crate) fn leading_to(self, target: impl Fn(usize) -> Option<Target> + 'a) -> Self {
        Self { target: Box::new(target), ..self }
    }

    /// Which of the rows on one frame the cursor selects, if not the first.
    pub(crate) fn preferring(self, preferred: impl Fn(usize) -> bool + 'a) -> Self {
        Self { preferred: Box::new(preferred), ..self }
    }

    /// Takes the width.
    pub(crate) fn headed(self, heading: impl Fn(usize) -> String + 'a) -> Self {
        Self { heading: Some(Box::new(heading)), ..self }
    }

    pub(crate) fn or_else_say(self, if_empty: &'static str) -> Self {
        Self { if_empty, ..self }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn frame(&self, row: usize) -> Option<FrameNumber> {
        self.frame.as_ref().filter(|_| row < self.len).map(|frame| frame(row))
    }

    pub(crate) fn target(&self, row: usize) -> Option<Target> {
        (self.target)(row)
    }

    /// A row on this frame, or else the last before it. `None` if they are not in order of time.
    pub(crate) fn row_at(&self, frame: FrameNumber) -> Option<usize> {
        let (frame_of, mut low, mut high) = (self.frame.as_ref()?, 0, self.len);
        while low < high {
            let middle = low.midpoint(high);
            if frame_of(middle) < frame { low = middle + 1 } else { high = middle }
        }
        let mut on_it = (low..self.len).take_while(|row| frame_of(*row) == frame).peekable();
        let first = on_it.peek().copied();
        Some(on_it.find(|row| (self.preferred)(*row)).or(first).unwrap_or(low.saturating_sub(1)))
    }
}

impl Canvas<'_> {
    /// Draws a list in a pane of its own. Rows that lie after the cursor are faint.
    pub(crate) fn list(&mut self, area: Rect, title: &str, list: List) {
        self.rows(area, title, list, &crate::panes::rows(self.state, list));
    }

    pub(crate) fn rows(&mut self, area: Rect, title: &str, list: List, rows: &Rows) {
        let state = self.state;
        let selected = state.selected(list, rows);
        let focused = state.focus() == list && state.overlay.is_none();
        let note = selected.map(|row| format!("{} of {}", row + 1, rows.len)).unwrap_or_default();
        let mut area = self.pane(area, title, &note, focused);
        let Some(selected) = selected else {
            self.places.lists.push((area, list));
            let words = if state.side.is_reading() { "Indexing…" } else { rows.if_empty };
            return self.paragraph(area, words, theme::FAINT);
        };

        let stamps = Stamps::new(state.side.index.window().end, area.width, rows.frame.is_some());
        let width = usize::from(area.width).saturating_sub(1 + stamps.text("", "").len());
        if let Some(heading) = &rows.heading {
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
            let mut line = (rows.line)(row, width);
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
