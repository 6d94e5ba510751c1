//! The numbers that `stats` gives for one run.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use acreplay_content::RecordId;
use acreplay_db::{Run, RunSource, Session};
use acreplay_replayer::{ContentOrigin, CountPair, Counts, Function, Percentiles, per_minute};
use anyhow::Result;
use serde::{Serialize, Serializer};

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
            frame_times_ms: Percentiles::of_run(session, run, &Counts::ALL_FRAMES)?,
            breakdown: by.map(|by| breakdown(session, run, by)).transpose()?.unwrap_or_default(),
        })
    }

    pub(super) fn count(&self, hook: &str) -> Option<u64> {
        self.hooks.iter().find(|(name, _)| name == hook).map(|(_, count)| *count)
    }

    pub(super) fn differences(&self, other: &Self) -> Vec<Difference> {
        let difference = |(hook, own): &(String, u64)| {
            let pair = CountPair(*own, other.count(hook)?);
            let beyond_tolerance = !pair.is_within(CountPair::USUAL_TOLERANCE);
            Some(Difference { hook: hook.clone(), percent: pair.percent(), beyond_tolerance })
        };
        self.hooks.iter().filter_map(difference).collect()
    }
}

/// The largest first.
fn breakdown(session: &Session, run: &Run, by: Breakdown) -> Result<Vec<Share>> {
    let (counts, mut shares) = (Counts::of_stored(session, run, Counts::ALL_FRAMES)?, Vec::new());
    for hook in counts.hooks() {
        let share = |script, owner, count| Share { hook: hook.to_owned(), script, owner, count };
        match by {
            Breakdown::Script => shares
                .extend(counts.by_script(hook).into_iter().map(|it| share(Some(it.0), None, it.1))),
            Breakdown::Owner => shares
                .extend(counts.by_owner(hook).into_iter().map(|it| share(None, Some(it.0), it.1))),
        }
    }
    shares.sort_by_key(|share| (Reverse(share.count), share.hook.clone()));
    Ok(shares)
}
