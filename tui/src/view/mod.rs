//! The parts that panes are made of.

mod list;
mod places;
pub(crate) mod text;
pub(crate) mod theme;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};

pub(crate) use self::list::Lines;
pub(crate) use self::places::{Places, Scale};
use crate::painter::Picture;
use acreplay_workbench::State;

pub(crate) struct Canvas<'a> {
    pub(crate) buffer: &'a mut Buffer,
    pub(crate) state: &'a State,
    pub(crate) picture: &'a Picture,
    pub(crate) places: &'a mut Places,
}

impl Canvas<'_> {
    /// Draws a border with a title and, if there is room, a note. Returns the area inside.
    pub(crate) fn pane(&mut self, area: Rect, title: &str, note: &str, focused: bool) -> Rect {
        let border = if focused { theme::ACCENT } else { theme::BORDER };
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(border)
            .render(area, self.buffer);
        let top = area.inner(Margin::new(1, 0));
        let style = if focused { theme::ACCENT } else { theme::PLAIN };
        let title = Line::styled(format!(" {title} "), style.bold());
        let note = Line::styled(format!(" {note} "), theme::FAINT);
        if note.width() > 2 && title.width() + note.width() < top.width.into() {
            self.line_at_right(top, note);
        }
        self.line(top, 0, title);
        area.inner(Margin::new(1, 1))
    }

    /// Writes on one row of an area. All text goes through here, so that none can act as a control.
    pub(crate) fn line<'l>(&mut self, area: Rect, row: usize, line: impl Into<Line<'l>>) {
        let area = area.intersection(self.buffer.area);
        let Some(area) = area.rows().nth(row).filter(|area| area.width > 0) else { return };
        let mut line = line.into();
        line.spans.iter_mut().for_each(text::neutralise);
        self.buffer.set_line(area.x, area.y, &line, area.width);
        if line.width() > area.width.into() {
            self.buffer[(area.right() - 1, area.y)].set_char('…');
        }
    }

    pub(crate) fn line_at_right(&mut self, area: Rect, line: Line) {
        let width = u16::try_from(line.width()).unwrap_or(u16::MAX).min(area.width);
        self.line(Rect { x: area.right() - width, width, ..area }, 0, line);
    }

    pub(crate) fn lines<'l>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'l>>) {
        for (row, line) in lines.into_iter().take(area.height.into()).enumerate() {
            self.line(area, row, line);
        }
    }

    /// Wraps a text, a column in from either side.
    pub(crate) fn paragraph(&mut self, area: Rect, text: &str, style: Style) {
        let area = area.inner(Margin::new(1, 0));
        self.lines(
            area,
            text::wrap(text, area.width).into_iter().map(|line| Line::styled(line, style)),
        );
    }

    /// Rows of a label and a value.
    pub(crate) fn facts(&mut self, area: Rect, facts: Vec<(&str, Line)>) {
        let width = facts.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        for (row, (label, mut value)) in facts.into_iter().enumerate() {
            value.spans.insert(0, Span::styled(format!(" {label:<width$}  "), theme::FAINT));
            self.line(area, row, value);
        }
    }
}
