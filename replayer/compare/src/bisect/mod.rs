//! One step of `git bisect run`: the baseline that a commit is held against, and the judgement.

mod client;
mod screenshots;

use acreplay_db::{Run, RunSource, Session};
use acreplay_pictures::FrameRenderer;
use acreplay_render::Backend;
use acreplay_replayer::ContentOrigin::BuiltInSky;
use acreplay_replayer::Replayer;
use serde::Serialize;

pub(crate) use self::client::NO_TIMES;
#[doc(hidden)]
pub use self::client::{ClientJudge, ClientRun, FrameTimeGate, FrameTimes, Noise, Verdict};
pub use self::screenshots::{ScreenshotError, Screenshots};
use crate::diff::{CountChange, Diff, Result, Shot, Side, model_change};

/// What the run of a client on the good commit is called. A later one gets a number added.
pub const CLIENT_BASELINE: &str = "client-baseline";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    Good,
    Bad,
    /// This commit cannot be judged.
    Skip,
}

impl Outcome {
    /// As `git bisect run` reads it.
    pub const fn exit_code(self) -> u8 {
        match self {
            Self::Good => 0,
            Self::Bad => 1,
            Self::Skip => 125,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Judgement {
    pub verdict: Outcome,
    pub reason: String,
}

/// What makes a commit bad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    Counts,
    Pictures,
    /// Any difference at all between two modelled runs.
    Events,
    /// A client's objects, against the model's.
    State,
    FrameTimes,
    /// A crash or a hang of a client.
    Crash,
}

impl Judgement {
    pub fn new(verdict: Outcome, reason: impl ToString) -> Self {
        Self { verdict, reason: reason.to_string() }
    }

    /// `diff` has the baseline as A. What the baseline measured and this commit did not is unknown,
    /// so it keeps the commit from being good and does not make it bad.
    pub fn of(diff: &Diff, criteria: &[Criterion]) -> Self {
        let Self { verdict, reason } = Self::by_criteria(diff, criteria);
        let sky = diff.notes.iter().filter(|note| Some(&***note) == BuiltInSky.caveat()).cloned();
        let parts: Vec<String> =
            model_change(&diff.a, &diff.b).into_iter().chain([reason]).chain(sky).collect();
        Self::new(verdict, parts.join("; "))
    }

    fn by_criteria(diff: &Diff, criteria: &[Criterion]) -> Self {
        let counts = || diff.counts.iter().filter(|_| criteria.contains(&Criterion::Counts));
        let pictures = || diff.pictures.iter().filter(|_| criteria.contains(&Criterion::Pictures));
        let difference = diff.difference.as_ref();

        let bad_count = counts().find(|count| !count.passes).and_then(CountChange::phrase);
        let bad_picture = pictures().find_map(|it| Some(it.phrase(it.worst()?)));
        let bad_event = (difference.filter(|_| criteria.contains(&Criterion::Events)))
            .map(|difference| format!("the runs part on {}", difference.place()));
        if let Some(reason) = bad_count.or(bad_picture).or(bad_event) {
            return Self::new(Outcome::Bad, reason);
        }

        if let Some(reason) = unknown(diff, criteria) {
            return Self::new(Outcome::Skip, reason);
        }

        let hooks = counts().filter(|count| count.script.is_none() && count.a.is_some()).count();
        let pictures = pictures().filter(|picture| picture.comparison.is_some()).count();
        let mut reason = format!("as the baseline (hooks: {hooks}, pictures: {pictures})");
        if difference.is_some() {
            reason += "; the events differ, which `--judge events` would count";
        }
        Self::new(Outcome::Good, reason)
    }
}

/// The first count or picture that the baseline measured and this commit did not.
fn unknown(diff: &Diff, criteria: &[Criterion]) -> Option<String> {
    let mut counts = diff.counts.iter().filter(|_| criteria.contains(&Criterion::Counts));
    let pictures = diff.pictures.iter().filter(|_| criteria.contains(&Criterion::Pictures));
    let count = (counts.find(|count| count.b.is_none()))
        .map(|count| format!("{} was not reported, so its count is unknown", count.hook));
    let picture = (pictures.filter(|it| it.missing_from != Some("A")))
        .find_map(|picture| Some(format!("{}: {}", picture.name, picture.obstacle()?)));
    count.or(picture)
}

/// The newest that `--baseline` stored of a client.
pub fn client_baseline(session: &Session) -> Result<Option<Run>> {
    let is_baseline =
        |run: &Run| run.source == RunSource::Observed && run.name.starts_with(CLIENT_BASELINE);
    Ok(session.runs()?.into_iter().rev().find(is_baseline))
}

/// Stores this replay as the good one, and draws again every picture that the run before it kept.
/// Returns the run and how many pictures it has.
pub fn store_baseline(replayer: &Replayer, backend: Backend) -> Result<(Run, usize)> {
    let session = replayer.session();
    let earlier = Side::stored_run_for(replayer)?.map(|run| Side::stored(session.clone(), run));
    let kept = earlier.map(|side| side?.pictures()).transpose()?.unwrap_or_default();
    let mut shots: Vec<Shot> = kept.iter().filter_map(|it| Shot::named(&it.name)).collect();
    shots.sort_by_key(|shot| shot.frame);
    let mut pictures = session.add_pictures()?;
    if !shots.is_empty() {
        let (mut renderer, mut replay) = (FrameRenderer::new(replayer, backend)?, replayer.start());
        for shot in &shots {
            pictures.add(
                &shot.to_string(),
                &shot.take_to_keep(&mut renderer, &mut replay)?.to_png()?,
            )?;
        }
    }
    let run = Side::store(replayer, "baseline")?;
    pictures.finish(run.id)?;
    Ok((run, shots.len()))
}
