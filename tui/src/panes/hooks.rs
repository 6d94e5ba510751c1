//! Dispatch counts by function, script and owner, beside those of other runs.

use std::ops::Range;

use acreplay_replayer::Function;
use acreplay_replayer::index::{Index, Share};
use acreplay_sim::{EventId, FrameNumber};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::timeline::per_minute;
use crate::state::{List, State, Target};
use crate::view::{Canvas, Rows, text, theme};

/// CallPES delays are random, so two honest runs differ by about this much.
const TOLERANCE_PERCENT: f64 = 10.0;
/// The least and the most room for a function's name.
const NAME: Range<usize> = 37..46;
const NUMBER: usize = 9;
const OTHER_RUN: usize = 17;

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let wanted = shown(canvas.state).len() as u16 + 3;
    let [top, bottom] =
        Layout::vertical([Length(wanted.min(area.height * 2 / 3)), Fill(1)]).areas(area);
    canvas.list(top, "Hooks", List::Hooks);
    let [scripts, owners] = super::halves(bottom);
    canvas.list(scripts, "By script", List::Scripts);
    canvas.list(owners, "By owner", List::Owners);
}

/// A run to hold the counts against. It has `None` for a function that it did not measure.
struct OtherRun<'a> {
    name: &'a str,
    count: Box<dyn Fn(Function) -> Option<u64> + 'a>,
}

fn other_runs(state: &State) -> Vec<OtherRun<'_>> {
    let modelled = state.other.iter().map(|side| OtherRun {
        name: &side.name,
        count: Box::new(|function| Some(side.index.count(function, &side.index.indexed()))),
    });
    let observed = state.side.observed.iter().map(|run| OtherRun {
        name: &run.name,
        count: Box::new(|function| {
            let name = function.to_string();
            run.hooks.iter().find(|(hook, _)| *hook == name).map(|(_, count)| *count)
        }),
    });
    modelled.chain(observed).collect()
}

/// Those of the retail trace, and any other that some run calls.
fn shown(state: &State) -> Vec<Function> {
    let (index, others) = (&state.side.index, other_runs(state));
    let wanted = |function: &Function| {
        Function::TRACED.contains(function)
            || !index.calls().events(*function).is_empty()
            || others.iter().any(|run| (run.count)(*function).is_some_and(|count| count > 0))
    };
    Function::all().filter(wanted).collect()
}

/// How many of its own number columns fit beside the other runs, and the room for the name.
fn columns(width: usize, others: usize) -> (usize, usize) {
    let room = width.saturating_sub(others * OTHER_RUN + 1);
    let numbers = (room.saturating_sub(NAME.start) / NUMBER).clamp(1, 5);
    (numbers, room.saturating_sub(numbers * NUMBER).clamp(NAME.start, NAME.end))
}

pub(super) fn functions(state: &State) -> Rows<'_> {
    let (index, functions, others) = (&state.side.index, shown(state), other_runs(state));
    let names: Vec<_> = others.iter().map(|run| text::fit(run.name, OTHER_RUN - 2)).collect();
    let heading = move |width| {
        let (numbers, name) = columns(width, names.len());
        let own =
            ["total", "so far", "a minute", "a frame", "now"].map(|it| format!("{it:>NUMBER$}"));
        let others: String =
            names.iter().map(|name| format!("{:>OTHER_RUN$}", name.trim_end())).collect();
        format!("{:<name$}{}{others}", "function", own[..numbers].concat())
    };
    let (len, followed) = (functions.len(), functions.clone());
    let line = move |row: usize, width| {
        let (function, all, now) = (functions[row], index.indexed(), state.frame());
        let [total, so_far, now] =
            [all.clone(), state.so_far(), now..now.next()].map(|it| index.count(function, &it));
        let rate = per_minute(total, &all);
        let own = [
            format!("{total:>NUMBER$}"),
            format!("{so_far:>NUMBER$}"),
            format!("{rate:>NUMBER$.1}"),
            format!("{:>NUMBER$.4}", rate / 3600.0),
            format!("{now:>NUMBER$}"),
        ];
        let (numbers, name) = columns(width, others.len());
        let mut line =
            Line::from(text::fit(&function.to_string(), name) + &own[..numbers].concat());
        line.extend(others.iter().map(|run| difference(total, (run.count)(function))));
        line
    };
    Rows::new(len, line)
        .headed(heading)
        .leading_to(move |row| nearest(state, index.calls().events(followed[row])))
}

fn difference(own: u64, theirs: Option<u64>) -> Span<'static> {
    let Some(theirs) = theirs else {
        return Span::styled(format!("{:>OTHER_RUN$}", "unknown"), theme::FAINT);
    };
    let percent = (theirs as f64 - own as f64) * 100.0 / own as f64;
    let beyond = percent.abs() > TOLERANCE_PERCENT;
    let change = match own {
        _ if own == theirs => "same".to_owned(),
        0 => "from 0".to_owned(),
        _ => format!("{percent:+.1}%"),
    };
    let text = format!("{theirs:>8}{change:>8}{}", if beyond { '!' } else { ' ' });
    Span::styled(text, if beyond { theme::BAD } else { theme::GOOD })
}

/// The latest call up to the cursor, or else the first.
fn nearest(state: &State, calls: &[EventId]) -> Option<Target> {
    let so_far = state.side.index.within(calls, &state.so_far());
    so_far.last().or(calls.first()).copied().map(Target::WhyEvent)
}

fn selected(state: &State) -> Function {
    shown(state)[state.selected(List::Hooks, &functions(state)).unwrap_or(0)]
}

pub(super) fn scripts(state: &State) -> Rows<'_> {
    shares(state, state.side.index.calls().by_script(selected(state)), "script", |_, id| {
        id.to_string()
    })
}

pub(super) fn owners(state: &State) -> Rows<'_> {
    shares(state, state.side.index.calls().by_owner(selected(state)), "owner", text::owner)
}

fn shares<'a, K: Copy>(
    state: &'a State,
    shares: &'a [Share<K>],
    heading: &'static str,
    name: fn(&Index, K) -> String,
) -> Rows<'a> {
    let index = &state.side.index;
    let table = |name: &str, numbers: [String; 3], width: usize| {
        let numbers = &numbers[..if width >= 50 { 3 } else { 2 }];
        let numbers: String = numbers.iter().map(|it| format!("{it:>NUMBER$}")).collect();
        text::fit(name, width.saturating_sub(numbers.len() + 1).min(NAME.end)) + &numbers
    };
    let line = move |row: usize, width| {
        let count =
            |frames: Range<FrameNumber>| index.within(&shares[row].events, &frames).len() as u64;
        let (total, so_far) = (count(index.indexed()), count(state.so_far()));
        let rate = format!("{:.1}", per_minute(total, &index.indexed()));
        table(&name(index, shares[row].of), [total.to_string(), so_far.to_string(), rate], width)
            .into()
    };
    Rows::new(shares.len(), line)
        .headed(move |width| {
            table(heading, ["total", "so far", "a minute"].map(str::to_owned), width)
        })
        .leading_to(|row| nearest(state, &shares[row].events))
        .or_else_say("No script calls the selected function.")
}
