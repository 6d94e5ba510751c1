//! The session from left to right: rates, gauges, marks and the cursor.

use std::borrow::Cow;
use std::ops::Range;

use acreplay_replayer::Function;
use acreplay_replayer::index::{Index, Subject};
use acreplay_sim::FrameNumber;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::view::{Canvas, Scale, theme};
use acreplay_workbench::{State, TimelineMark};

const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SECOND: u64 = FrameNumber::PER_SECOND;
/// The steps that the axis chooses from, in seconds.
const TICKS: [u64; 15] = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 21_600, 86_400];
const COLUMNS_PER_TICK: u64 = 9;

struct Lane {
    name: &'static str,
    unit: &'static str,
    style: Style,
    /// Columns on either side that count toward a column's value.
    blur: u64,
    value: fn(&Index, &Range<FrameNumber>) -> f64,
}

/// The first is the tall one.
const LANES: [Lane; 6] = [
    Lane {
        name: "CallPES",
        unit: "/min",
        style: theme::ACCENT,
        // Loops of a few seconds would beat against columns of about that length.
        blur: 1,
        value: |index, frames| per_minute(index.count(Function::CallPes, frames), frames),
    },
    Lane {
        name: "all hooks",
        unit: "/min",
        style: theme::GOOD,
        blur: 0,
        value: |index, frames| {
            let hooks = index.within(index.catalog().about(Subject::Kind("hook")), frames);
            per_minute(hooks.len() as u64, frames)
        },
    },
    // The server's, which a capture has even without DATs.
    Lane {
        name: "requests",
        unit: "/min",
        style: theme::WARNING,
        blur: 0,
        value: |index, frames| per_minute(index.wire().script_requests_in(frames) as u64, frames),
    },
    Lane {
        name: "emitters",
        unit: "",
        style: theme::EMITTERS,
        blur: 0,
        value: |index, frames| index.peak_emitters(frames) as f64,
    },
    Lane {
        name: "particles",
        unit: "",
        style: theme::PLAYER,
        blur: 0,
        value: |index, frames| index.peak_particles(frames) as f64,
    },
    Lane {
        name: "packets",
        unit: "/min",
        style: theme::TRAFFIC,
        blur: 0,
        value: |index, frames| per_minute(index.wire().datagrams_in(frames) as u64, frames),
    },
];

impl Lane {
    fn of(&self, index: &Index, column: Range<FrameNumber>) -> f64 {
        let (indexed, blur) = (index.indexed(), self.blur * (column.end.0 - column.start.0));
        if !indexed.contains(&column.start) {
            return 0.0;
        }
        let start = FrameNumber(column.start.0.saturating_sub(blur)).max(indexed.start);
        (self.value)(index, &(start..FrameNumber(column.end.0 + blur).min(indexed.end)))
    }
}

pub(super) fn per_minute(count: u64, frames: &Range<FrameNumber>) -> f64 {
    acreplay_replayer::per_minute(count, frames.end.0.saturating_sub(frames.start.0))
}

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let (state, index) = (canvas.state, &canvas.state.side.index);
    let [so_far, all] =
        [state.so_far(), index.indexed()].map(|it| index.count(Function::CallPes, &it));
    let note =
        format!("CallPES {so_far} of {all} · {:.1} a minute", per_minute(all, &index.indexed()));
    let inside = canvas.pane(area, "PES dispatch rate", &note, false).inner(Margin::new(1, 0));
    let [names, plot, values] = Layout::horizontal([Length(10), Fill(1), Length(9)]).areas(inside);
    let scale = canvas.places.scale(state, plot);

    let small = Length((inside.height.saturating_sub(2) / 8).max(1));
    let shown = LANES.len().min(inside.height.saturating_sub(3).max(1).into());
    let heights = [Fill(1)].into_iter().chain([small].repeat(shown - 1)).chain([Length(1); 2]);
    let rows = Layout::vertical(heights).split(inside);
    for (lane, row) in LANES[..shown].iter().zip(rows.iter()) {
        let highest = bars(canvas, &scale, plot.intersection(*row), lane);
        let (names, values) = (names.intersection(*row), values.intersection(*row));
        let last = |area: Rect| area.rows().next_back().unwrap_or_default();
        canvas.line(last(names), 0, Line::styled(lane.name, lane.style));
        if highest == 0.0 && row.height > 2 && !state.side.is_reading() {
            let words = format!("no {} on these frames", lane.name);
            canvas.line(
                last(plot.intersection(*row)).inner(Margin::new(2, 0)),
                0,
                Line::styled(words, theme::FAINT),
            );
        } else if row.height > 2 {
            canvas.line(
                names,
                0,
                Line::styled(format!("{}{}", short(highest), lane.unit), theme::FAINT),
            );
        }
        let now = short(at_cursor(state, &scale, lane));
        canvas.line_at_right(
            last(values),
            Line::from_iter([now.into(), Span::styled(lane.unit, theme::FAINT)]),
        );
    }
    canvas.line(plot.intersection(rows[shown]), 0, marks(state, &scale, '▲'));
    axis(canvas, &scale, plot.intersection(rows[shown + 1]));
    legend(canvas, area, &scale);
}

/// The marks and the cursor alone, for the other tabs.
pub(super) fn strip(canvas: &mut Canvas, area: Rect) {
    let scale = canvas.places.scale(canvas.state, area.inner(Margin::new(1, 0)));
    canvas.line(scale.area, 0, marks(canvas.state, &scale, '●'));
}

/// A rate is that of the cursor's column, and a gauge that of its frame.
fn at_cursor(state: &State, scale: &Scale, lane: &Lane) -> f64 {
    let frame = state.frame();
    let column = scale.columns().find(|frames| frames.contains(&frame) && !lane.unit.is_empty());
    lane.of(&state.side.index, column.unwrap_or(frame..frame.next()))
}

fn short(value: f64) -> String {
    if value < 9_999.5 { format!("{value:.0}") } else { format!("{:.0}k", value / 1000.0) }
}

/// Returns the highest value, which a full bar stands for.
fn bars(canvas: &mut Canvas, scale: &Scale, area: Rect, lane: &Lane) -> f64 {
    let index = &canvas.state.side.index;
    let values: Vec<f64> = scale.columns().map(|frames| lane.of(index, frames)).collect();
    let highest = values.iter().copied().fold(0.0, f64::max);
    // A little is left free, so that lanes do not run together.
    let eighths = f64::from(area.height) * 8.0 - 2.0;
    let cursor = scale.column_of(canvas.state.frame());
    for row in 0..area.height {
        let below = usize::from(area.height - 1 - row) * 8;
        let cell = |(column, value): (usize, &f64)| {
            let height =
                if *value > 0.0 { (value / highest * eighths).round().max(1.0) } else { 0.0 };
            match (BARS[(height as usize).saturating_sub(below).min(8)], cursor == Some(column)) {
                (' ', true) => Span::styled("│", theme::PLAIN),
                (bar, true) => Span::styled(bar.to_string(), theme::PLAIN),
                (bar, false) => Span::styled(bar.to_string(), lane.style),
            }
        };
        canvas.line(area, row.into(), values.iter().enumerate().map(cell).collect::<Line>());
    }
    highest
}

/// The most important first.
fn kinds(state: &State) -> Vec<(char, TimelineMark, Style, Cow<'_, [FrameNumber]>)> {
    let styled = |(mark, frames)| {
        let (letter, style) = match mark {
            TimelineMark::Difference => ('D', theme::BAD),
            TimelineMark::Burst => ('B', theme::EMITTERS),
            TimelineMark::Teleport => ('T', theme::PLAYER),
            TimelineMark::Rehydration => ('R', theme::GOOD),
            TimelineMark::Lost => ('L', theme::WARNING),
            TimelineMark::Sync => ('┴', theme::BORDER),
        };
        (letter, mark, style, frames)
    };
    state.timeline_marks().into_iter().map(styled).collect()
}

fn marks(state: &State, scale: &Scale, pointer: char) -> Line<'static> {
    let (kinds, cursor) = (kinds(state), scale.column_of(state.frame()));
    let any_in = |marks: &[FrameNumber], frames: &Range<FrameNumber>| {
        marks.get(marks.partition_point(|it| *it < frames.start)).is_some_and(|it| *it < frames.end)
    };
    let mut crowded_out = None;
    let cell = |(column, frames): (usize, Range<FrameNumber>)| {
        let mut here = kinds.iter().filter(|kind| any_in(&kind.3, &frames)).peekable();
        let letter = here.next_if(|kind| kind.0.is_alphabetic());
        let next = here.next();
        // A rehydration usually shares its column with a teleport, and takes the next if that is free.
        let waiting =
            std::mem::replace(&mut crowded_out, next.filter(|kind| kind.0.is_alphabetic()));
        match (letter.or(waiting).or(next), cursor == Some(column)) {
            (Some(kind), true) if kind.0.is_alphabetic() => {
                Span::styled(kind.0.to_string(), kind.2.bold().reversed())
            }
            (_, true) => Span::styled(pointer.to_string(), theme::STRONG),
            (Some(kind), false) => Span::styled(kind.0.to_string(), kind.2),
            (None, false) if frames.start >= state.side.index.indexed().end => " ".into(),
            (None, false) => Span::styled("─", theme::BORDER),
        }
    };
    scale.columns().enumerate().map(cell).collect()
}

fn axis(canvas: &mut Canvas, scale: &Scale, area: Rect) {
    let least = scale.span() * COLUMNS_PER_TICK / u64::from(area.width.max(1));
    let steps = [6, 15, 30].into_iter().chain(TICKS.map(|seconds| seconds * SECOND));
    let step = steps.into_iter().find(|step| *step >= least).unwrap_or(least);
    let first = scale.frames.start.next_multiple_of(step);
    for frame in (first..scale.frames.end).step_by(step as usize).map(FrameNumber) {
        let Some(column) = scale.column_of(frame) else { continue };
        // It may run on under the values, where this row has none.
        let place =
            Rect { x: area.x + column as u16, width: area.width + 9 - column as u16, ..area };
        canvas.line(place, 0, Line::styled(tick(frame), theme::FAINT));
    }
}

/// `2m` for `2m00.00s`.
fn tick(frame: FrameNumber) -> String {
    let clock = frame.clock().replace(".00s", "s").replace("m00s", "m");
    clock.replace("h00m", if clock.ends_with('m') { "h" } else { "h00m" })
}

fn legend(canvas: &mut Canvas, pane: Rect, scale: &Scale) {
    let state = canvas.state;
    let border = pane.inner(Margin::new(1, 0)).rows().next_back().unwrap_or_default();
    let entry = |(letter, name, style, _): (char, TimelineMark, Style, _)| {
        [Span::styled(format!(" {letter} "), style), Span::styled(format!("{name} "), theme::FAINT)]
    };
    let legend: Line = kinds(state).into_iter().flat_map(entry).collect();
    if legend.width() < border.width.into() {
        canvas.line_at_right(border, legend);
    }
    if scale.span() < state.length() {
        let zoom = format!(" zoom {}x ", state.length() / scale.span());
        canvas.line(border, 0, Line::styled(zoom, theme::ACCENT));
    }
}
