//! Hook counts, by hook, by script and over time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use acreplay_content::{DatFile, RecordId, RecordKey};
use acreplay_db::{ContentFile, HookSpan};
use acreplay_replayer::{Dispatch, Dispatches, Function, Replayer};
use acreplay_sim::FrameNumber;
use serde::Serialize;

use super::{Error, Result, Side};

/// How many equal stretches of time a hook's calls are counted in.
pub(super) const STRETCHES: usize = 240;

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
    /// Each side's calls in each stretch, if all their times are known.
    #[serde(skip)]
    pub(super) over_time: Option<[Vec<u64>; 2]>,
}

impl CountChange {
    /// Such as `-3 (-4.8%)`. Empty unless both sides were measured and differ.
    pub(crate) fn change(&self) -> String {
        let Some((a, b)) = self.a.zip(self.b).filter(|(a, b)| a != b) else { return String::new() };
        let change = i128::from(b) - i128::from(a);
        match a {
            0 => format!("{change:+}"),
            _ => format!("{change:+} ({:+.1}%)", change as f64 * 100.0 / a as f64),
        }
    }
}

#[derive(Clone, Debug)]
struct Calls {
    total: u64,
    by_script: BTreeMap<RecordId, u64>,
    over_time: Option<Vec<u64>>,
}

/// What one side called, and the records that it asked for.
pub(super) struct Tally {
    /// In the side's own order.
    hooks: Vec<String>,
    calls: BTreeMap<String, Calls>,
    frames: Range<u64>,
    /// A client goes on calling after the last datagram, and all that it did counts.
    is_observed: bool,
    pub(super) records: BTreeMap<RecordKey, Option<u64>>,
}

impl Tally {
    pub(super) fn of(side: &Side, frames: &Range<FrameNumber>) -> Result<Self> {
        let _span = tracing::info_span!("count hooks").entered();
        let mut tally = Self {
            hooks: Vec::new(),
            calls: BTreeMap::new(),
            frames: frames.start.0..frames.end.0,
            is_observed: !side.is_modelled(),
            records: BTreeMap::new(),
        };
        if let Some(run) = &side.run {
            run.hooks.iter().for_each(|(hook, _)| tally.list(hook.clone()));
            for span in side.session.hook_spans(run.id) {
                tally.add(&span?);
            }
            for used in side.session.records_used(run.id) {
                let used = used?;
                let is_cell = used.file == ContentFile::Cell;
                let file = if is_cell { DatFile::Cell } else { DatFile::Portal };
                tally.records.insert(RecordKey { file, id: RecordId(used.id) }, used.hash);
            }
        } else if let Some(replayer) = &side.replayer {
            tally.replay(replayer)?;
        }
        Ok(tally)
    }

    fn replay(&mut self, replayer: &Replayer) -> Result<()> {
        Function::all().for_each(|function| self.list(function.to_string()));
        let (mut replay, mut dispatches) = (replayer.start(), Dispatches::default());
        while let Some(events) = replay.step()? {
            for event in events {
                dispatches.of(event).for_each(|dispatch| self.add(&span_of(dispatch)));
            }
        }
        let open = dispatches.open_until(FrameNumber(replayer.frames()));
        open.for_each(|dispatch| self.add(&span_of(dispatch)));
        let records = replay.simulation().records();
        self.records = records.map(|(key, _)| (key, replayer.content().hash(key))).collect();
        Ok(())
    }

    fn list(&mut self, hook: String) {
        let over_time = Some(vec![0; STRETCHES]);
        self.calls.insert(hook.clone(), Calls { total: 0, by_script: BTreeMap::new(), over_time });
        self.hooks.push(hook);
    }

    fn add(&mut self, span: &HookSpan) {
        let Some(calls) = self.calls.get_mut(&span.hook) else { return };
        let Range { start, end } = self.frames;
        let counted = match span.first_frame.filter(|_| !self.is_observed) {
            Some(_) => calls_before(span, start)..calls_before(span, end),
            None => 0..span.total(),
        };
        let count = counted.end - counted.start;
        match (&mut calls.over_time, span.first_frame) {
            (Some(stretches), Some(_)) => spread(span, counted, &self.frames, stretches),
            (over_time, _) => *over_time = None,
        }
        calls.total = calls.total.saturating_add(count);
        if let Some(script) = span.script {
            let calls = calls.by_script.entry(RecordId(script)).or_default();
            *calls = calls.saturating_add(count);
        }
    }
}

fn calls_before(span: &HookSpan, frame: u64) -> u64 {
    let since = frame.saturating_sub(span.first_frame.unwrap_or(0));
    since.div_ceil(span.stride.max(1)).min(span.frames).saturating_mul(span.count)
}

pub(super) fn stretch_length(frames: &Range<u64>) -> u64 {
    (frames.end - frames.start).div_ceil(STRETCHES as u64).max(1)
}

/// Adds some of a span's calls, numbered from 0, to their stretches. Late ones go to the last.
fn spread(span: &HookSpan, mut calls: Range<u64>, frames: &Range<u64>, stretches: &mut [u64]) {
    let (length, last) = (stretch_length(frames), STRETCHES as u64 - 1);
    let first = span.first_frame.unwrap_or(0).saturating_sub(frames.start) / length;
    for stretch in first.min(last)..=last {
        let until = calls_before(span, frames.start + (stretch + 1) * length);
        let until = if stretch == last { calls.end } else { until.clamp(calls.start, calls.end) };
        let count = &mut stretches[stretch as usize];
        *count = count.saturating_add(until - calls.start);
        calls.start = until;
        if calls.is_empty() {
            break;
        }
    }
}

fn span_of(dispatch: Dispatch) -> HookSpan {
    HookSpan {
        hook: dispatch.function.to_string(),
        script: dispatch.script.map(|script| script.0),
        owner: None,
        first_frame: Some(dispatch.first.0),
        stride: dispatch.stride,
        frames: dispatch.calls,
        count: 1,
    }
}

/// `wanted` hooks are in any letter case, and `CallPES` will do for `CallPESHook::Execute`.
pub(super) fn changes(
    first: &Side,
    [a, b]: &[Tally; 2],
    wanted: &[String],
    tolerance: f64,
) -> Result<Vec<CountChange>> {
    let names = |wanted: &String, hook: &String| {
        let kind = hook.strip_suffix("Hook::Execute").unwrap_or(hook);
        wanted.eq_ignore_ascii_case(hook) || wanted.eq_ignore_ascii_case(kind)
    };
    if let Some(hook) = wanted.iter().find(|it| !a.hooks.iter().any(|hook| names(it, hook))) {
        let (session, known) = (first.session.path().to_owned(), a.hooks.clone());
        return Err(Error::UnknownHook { session, hook: hook.clone(), known });
    }
    let hooks = a.hooks.iter().chain(b.hooks.iter().filter(|hook| !a.calls.contains_key(*hook)));
    let hooks = hooks.filter(|hook| wanted.is_empty() || wanted.iter().any(|it| names(it, hook)));
    Ok(hooks.flat_map(|hook| rows(hook, a.calls.get(hook), b.calls.get(hook), tolerance)).collect())
}

fn rows(hook: &str, a: Option<&Calls>, b: Option<&Calls>, tolerance: f64) -> Vec<CountChange> {
    let mut total = CountChange {
        hook: hook.to_owned(),
        script: None,
        a: a.map(|calls| calls.total),
        b: b.map(|calls| calls.total),
        passes: true,
        over_time: None,
    };
    let Some((a, b)) = a.zip(b) else { return vec![total] };
    // As a quotient, so that 7 in 100 is within 7%, which it is not as a product.
    total.passes =
        a.total == b.total || a.total.abs_diff(b.total) as f64 / a.total as f64 <= tolerance;
    let knows_scripts = |calls: &Calls| calls.total == 0 || !calls.by_script.is_empty();
    let scripts: BTreeSet<_> = a.by_script.keys().chain(b.by_script.keys()).collect();
    let script_row = |script: &RecordId| {
        let [a, b] = [a, b].map(|calls| Some(calls.by_script.get(script).copied().unwrap_or(0)));
        let (script, passes) = (Some(*script), tolerance > 0.0);
        (a != b).then(|| CountChange { script, a, b, passes, ..total.clone() })
    };
    let scripts = scripts.into_iter().filter(|_| knows_scripts(a) && knows_scripts(b));
    let mut rows: Vec<_> = scripts.filter_map(script_row).collect();
    total.over_time = a.over_time.clone().zip(b.over_time.clone()).map(Into::into);
    rows.insert(0, total);
    rows
}
