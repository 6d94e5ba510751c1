//! One of the two things compared.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use acreplay_content::RecordKey;
use acreplay_db::{Run, RunSource, Session, StoredPicture};
use acreplay_replayer::{Choices, ContentChoice, ContentOrigin, Replayer, Result};
use acreplay_replayer::{Counts, RunOptions, StoredRun, json_object, record_key};
use acreplay_sim::{FrameNumber, MODEL_VERSION, Settings};
use serde::Serialize;
use serde_json::{Map, Value};

use super::Error;

#[derive(Clone, Debug)]
pub struct Side {
    pub(super) session: Session,
    pub(super) run: Option<Run>,
    /// Present for a replay, and for a stored run that replays the same here.
    pub(super) replayer: Option<Replayer>,
    pub(super) window: Range<FrameNumber>,
}

/// The records that a side asked for, each with its hash if the content had it.
pub(super) type Records = BTreeMap<RecordKey, Option<u64>>;

/// What a side is, for reports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Label {
    pub session: String,
    /// `None` for a replay.
    pub(crate) run: Option<String>,
    /// `modelled` or `observed`.
    pub(crate) source: &'static str,
    pub(crate) client: String,
    pub(crate) content: String,
    /// `None` for an observed run.
    pub(crate) model_version: Option<u32>,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { session, run, source, client, content, .. } = self;
        match run {
            Some(run) => write!(f, "{session}, run {run:?}: {source} by {client}")?,
            None => write!(f, "{session}, replayed now by {client}")?,
        }
        if *source == "modelled" { write!(f, ", {content} content") } else { Ok(()) }
    }
}

impl Side {
    pub fn replay(replayer: Replayer) -> Self {
        let (session, window) = (replayer.session().clone(), replayer.window());
        Self { session, run: None, replayer: Some(replayer), window }
    }

    pub fn stored(session: Session, run: Run) -> Result<Self> {
        let facts = session.facts()?;
        let modelled = run.frames.filter(|_| run.source == RunSource::Modelled);
        let frames = facts.frames().min(modelled.unwrap_or(u64::MAX));
        let window = facts.window.unwrap_or(0..frames);
        let window = FrameNumber(window.start.min(frames))..FrameNumber(window.end.min(frames));
        Ok(Self { session, run: Some(run), replayer: None, window })
    }

    /// Lets a replay stand in for a stored run, which has digests only every 600 frames and cannot be
    /// drawn, if one gives that very run. It tries the session's own content, and then `content`.
    pub fn revived(mut self, content: &ContentChoice) -> Result<Self> {
        let run = self.run.as_ref().filter(|_| self.is_modelled());
        let Some((run, settings)) = run.zip(run.and_then(settings_of)) else { return Ok(self) };
        let given = Some(content).filter(|it| !matches!(it, ContentChoice::Stored));
        for content in [Some(&ContentChoice::Stored), given].into_iter().flatten() {
            // Content that cannot be had leaves the run as it is stored.
            if let Ok(replayer) = Replayer::new(self.session.clone(), &as_in(settings, content))
                && gives(&replayer, run)?
            {
                self.replayer = Some(replayer);
                break;
            }
        }
        Ok(self)
    }

    /// The newest modelled run with the replayer's settings, or else the newest of all modelled.
    pub fn stored_run_for(replayer: &Replayer) -> Result<Option<Run>> {
        let mut runs = replayer.session().runs()?;
        runs.retain(|run| run.source == RunSource::Modelled);
        Ok(runs.into_iter().max_by_key(|run| settings_of(run) == Some(*replayer.settings())))
    }

    /// The stored run that is this very replay, which is stored under `name` if there is none yet.
    pub fn store(replayer: &Replayer, name: &str) -> super::Result<Run> {
        if let Some(run) = Self::stored_run_for(replayer)?
            && run.model_version() == Some(MODEL_VERSION)
            && gives(replayer, &run)?
        {
            return Ok(run);
        }
        let mut options = RunOptions::default();
        options.save_as = Some(name.to_owned());
        let name = replayer.run(&options, |_| ())?.saved_as.unwrap_or_default();
        Self::run_named(replayer.session(), &name)
    }

    /// Unless a run is called that, `modelled` and `observed` are the newest of their kind.
    pub fn run_named(session: &Session, name: &str) -> super::Result<Run> {
        let runs = session.runs()?;
        let newest = runs.iter().rfind(|run| run.source.name() == name);
        runs.iter().find(|run| run.name == name).or(newest).cloned().ok_or_else(|| {
            Error::UnknownRun {
                session: session.path().to_owned(),
                name: name.to_owned(),
                known: runs.into_iter().map(|run| run.name).collect(),
            }
        })
    }

    /// `None` for a stored run that was not revived.
    pub fn replayer(&self) -> Option<&Replayer> {
        self.replayer.as_ref()
    }

    /// An observed run has hook counts and no events.
    pub fn is_modelled(&self) -> bool {
        self.run.as_ref().is_none_or(|run| run.source == RunSource::Modelled)
    }

    /// Those of a stored run. A run that was only stored again has those of the one that it repeats.
    pub fn pictures(&self) -> Result<Vec<StoredPicture>> {
        let Some(own) = &self.run else { return Ok(Vec::new()) };
        let is_repeated = |run: &Run| {
            (run.id < own.id && own.digest.is_some() && run.digest == own.digest)
                && (run.content == own.content && run.settings == own.settings)
        };
        let earlier = self.session.runs()?.into_iter().rev().filter(is_repeated);
        for id in std::iter::once(own.id).chain(earlier.map(|run| run.id)) {
            let pictures = self.session.pictures(id)?;
            if !pictures.is_empty() {
                return Ok(pictures);
            }
        }
        Ok(Vec::new())
    }

    pub fn label(&self) -> Label {
        let session = self.session.path().display().to_string();
        let model_version = self.run.as_ref().map_or(Some(MODEL_VERSION), Run::model_version);
        let Some(run) = &self.run else {
            let content = self.replayer.iter().map(|it| it.content_origin().label()).collect();
            let client = format!("acreplay {}", env!("CARGO_PKG_VERSION"));
            return Label {
                session,
                run: None,
                source: "modelled",
                client,
                content,
                model_version,
            };
        };
        let client = format!("{} {}", run.client, run.build);
        let client = client.trim_end_matches(" unknown").to_owned();
        let (source, content) = (run.source.name(), run.content.clone());
        Label { session, run: Some(run.name.clone()), source, client, content, model_version }
    }

    /// What a reader of this side's counts must know about its content.
    pub(super) fn caveat(&self) -> Option<&'static str> {
        match &self.replayer {
            Some(replayer) => replayer.content_origin().caveat(),
            None => ContentOrigin::caveat_of(self.run.as_ref()?, self.session.facts().ok()?.source),
        }
    }

    pub(super) fn settings(&self) -> Map<String, Value> {
        let replayed = self.replayer.as_ref().map(|it| json_object(it.settings()));
        self.run.as_ref().map(|run| run.settings.clone()).or(replayed).unwrap_or_default()
    }

    /// Its hook calls on `frames`, and the records that it asked for.
    pub(super) fn usage(&self, frames: &Range<FrameNumber>) -> Result<(Counts, Records)> {
        let _span = tracing::info_span!("count hooks").entered();
        let counted = frames.start.0..frames.end.0;
        match (&self.run, &self.replayer) {
            (Some(run), _) => {
                let counted = if self.is_modelled() { counted } else { Counts::ALL_FRAMES };
                let used = self.session.records_used(run.id);
                let records = used.map(|used| Ok(used.map(|it| (record_key(&it), it.hash))?));
                Ok((
                    Counts::of_stored(&self.session, run, counted)?,
                    records.collect::<Result<_>>()?,
                ))
            }
            (None, Some(replayer)) => {
                let mut replay = replayer.start();
                let counts = Counts::of_replay(&mut replay, counted)?;
                let asked = replay.simulation().records();
                Ok((counts, asked.map(|(key, _)| (key, replayer.content().hash(key))).collect()))
            }
            (None, None) => unreachable!("a side is a stored run or a replay"),
        }
    }

    /// The frames that both sides show.
    pub(super) fn common_window(&self, other: &Self) -> Range<FrameNumber> {
        let end = self.window.end.min(other.window.end);
        self.window.start.max(other.window.start).min(end)..end
    }
}

/// Other textures leave no trace in a run, so the kind of content has to agree as well.
fn gives(replayer: &Replayer, run: &Run) -> Result<bool> {
    let origin = replayer.content_origin();
    if (origin != ContentOrigin::Packed && origin.label() != run.content)
        || !replayer.changed_inputs(run)?.is_empty()
    {
        return Ok(false);
    }
    let mut options = RunOptions::default();
    options.compare_with = Some(run.clone());
    Ok(replayer.run(&options, |_| ())?.stored_run == StoredRun::Matches)
}

fn settings_of(run: &Run) -> Option<Settings> {
    serde_json::from_value(run.settings.clone().into()).ok()
}

fn as_in(settings: Settings, content: &ContentChoice) -> Choices {
    let mut choices = Choices::default();
    choices.content = content.clone();
    choices.rules = Some(settings.rules);
    choices.seed = Some(settings.seed);
    choices.pin_time = Some(settings.pin_time);
    choices.pin_day_group = Some(settings.pin_day_group);
    choices.override_time = Some(settings.override_time);
    choices.near_radius = Some(settings.near_radius);
    choices.far_radius = Some(settings.far_radius);
    choices.clock_rate = Some(settings.clock_rate);
    choices.weather = Some(settings.weather);
    choices
}
