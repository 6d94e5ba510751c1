//! What opens over the panes: help, search results and chains of causes.

use ratatui::layout::Constraint::Length;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::{chrome, help};
use crate::view::{Canvas, text, theme};
use acreplay_workbench::{Overlay, Sheet, Tone};

const WIDEST: u16 = 110;
const HELP_WIDTH: u16 = 80;
const SEARCH_HEIGHT: usize = 16;

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let width = area.width.min(WIDEST);
    match &canvas.state.overlay {
        Some(Overlay::Help { scroll }) => {
            let lines = help::lines();
            let inside = open(canvas, area, "Keys", HELP_WIDTH, lines.len());
            canvas.places.help_overflow = lines.len().saturating_sub(inside.height.into());
            canvas.lines(inside, lines.into_iter().skip(*scroll.min(&canvas.places.help_overflow)));
        }
        Some(Overlay::Why(sheet)) => {
            let lines = lay_out(sheet, width - 2);
            let inside = open(canvas, area, &sheet.title, width, lines.len());
            entries(canvas, inside, sheet, lines);
        }
        Some(Overlay::Search { text, found }) => {
            let inside = open(canvas, area, &found.title, width, SEARCH_HEIGHT);
            canvas.line(inside, 0, chrome::prompt(" / ", text));
            let below = Rect { y: inside.y + 2, height: inside.height.saturating_sub(2), ..inside };
            entries(canvas, below, found, lay_out(found, width - 2));
        }
        Some(Overlay::GoTo { .. } | Overlay::Filter { .. }) | None => {}
    }
}

fn open(canvas: &mut Canvas, area: Rect, title: &str, width: u16, lines: usize) -> Rect {
    canvas.buffer.set_style(area, Modifier::DIM);
    let height = u16::try_from(lines + 2).unwrap_or(u16::MAX);
    let area = area.centered(Length(width), Length(height));
    Clear.render(area, canvas.buffer);
    canvas.places.overlay = area;
    canvas.pane(area, title, "", true)
}

/// Each line with the entry that it belongs to.
fn lay_out(sheet: &Sheet, width: u16) -> Vec<(usize, Line<'static>)> {
    let mut lines = Vec::new();
    for (place, entry) in sheet.entries.iter().enumerate() {
        let indent = entry.margin.len();
        let wrapped = text::wrap(&entry.text, width.saturating_sub(indent as u16 + 2));
        for (number, words) in wrapped.into_iter().enumerate() {
            let marker = if number == 0 && sheet.selected == Some(place) { '›' } else { ' ' };
            let margin = if number == 0 { entry.margin.as_str() } else { "" };
            let margin = Span::styled(format!("{marker}{margin:<indent$}"), theme::FAINT);
            let style = match entry.tone {
                Tone::Plain => theme::PLAIN,
                Tone::Strong => theme::STRONG,
                Tone::Faint => theme::FAINT,
                Tone::Accent => theme::ACCENT,
            };
            lines.push((place, Line::from_iter([margin, Span::styled(words, style)])));
        }
    }
    lines
}

fn entries(canvas: &mut Canvas, area: Rect, sheet: &Sheet, lines: Vec<(usize, Line)>) {
    let height = usize::from(area.height);
    let selected = lines.iter().position(|(place, _)| Some(*place) == sheet.selected).unwrap_or(0);
    let skipped = selected.saturating_sub(height / 2).min(lines.len().saturating_sub(height));
    let more = lines.len() > skipped + height;
    for ((place, line), row) in lines.into_iter().skip(skipped).zip(area.rows()) {
        canvas.line(row, 0, line);
        canvas.places.entries.extend(sheet.entries[place].target.map(|target| (row, target)));
        if Some(place) == sheet.selected {
            canvas.buffer.set_style(row, theme::SELECTED);
        }
    }
    if more {
        let border = Rect { y: area.bottom(), height: 1, ..area };
        canvas.line_at_right(border, Line::styled(" ↓ more ", theme::ACCENT));
    }
}
