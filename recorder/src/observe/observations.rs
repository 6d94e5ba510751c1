//! An observed run being gathered, whatever its source.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use acreplay_db::{self as db, FrameValues, HookSpan, NewRun, RunId, RunOutcome, Session};
use serde_json::Map;

use super::hooks::quoted;
use super::state_probe::{List, ListPart};
use super::states::ClientStates;

const MOST_HOOKS: usize = 1024;
const LONGEST_NAME: usize = 200;
/// Past this, further hooks are still counted, without their times, scripts and owners.
const MOST_SPANS: usize = 1_000_000;
const MOST_CALLS: u64 = 1 << 53;

/// A frame of the session, or one before it: a client starts before its first datagram.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Frame(pub(super) i64);

impl Frame {
    pub(super) fn in_session(self) -> u64 {
        self.0.try_into().unwrap_or(0)
    }
}

/// A hook that fired `count` times.
pub(super) struct Firing {
    pub(super) hook: String,
    pub(super) script: Option<u32>,
    pub(super) owner: Option<String>,
    pub(super) count: u64,
}

impl Firing {
    pub(super) fn bare(hook: &str, count: u64) -> Self {
        Self { hook: hook.to_owned(), script: None, owner: None, count }
    }
}

#[derive(Default)]
struct Tally {
    /// Its place in the order of first mention.
    place: usize,
    total: u64,
    timed: u64,
}

#[derive(Default)]
pub(super) struct Observations {
    hooks: HashMap<String, Tally>,
    spans: Vec<HookSpan>,
    /// The newest span of each hook, script and owner.
    newest: HashMap<(String, Option<u32>, Option<String>), usize>,
    pub(super) frame_times: Vec<FrameValues>,
    pub(super) states: ClientStates,
    /// The lines so far of the next state.
    pub(super) list: List,
    pub(super) ignores_counts: bool,
    /// The frames over which the client was watched.
    watched: Option<RangeInclusive<Frame>>,
    /// Things other than hooks, for the run's summary.
    counts: BTreeMap<&'static str, u64>,
}

impl Observations {
    pub(super) fn is_empty(&self) -> bool {
        self.hooks.is_empty() && self.frame_times.is_empty() && self.states.is_empty()
    }

    pub(super) fn count(&mut self, what: &'static str) {
        *self.counts.entry(what).or_default() += 1;
    }

    pub(super) fn watch(&mut self, frame: Frame) {
        let (first, last) = self.watched.take().map_or((frame, frame), RangeInclusive::into_inner);
        self.watched = Some(first.min(frame)..=last.max(frame));
    }

    /// `frame` is unknown for a total. A count of 0 says that the hook was measured.
    pub(super) fn add(&mut self, firing: Firing, frame: Option<Frame>) -> Result<(), String> {
        let Firing { hook, script, owner, count } = firing;
        let count = if self.ignores_counts { 0 } else { count };
        if hook.is_empty() || hook.len().max(owner.as_deref().map_or(0, str::len)) > LONGEST_NAME {
            return Err(format!("a hook or an owner needs a name of 1 to {LONGEST_NAME} bytes"));
        }
        let place = self.hooks.len();
        if place == MOST_HOOKS && !self.hooks.contains_key(&hook) {
            return Err(format!("{} is over the limit of {MOST_HOOKS} hooks", quoted(&hook)));
        }
        if self.hooks.get(&hook).map_or(0, |tally| tally.total).saturating_add(count) > MOST_CALLS {
            return Err(format!("the total of {} is over the limit of 2^53", quoted(&hook)));
        }
        let tally = self.hooks.entry(hook.clone()).or_insert(Tally { place, ..Tally::default() });
        tally.total += count;
        let Some(frame) = frame else { return Ok(()) };
        if count > 0 && self.spans.len() < MOST_SPANS {
            tally.timed += count;
            let first_frame = Some(frame.in_session());
            self.place(HookSpan { hook, script, owner, first_frame, stride: 1, frames: 1, count });
        }
        self.watch(frame);
        Ok(())
    }

    pub(super) fn add_objects(
        &mut self,
        part: ListPart,
        frame: Option<Frame>,
    ) -> Result<(), String> {
        let Some(list) = self.list.add(part, frame)? else { return Ok(()) };
        let frame = list.frame.ok_or("a list of objects needs its time, as `t` or `frame`")?;
        self.watch(frame);
        self.states.push(frame.in_session(), &list.objects)
    }

    fn place(&mut self, span: HookSpan) {
        let key = (span.hook.clone(), span.script, span.owner.clone());
        if !self.newest.get(&key).is_some_and(|&index| absorb(&mut self.spans[index], &span)) {
            self.newest.insert(key, self.spans.len());
            self.spans.push(span);
        }
    }

    pub(super) fn totals(&self) -> Vec<(String, u64)> {
        self.tallies().map(|(hook, tally)| (hook.clone(), tally.total)).collect()
    }

    fn tallies(&self) -> impl Iterator<Item = (&String, &Tally)> {
        let mut tallies: Vec<_> = self.hooks.iter().collect();
        tallies.sort_by_key(|(_, tally)| tally.place);
        tallies.into_iter()
    }

    pub(super) fn store(&self, session: &Session, run: NewRun) -> db::Result<RunId> {
        let mut writer = session.add_run(run)?;
        for (hook, Tally { total, timed, .. }) in self.tallies() {
            writer.list_hook(hook);
            if total > timed {
                writer.hook_span(&HookSpan {
                    hook: hook.clone(),
                    script: None,
                    owner: None,
                    first_frame: None,
                    stride: 1,
                    frames: 1,
                    count: total - timed,
                })?;
            }
        }
        self.spans.iter().try_for_each(|span| writer.hook_span(span))?;
        self.states.store(&mut writer)?;
        self.frame_times.iter().try_for_each(|time| writer.frame_time(time))?;
        let counts = self.counts.iter().map(|(what, count)| (what.to_string(), (*count).into()));
        let mut summary: Map<_, _> = counts.collect();
        let watched = self.watched.clone().map(RangeInclusive::into_inner);
        summary.extend(watched.map(|(first, _)| ("first_frame".to_owned(), first.0.into())));
        // A single moment says nothing of how long the client ran.
        let watched = watched.filter(|(first, last)| first < last);
        let frames = watched.map(|(first, last)| last.0.abs_diff(first.0) + 1);
        writer.finish(&RunOutcome::new(frames, None, summary))
    }
}

/// Makes `next`, which covers one frame, part of `span` if it keeps that span's rhythm.
fn absorb(span: &mut HookSpan, next: &HookSpan) -> bool {
    let frames = next.first_frame.zip(span.first_frame);
    match frames.and_then(|(next, first)| next.checked_sub(first)) {
        Some(0) if span.frames == 1 => span.count += next.count,
        Some(stride) if span.frames == 1 && span.count == next.count => {
            (span.stride, span.frames) = (stride, 2);
        }
        Some(gap) if gap == span.stride * span.frames && span.count == next.count => {
            span.frames += 1;
        }
        _ => return false,
    }
    true
}
