//! The numbers that `stats` gives for one run.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use acreplay_content::RecordId;
use acreplay_db::{Run, RunSource, Session};
use acreplay_replayer::{ContentOrigin, Function, per_minute};
use anyhow::Result;
use serde::{Serialize, Serializer};

/// CallPES delays are random, so two honest runs differ by about this much.
pub(super) const TOLERANCE_PERCENT: u64 = 10;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Breakdown {
    Script,
    Owner,
}

/// A hook that the run did not measure is absent.
#[derive(Serialize)]
pub(super) struct Figures {
    pub(super) run: String,
    pub(super) source: &'static str,
    #[serde(serialize_with = "as_map")]
    pub(super) hooks: Vec<(String, u64)>,
    pub(super) client: String,
    pub(super) build: String,
    model_version: Option<u32>,
    pub(super) content_caveat: Option<&'static str>,
    pub(super) frames: Option<u64>,
    pub(super) rates: BTreeMap<String, Rates>,
    pub(super) frame_times_ms: BTreeMap<String, Percentiles>,
    pub(super) breakdown: Vec<Share>,
}

fn as_map<S: Serializer>(pairs: &[(String, u64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(hook, count)| (hook, count)))
}

#[derive(Serialize)]
pub(super) struct Rates {
    pub(super) per_minute: Option<f64>,
    pub(super) per_1000_frames: f64,
}

#[derive(Serialize)]
pub(super) struct Percentiles {
    pub(super) p50: f64,
    pub(super) p95: f64,
    pub(super) p99: f64,
    pub(super) worst: f64,
}

#[derive(Serialize)]
pub(super) struct Share {
    pub(super) hook: String,
    pub(super) script: Option<RecordId>,
    pub(super) owner: Option<String>,
    pub(super) count: u64,
}

#[derive(Serialize)]
pub(super) struct Difference {
    pub(super) hook: String,
    /// Of the shown run's count. `None` when that is 0 and the other is not.
    percent: Option<f64>,
    pub(super) beyond_tolerance: bool,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = self.percent.map_or("from 0".to_owned(), |percent| format!("{percent:+.1}%"));
        write!(f, "{percent} {}", if self.beyond_tolerance { '!' } else { ' ' })
    }
}

impl Figures {
    pub(super) fn of(session: &Session, run: &Run, by: Option<Breakdown>) -> Result<Self> {
        let facts = session.facts()?;
        let frames = facts.frames_counted(run);
        // Another client draws at its own pace, which a debugger slows.
        let draw = Function::SkyDraw.to_string();
        let draws =
            run.hooks.iter().find(|(hook, _)| *hook == draw && run.source == RunSource::Observed);
        let [length, drawn] =
            [frames, draws.map(|(_, count)| *count)].map(|it| it.filter(|it| *it > 0));
        let rate = |(hook, count): &(String, u64)| {
            let per_minute = length.map(|frames| per_minute(*count, frames));
            let per_1000_frames = *count as f64 * 1000.0 / drawn.or(length)? as f64;
            Some((hook.clone(), Rates { per_minute, per_1000_frames }))
        };
        Ok(Self {
            run: run.name.clone(),
            source: run.source.name(),
            hooks: run.hooks.clone(),
            client: run.client.clone(),
            build: run.build.clone(),
            model_version: run.model_version(),
            content_caveat: ContentOrigin::caveat_of(run, facts.source),
            frames,
            rates: run.hooks.iter().filter_map(rate).collect(),
            frame_times_ms: frame_times(session, run)?,
            breakdown: by.map(|by| breakdown(session, run, by)).transpose()?.unwrap_or_default(),
        })
    }

    pub(super) fn count(&self, hook: &str) -> Option<u64> {
        self.hooks.iter().find(|(name, _)| name == hook).map(|(_, count)| *count)
    }

    pub(super) fn differences(&self, other: &Self) -> Vec<Difference> {
        let difference = |(hook, own): &(String, u64)| {
            let (own, theirs) = (*own, other.count(hook)?);
            let percent = (theirs as f64 - own as f64) * 100.0 / own.max(1) as f64;
            let allowed = u128::from(own) * u128::from(TOLERANCE_PERCENT);
            Some(Difference {
                hook: hook.clone(),
                percent: (own > 0 || theirs == 0).then_some(percent),
                beyond_tolerance: u128::from(own.abs_diff(theirs)) * 100 > allowed,
            })
        };
        self.hooks.iter().filter_map(difference).collect()
    }
}

/// By nearest rank.
fn frame_times(session: &Session, run: &Run) -> Result<BTreeMap<String, Percentiles>> {
    let mut phases: BTreeMap<String, Vec<u64>> = BTreeMap::new();
    for frame in session.frame_times(run.id) {
        for (phase, micros) in frame?.values {
            phases.entry(phase).or_default().push(micros);
        }
    }
    let percentiles = |mut micros: Vec<u64>| {
        micros.sort_unstable();
        let at =
            |percent: usize| micros[(micros.len() * percent).div_ceil(100) - 1] as f64 / 1000.0;
        Percentiles { p50: at(50), p95: at(95), p99: at(99), worst: at(100) }
    };
    Ok(phases.into_iter().map(|(phase, micros)| (phase, percentiles(micros))).collect())
}

/// The largest first.
fn breakdown(session: &Session, run: &Run, by: Breakdown) -> Result<Vec<Share>> {
    let mut counts = BTreeMap::new();
    for span in session.hook_spans(run.id) {
        let span = span?;
        let total = span.total();
        let script = span.script.map(RecordId).filter(|_| by == Breakdown::Script);
        let owner = span.owner.filter(|_| by == Breakdown::Owner);
        if script.is_some() || owner.is_some() {
            let count: &mut u64 = counts.entry((span.hook, script, owner)).or_default();
            *count = count.saturating_add(total);
        }
    }
    let share = |((hook, script, owner), count)| Share { hook, script, owner, count };
    let mut shares: Vec<Share> = counts.into_iter().map(share).collect();
    shares.sort_by_key(|share| Reverse(share.count));
    Ok(shares)
}
