//! The landblocks around the player by tier, and every decision of the streamer.

use std::collections::{BTreeMap, BTreeSet};

use acreplay_protocol::LandblockId;
use acreplay_sim::{Event, EventKind, Surroundings, Tier};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use super::decisions;
use crate::view::{Canvas, Lines, text, theme};
use acreplay_workbench::{List, State};

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let width = width(canvas.state).min(area.width / 2);
    let [map, lists] = Layout::horizontal([Length(width), Fill(1)]).areas(area);
    tiers(canvas, map);
    let [top, bottom] = Layout::vertical([Fill(1), Fill(1)]).areas(lists);
    canvas.list(top, decisions::TITLE, List::Decisions);
    canvas.list(bottom, "Streaming", List::Streaming);
}

/// Enough for the Far blocks, at two columns each.
pub(super) fn width(state: &State) -> u16 {
    let radius = u16::from(state.side.replayer.settings().far_radius).clamp(8, 12);
    (radius * 2 + 1) * 2 + 3
}

pub(super) fn streaming(state: &State) -> Lines<'_> {
    let index = &state.side.index;
    let line = |event: &Event, _| {
        let EventKind::BlockTier { landblock, from, to, reason, skipped, .. } = event.kind else {
            return text::sentence(index, event).into();
        };
        let mut line = Line::from(format!("{landblock} {from} → {to}: {reason}"));
        if let Some(skipped) = skipped {
            let (elsewhere, meshless) = (skipped.other_landblock, skipped.no_world_mesh);
            let words = format!(
                " (skips {elsewhere} in other landblocks, {meshless} without a world mesh)"
            );
            line.push_span(Span::styled(words, theme::FAINT));
        }
        line
    };
    Lines::of_events(state, List::Streaming, line)
}

/// North is up.
pub(super) fn tiers(canvas: &mut Canvas, area: Rect) {
    let simulation = &canvas.state.side.simulation;
    let Some((center, surroundings)) = simulation.stream_center() else {
        let inside = canvas.pane(area, "Landblocks", "", false);
        return canvas.paragraph(inside, "The player has no position on this frame.", theme::FAINT);
    };
    let inside = canvas.pane(area, "Landblocks", &center.to_string(), false);
    let loaded: BTreeMap<_, _> = simulation.tiers().collect();
    let occupied: BTreeSet<_> =
        simulation.objects().filter_map(|it| Some(it.cell?.landblock())).collect();
    let cell = |east: i32, north: i32| {
        let coordinate = |from: u8, offset: i32| u8::try_from(i32::from(from) + offset).ok();
        let Some((x, y)) = coordinate(center.x(), east).zip(coordinate(center.y(), north)) else {
            return Span::raw("  ");
        };
        let block = LandblockId::new(x, y);
        let (symbol, style) = match loaded.get(&block) {
            _ if block == center => return Span::styled(" @", theme::PLAYER.bold()),
            Some(Tier::Near) => (" ■", theme::GOOD),
            Some(Tier::Far) => (" □", theme::TRAFFIC),
            _ => (" ·", theme::BORDER),
        };
        match occupied.contains(&block) {
            true => Span::styled(if symbol == " ■" { " ◆" } else { " ◇" }, theme::WARNING),
            false => Span::styled(symbol, style),
        }
    };
    let (columns, rows) = (i32::from(inside.width.saturating_sub(1) / 2), i32::from(inside.height));
    let line =
        |row| (0..columns).map(|column| cell(column - columns / 2, rows / 2 - row)).collect();
    canvas.lines(inside, (0..rows).map(line));
    if surroundings != Surroundings::Landscape {
        canvas.paragraph(inside, &format!("Collapsed to {surroundings}. "), theme::WARNING);
    }
    let keys = [
        (" ■ ", "Near", theme::GOOD),
        (" □ ", "Far", theme::TRAFFIC),
        (" ◆◇ ", "objects ", theme::WARNING),
    ];
    let spans =
        keys.map(|(key, name, style)| [Span::styled(key, style), Span::styled(name, theme::FAINT)]);
    let border = area.inner(Margin::new(1, 0)).rows().next_back().unwrap_or_default();
    canvas.line_at_right(border, Line::from_iter(spans.concat()));
}
