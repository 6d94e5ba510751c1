//! The keys.

use ratatui::text::{Line, Span};

use crate::view::theme;

const KEYS: &[(&str, &str, &str)] = &[
    ("Time", "← →   h l", "one frame"),
    ("", "Shift ← →   H L", "one second"),
    ("", "Ctrl ← →   < >", "a twentieth of the timeline"),
    ("", "Home  End", "first and last frame; End follows a recording"),
    ("", "Space   [ ]", "play or pause; slower, faster"),
    ("", "+ -", "zoom the timeline"),
    ("", ":", "go to 1234, 3m10s, teleport:2 or burst:1+3s"),
    ("Next", "b  t  r  s", "burst, teleport, rehydration decision, sync"),
    ("", "e  d", "event, difference; capitals go back"),
    ("Rows", "↑ ↓   j k", "select; a row with a frame moves the cursor"),
    ("", "PgUp PgDn   g G", "a page; the first and last row"),
    ("", "Enter   Backspace", "why it happened; back to where you were"),
    ("", "/   f   Esc", "search; filter messages by field; show all"),
    ("Panes", "1 to 9   Tab", "a tab; the next pane"),
    ("", "c   x", "the next camera; swap two runs"),
    ("Mouse", "click, drag, wheel", "timeline, rows, tabs; a pixel asks why"),
    ("Screen", "Ctrl-L   q", "draw it again; quit"),
];

pub(super) fn lines() -> Vec<Line<'static>> {
    let line = |(group, keys, does): &(&str, &str, &'static str)| {
        let group = Span::styled(format!(" {group:<7}"), theme::STRONG);
        Line::from_iter([
            group,
            Span::styled(format!("{keys:<20}"), theme::ACCENT),
            Span::raw(*does),
        ])
    };
    KEYS.iter().map(line).collect()
}
