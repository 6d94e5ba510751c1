//! The emitters alive at the cursor, and the life of one.

use acreplay_sim::{EmitterView, EventKind, FrameNumber};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::bursts;
use crate::view::{Canvas, Lines, text, theme};
use acreplay_workbench::{List, State};

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let [alive, details] = super::list_and_details(area);
    let gauges = canvas.state.side.simulation.gauges();
    let title = format!("Emitters alive, with {}", text::counted(gauges.particles, "particle"));
    canvas.list(alive, &title, List::Emitters);
    let [one, all] = super::two_details(area, details);
    life(canvas, one);
    canvas.list(all, bursts::TITLE, List::Bursts);
}

pub(super) fn lines(state: &State) -> Lines<'_> {
    let emitters = state.emitters();
    let owners = |width: usize| width.saturating_sub(52).clamp(10, 36);
    let line = move |row: usize, width| {
        let EmitterView { owner, info, since, particles, births, stopped, in_range, .. } =
            emitters[row];
        let owner = text::fit(&text::owner(&state.side.index, owner), owners(width));
        let age = FrameNumber(state.frame().0.saturating_sub(since.0)).clock();
        let status = match (stopped, in_range) {
            (true, _) => Span::styled("stopped", theme::WARNING),
            (false, false) => Span::styled("too far", theme::FAINT),
            (false, true) => Span::styled("emitting", theme::GOOD),
        };
        Line::from_iter([
            format!("{owner} {info}{age:>12}{particles:>8}{births:>9}  ").into(),
            status,
        ])
    };
    let heading = move |width| {
        format!(
            "{} {:<10}{:>12}{:>8}{:>9}",
            text::fit("owner", owners(width)),
            "from",
            "age",
            "alive",
            "born"
        )
    };
    Lines::new(line).headed(heading).or_else_say("None on this frame.")
}

fn life(canvas: &mut Canvas, area: Rect) {
    let (state, index) = (canvas.state, &canvas.state.side.index);
    let emitter = state.selected(List::Emitters).map(|row| state.emitters()[row]);
    let note = emitter.map(|emitter| format!("emitter {}", emitter.id)).unwrap_or_default();
    let inside = canvas.pane(area, "Life", &note, false);
    let Some(emitter) = emitter else { return };

    let room = usize::from(inside.height.saturating_sub(4));
    let mut later: Vec<_> =
        index.catalog().life_of(emitter.created).rev().take(room.max(1)).collect();
    later.reverse();
    let later: Vec<_> = later.into_iter().filter_map(|id| index.event(id)).collect();
    let end = later.last().filter(|event| matches!(event.kind, EventKind::EmitterRemoved { .. }));
    let [bar, rest] = Layout::vertical([Length(1), Fill(1)]).areas(inside);
    let until = end.map_or(index.indexed().end, |event| event.frame);
    canvas.line(bar, 0, progress(emitter.since, state.frame(), until, bar.width.saturating_sub(2)));

    let trigger = bursts::trigger(index, emitter.created, usize::from(inside.width));
    let mut facts = vec![("trigger", trigger.into()), ("created", when(emitter.since).into())];
    facts.extend(later.iter().filter_map(|event| {
        let (what, why) = match event.kind {
            EventKind::EmitterStopped { reason, .. } => ("stops", format!(": {reason}")),
            EventKind::EmitterRange { in_range: true, .. } => ("in range", String::new()),
            EventKind::EmitterRange { .. } => ("too far", String::new()),
            EventKind::EmitterRemoved { reason, .. } => ("ends", format!(": {reason}")),
            _ => return None,
        };
        Some((what, format!("{}{why}", when(event.frame)).into()))
    }));
    facts.extend(end.is_none().then(|| ("ends", "not in this session".into())));
    canvas.facts(rest, facts);
}

fn when(frame: FrameNumber) -> String {
    format!("{frame} ({})", frame.clock())
}

fn progress(start: FrameNumber, now: FrameNumber, end: FrameNumber, width: u16) -> Line<'static> {
    let (gone, all) = (now.0.saturating_sub(start.0), end.0.saturating_sub(start.0).max(1));
    let done = (gone.min(all) * u64::from(width)).div_ceil(all) as usize;
    let left = Span::styled("─".repeat(usize::from(width) - done), theme::BORDER);
    Line::from_iter([" ".into(), Span::styled("━".repeat(done), theme::EMITTERS), left])
}
