//! How two sides' hook counts differ: by hook, by script and over time.

use std::collections::BTreeSet;
use std::ops::Range;

use acreplay_content::RecordId;
use acreplay_replayer::{CountPair, Counts, Series};
use acreplay_sim::FrameNumber;
use serde::Serialize;

use super::{Error, Result, Side};

/// How many equal periods a chart divides the compared frames into.
const PERIODS: u64 = 240;

/// A count is `None` on a side that did not measure it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct CountChange {
    pub(crate) hook: String,
    /// `None` for the hook's total.
    pub(crate) script: Option<RecordId>,
    pub(crate) a: Option<u64>,
    pub(crate) b: Option<u64>,
    /// A script's count is too small for a tolerance, so it fails only where there is none.
    pub(crate) passes: bool,
    /// Each side's calls in each period, if all their times are known.
    #[serde(skip)]
    pub(super) over_time: Option<[Vec<u64>; 2]>,
}

impl CountChange {
    /// The hook, and the script if it is that one's count.
    pub(crate) fn name(&self) -> String {
        format!(
            "{}{}",
            self.hook,
            self.script.map(|script| format!(" in {script}")).unwrap_or_default()
        )
    }

    /// `None` unless both sides were measured.
    pub(crate) fn phrase(&self) -> Option<String> {
        Some(format!("{} was {} and is {}", self.name(), self.a?, self.b?))
    }

    /// Such as `-3 (-4.8%)`. Empty unless both sides were measured and differ.
    pub(crate) fn change(&self) -> String {
        let Some((a, b)) = self.a.zip(self.b).filter(|(a, b)| a != b) else { return String::new() };
        let percent = CountPair(a, b).percent().map(|percent| format!(" ({percent:+.1}%)"));
        format!("{:+}{}", i128::from(b) - i128::from(a), percent.unwrap_or_default())
    }
}

pub(super) fn period_length(frames: &Range<FrameNumber>) -> u64 {
    (frames.end.0 - frames.start.0).div_ceil(PERIODS).max(1)
}

/// The calls in each period. Those after the compared frames go to the last.
fn over_time(series: &Series, frames: &Range<FrameNumber>) -> Option<Vec<u64>> {
    let (length, mut early) = (period_length(frames), Series::default());
    early.add_part(series, &(0..frames.start.0 + (PERIODS - 1) * length));
    let periods = early.by_period(frames.start.0, length)?;
    let counts = (0..PERIODS - 1).map(|period| periods.get(&period).copied().unwrap_or(0));
    Some(counts.chain([series.total() - early.total()]).collect())
}

/// `wanted` hooks are in any letter case, and `CallPES` will do for `CallPESHook::Execute`.
pub(super) fn changes(
    first: &Side,
    [a, b]: [&Counts; 2],
    frames: &Range<FrameNumber>,
    wanted: &[String],
    tolerance: f64,
) -> Result<Vec<CountChange>> {
    let names = |wanted: &str, hook: &str| {
        let kind = hook.strip_suffix("Hook::Execute").unwrap_or(hook);
        wanted.eq_ignore_ascii_case(hook) || wanted.eq_ignore_ascii_case(kind)
    };
    if let Some(hook) = wanted.iter().find(|it| !a.hooks().any(|hook| names(it, hook))) {
        let (session, known) =
            (first.session.path().to_owned(), a.hooks().map(Into::into).collect());
        return Err(Error::UnknownHook { session, hook: hook.clone(), known });
    }
    let hooks = a.hooks().chain(b.hooks().filter(|hook| a.total(hook).is_none()));
    let hooks = hooks.filter(|hook| wanted.is_empty() || wanted.iter().any(|it| names(it, hook)));
    Ok(hooks.flat_map(|hook| rows(hook, [a, b], frames, tolerance)).collect())
}

/// The hook's total, then each of its scripts whose count differs.
fn rows(
    hook: &str,
    sides: [&Counts; 2],
    frames: &Range<FrameNumber>,
    tolerance: f64,
) -> Vec<CountChange> {
    let row = |script, [a, b]: [Option<u64>; 2], passes| CountChange {
        hook: hook.to_owned(),
        script,
        a,
        b,
        passes,
        over_time: None,
    };
    let totals = sides.map(|counts| counts.total(hook));
    let [Some(a), Some(b)] = totals else { return vec![row(None, totals, true)] };
    let mut rows = vec![row(None, totals, CountPair(a, b).is_within(tolerance))];
    let [chart_a, chart_b] = sides.map(|counts| over_time(&counts.series(hook)?, frames));
    rows[0].over_time = chart_a.zip(chart_b).map(Into::into);

    let scripts = sides.map(|counts| counts.by_script(hook));
    if [a, b].iter().zip(&scripts).all(|(total, known)| *total == 0 || !known.is_empty()) {
        for script in BTreeSet::from_iter(scripts.iter().flat_map(|known| known.keys())) {
            let [a, b] = scripts.each_ref().map(|known| known.get(script).copied().or(Some(0)));
            rows.extend((a != b).then(|| row(Some(*script), [a, b], tolerance > 0.0)));
        }
    }
    rows
}
