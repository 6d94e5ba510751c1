//! What is on every screen: the title, the tabs, the caveats and the keys.

use acreplay_replayer::index::Progress;
use acreplay_replayer::loss;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use crate::view::{Canvas, text, theme};
use acreplay_workbench::{Goal, Overlay, Side, State, Tab};

/// Returns the area that is left.
pub(super) fn draw(canvas: &mut Canvas, screen: Rect) -> Rect {
    let remarks = remarks(canvas.state, screen.width - 2);
    let heights = [Length(1), Length(1), Fill(1), Length(remarks.len() as u16), Length(1)];
    let [top, tab_row, body, remark_rows, bottom] = Layout::vertical(heights).areas(screen);
    title(canvas, top);
    tabs(canvas, tab_row);
    canvas.lines(remark_rows, remarks);
    keys(canvas, bottom);
    body
}

fn title(canvas: &mut Canvas, area: Rect) {
    let (state, side) = (canvas.state, &canvas.state.side);
    let last = side.index.window().end.0.saturating_sub(1);
    let position = Line::from_iter([
        activity(state),
        Span::styled("  frame ", theme::FAINT),
        Span::styled(state.frame().to_string(), theme::STRONG),
        Span::styled(format!(" of {last}  "), theme::FAINT),
        Span::styled(format!("{} ", state.frame().clock()), theme::STRONG),
    ]);
    let room = area.width.saturating_sub(position.width() as u16 + 1);
    canvas.line_at_right(area, position);

    let mut name = Line::from_iter([
        Span::styled(" acreplay ", theme::ACCENT.bold()),
        Span::styled(side.name.as_str(), theme::STRONG),
    ]);
    let settings = side.replayer.settings();
    let content = side.replayer.content_origin().to_string();
    for fact in [content, format!("{} rules", settings.rules), format!("seed {}", settings.seed)] {
        let fact = Span::styled(format!(" · {fact}"), theme::FAINT);
        if name.width() + fact.width() > room.into() {
            break;
        }
        name.push_span(fact);
    }
    canvas.line(Rect { width: room, ..area }, 0, name);
}

fn activity(state: &State) -> Span<'static> {
    let speed = state.cursor.speed();
    if state.cursor.is_playing() {
        Span::styled(format!("playing {speed}x"), theme::GOOD)
    } else if let Some(side) = state.sides().find(|side| side.is_reading()) {
        let (done, all) = (side.index.indexed().end.0, side.index.window().end.0);
        Span::styled(format!("indexing {}%", done * 100 / all.max(1)), theme::WARNING)
    } else if state.side.is_following() && matches!(state.cursor.goal, Some(Goal::End)) {
        Span::styled("following the recording", theme::BAD)
    } else if state.side.is_following() {
        Span::styled("recording (End follows)", theme::FAINT)
    } else if speed == 1.0 {
        Span::styled("paused", theme::FAINT)
    } else {
        Span::styled(format!("paused {speed}x"), theme::FAINT)
    }
}

fn tabs(canvas: &mut Canvas, area: Rect) {
    let state = canvas.state;
    let labels = |gap: &str, inner: &str, longest: usize| -> Vec<(Tab, [String; 2])> {
        let label = |(key, tab): (char, Tab)| {
            let longest = if tab == state.tab { usize::MAX } else { longest };
            let name: String = format!("{tab:?}").chars().take(longest).collect();
            (tab, [format!("{gap}{key}{inner}"), name])
        };
        state.tabs().map(label).collect()
    };
    let fits = |labels: &Vec<(Tab, [String; 2])>| {
        labels.iter().flat_map(|(_, parts)| parts).map(String::len).sum::<usize>()
            <= area.width.into()
    };
    let forms =
        [("   ", " ", usize::MAX), (" ", " ", usize::MAX), (" ", "", usize::MAX), (" ", "", 3)];
    let fitting =
        forms.into_iter().map(|(gap, inner, longest)| labels(gap, inner, longest)).find(fits);
    let mut x = area.x;
    for (tab, [key, name]) in fitting.unwrap_or_else(|| labels(" ", "", 0)) {
        let key = if x == area.x { format!(" {}", key.trim_start()) } else { key };
        let style = if tab == state.tab { theme::ACCENT.bold().underlined() } else { theme::PLAIN };
        let line = Line::from_iter([Span::styled(key, theme::FAINT), Span::styled(name, style)]);
        let place = Rect { x, width: line.width() as u16, ..area };
        canvas.line(place, 0, line);
        canvas.places.tabs.push((place, tab));
        x = place.right();
    }
}

fn remarks(state: &State, width: u16) -> Vec<Line<'static>> {
    let stopped = |side: &Side| match side.index.progress() {
        Progress::Stopped(cause) => Some(format!("Indexing stopped: {cause}")),
        _ => None,
    };
    let wrapped = |remark: String, style| {
        let lines = text::wrap(&remark, width).into_iter().take(3);
        lines.map(move |line| Line::styled(format!(" {line}"), style))
    };
    let caveat = state.sides().find_map(|side| side.replayer.content_origin().caveat());
    let caveat = caveat.map(|caveat| Line::styled(format!(" {caveat}"), theme::WARNING));
    let lost = loss::warning(state.side.index.losses());
    let lost = lost.into_iter().flat_map(|it| wrapped(it, theme::WARNING));
    let errors = state.sides().filter_map(stopped).flat_map(|it| wrapped(it, theme::BAD));
    let notice = state.notice.iter().flat_map(|it| wrapped(text::capitalised(it), theme::STRONG));
    caveat.into_iter().chain(lost).chain(errors).chain(notice).collect()
}

fn keys(canvas: &mut Canvas, area: Rect) {
    let state = canvas.state;
    let mut keys = match &state.overlay {
        Some(Overlay::GoTo { text }) => {
            let examples = "1234, 3m10s, teleport:2, burst:1+3s, end-5s ";
            canvas.line_at_right(area, Line::styled(examples, theme::FAINT));
            return canvas.line(area, 0, prompt(" Go to: ", text));
        }
        Some(Overlay::Filter { text }) => {
            let examples = "drudge, guid=0x80000001, damage>20 ";
            canvas.line_at_right(area, Line::styled(examples, theme::FAINT));
            return canvas.line(area, 0, prompt(" Messages with: ", text));
        }
        Some(Overlay::Search { .. }) => vec![("↑↓", "choose"), ("Enter", "show"), ("Esc", "close")],
        Some(Overlay::Why(_)) => vec![("↑↓", "choose"), ("Enter", "go there"), ("Esc", "close")],
        Some(Overlay::Help { .. }) => vec![("↑↓", "scroll"), ("Esc", "close")],
        None => tab_keys(state),
    };
    let always: &[_] = match state.overlay {
        None => &[("?", "help"), ("q", "quit")],
        Some(_) => &[],
    };
    let line = |keys: &[(&'static str, &str)]| -> Line<'static> {
        let spans = |(key, does): &(&str, &str)| {
            [
                Span::styled(format!(" {key} "), theme::ACCENT),
                Span::styled(format!("{does} "), theme::FAINT),
            ]
        };
        keys.iter().flat_map(spans).collect()
    };
    while line(&keys).width() + line(always).width() > area.width.into() && keys.pop().is_some() {}
    canvas.line(area, 0, line(&keys));
    canvas.line_at_right(area, line(always));
}

/// The most useful first, since those that do not fit are left out.
fn tab_keys(state: &State) -> Vec<(&'static str, &'static str)> {
    let play = if state.cursor.is_playing() { "pause" } else { "play" };
    let mut keys = vec![("←→", "frame"), ("Space", play), ("Enter", "why")];
    keys.extend(state.can_go_back().then_some(("Bksp", "back")));
    keys.extend_from_slice(match state.tab {
        Tab::Main => &[("b t r", "next mark"), ("+-", "zoom")],
        Tab::Picture => &[("click", "why this pixel"), ("c", "camera")],
        Tab::Diff => &[("d", "next difference"), ("x", "swap")],
        Tab::Events if state.selections.events_about.is_some() => &[("Esc", "all events")],
        Tab::Messages
            if state.selections.messages_of.is_some()
                || state.selections.messages_where.is_some() =>
        {
            &[("f", "filter"), ("Esc", "all messages")]
        }
        Tab::Messages => &[("f", "filter")],
        _ => &[],
    });
    keys.extend([("/", "search"), ("Tab", "pane"), ("↑↓", "row"), ("H L", "second")]);
    keys.extend([(":", "go to"), ("[ ]", "speed"), ("Home End", "ends")]);
    keys
}

pub(super) fn prompt<'a>(label: &'a str, text: &'a str) -> Line<'a> {
    let caret = Span::styled(" ", theme::PLAIN.reversed());
    Line::from_iter([
        Span::styled(label, theme::ACCENT),
        Span::styled(text, theme::PLAIN.not_dim()),
        caret,
    ])
}
