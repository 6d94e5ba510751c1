//! Dispatch counts by function, script and owner, beside those of other runs.

use std::ops::Range;

use acreplay_replayer::index::{Index, Share};
use acreplay_replayer::{CountPair, Function};
use acreplay_sim::FrameNumber;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};

use super::timeline::per_minute;
use crate::view::{Canvas, Lines, text, theme};
use acreplay_workbench::{List, State};

/// The least and the most room for a function's name.
const NAME: Range<usize> = 37..46;
const NUMBER: usize = 9;
const OTHER_RUN: usize = 17;

pub(super) fn draw(canvas: &mut Canvas, area: Rect) {
    let wanted = canvas.state.functions().len() as u16 + 3;
    let [top, bottom] =
        Layout::vertical([Length(wanted.min(area.height * 2 / 3)), Fill(1)]).areas(area);
    canvas.list(top, "Hooks", List::Hooks);
    let [scripts, owners] = super::halves(bottom);
    canvas.list(scripts, "By script", List::Scripts);
    canvas.list(owners, "By owner", List::Owners);
}

/// How many of its own number columns fit beside the other runs, and the room for the name.
fn columns(width: usize, others: usize) -> (usize, usize) {
    let room = width.saturating_sub(others * OTHER_RUN + 1);
    let numbers = (room.saturating_sub(NAME.start) / NUMBER).clamp(1, 5);
    (numbers, room.saturating_sub(numbers * NUMBER).clamp(NAME.start, NAME.end))
}

pub(super) fn functions(state: &State) -> Lines<'_> {
    let (index, functions) = (&state.side.index, state.functions());
    let others = state.other_counts(Function::CallPes).into_iter();
    let names: Vec<_> = others.map(|(name, _)| text::fit(name, OTHER_RUN - 2)).collect();
    let heading = move |width| {
        let (numbers, name) = columns(width, names.len());
        let own =
            ["total", "so far", "a minute", "a frame", "now"].map(|it| format!("{it:>NUMBER$}"));
        let others: String =
            names.iter().map(|name| format!("{:>OTHER_RUN$}", name.trim_end())).collect();
        format!("{:<name$}{}{others}", "function", own[..numbers].concat())
    };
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
        let others = state.other_counts(function);
        let (numbers, name) = columns(width, others.len());
        let mut line =
            Line::from(text::fit(&function.to_string(), name) + &own[..numbers].concat());
        line.extend(others.iter().map(|(_, theirs)| difference(total, *theirs)));
        line
    };
    Lines::new(line).headed(heading)
}

fn difference(own: u64, theirs: Option<u64>) -> Span<'static> {
    let Some(theirs) = theirs else {
        return Span::styled(format!("{:>OTHER_RUN$}", "unknown"), theme::FAINT);
    };
    let beyond = !CountPair(own, theirs).is_within(CountPair::USUAL_TOLERANCE);
    let change = match CountPair(own, theirs).percent() {
        _ if own == theirs => "same".to_owned(),
        Some(percent) => format!("{percent:+.1}%"),
        None => "from 0".to_owned(),
    };
    let text = format!("{theirs:>8}{change:>8}{}", if beyond { '!' } else { ' ' });
    Span::styled(text, if beyond { theme::BAD } else { theme::GOOD })
}

pub(super) fn scripts(state: &State) -> Lines<'_> {
    shares(state, state.side.index.calls().by_script(state.function()), "script", |_, id| {
        id.to_string()
    })
}

pub(super) fn owners(state: &State) -> Lines<'_> {
    shares(state, state.side.index.calls().by_owner(state.function()), "owner", text::owner)
}

fn shares<'a, K: Copy>(
    state: &'a State,
    shares: &'a [Share<K>],
    heading: &'static str,
    name: fn(&Index, K) -> String,
) -> Lines<'a> {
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
    Lines::new(line)
        .headed(move |width| {
            table(heading, ["total", "so far", "a minute"].map(str::to_owned), width)
        })
        .or_else_say("No script calls the selected function.")
}
