//! Stored runs: what goes into one, and which one a replay is compared with.

use acreplay_content::{Content, DatFile, RecordId, RecordKey};
use acreplay_db::{self as db, ContentFile, FrameValues, Run, Session};
use acreplay_sim::{Digests, Event, FrameNumber, MODEL_VERSION, Settings, Subsystem};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::choices::settings_of;
use crate::replayer::modelled_runs;
use crate::{Replayer, Result};

pub(crate) fn stored_file(file: DatFile) -> ContentFile {
    match file {
        DatFile::Portal => ContentFile::Portal,
        DatFile::Cell => ContentFile::Cell,
    }
}

#[doc(hidden)]
pub fn record_key(used: &db::RecordUse) -> RecordKey {
    let file = if used.file == ContentFile::Cell { DatFile::Cell } else { DatFile::Portal };
    RecordKey { file, id: RecordId(used.id) }
}

pub fn stored_event(event: &Event) -> db::Event {
    db::Event {
        id: event.id.0,
        frame: event.frame.0,
        cause: event.cause.map(|cause| cause.0),
        kind: event.kind.name().to_owned(),
        details: serde_json::to_string(&event.details()).unwrap_or_default(),
    }
}

pub(crate) fn checkpoint(frame: FrameNumber, digests: Digests) -> FrameValues {
    let values = Subsystem::ALL.iter().map(|it| (it.name().to_owned(), digests.of(*it)));
    FrameValues { frame: frame.0, values: values.collect() }
}

/// Through text, so that an `f32` of 0.1 stays 0.1.
pub fn json_object(value: &impl Serialize) -> Map<String, Value> {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

/// The records that a run asked for and that are not the same in `content`.
pub(crate) fn changed_records(
    session: &Session,
    run: &Run,
    content: &Content,
) -> Result<Vec<RecordKey>> {
    let mut changed = Vec::new();
    for used in session.records_used(run.id) {
        let used = used?;
        let key = record_key(&used);
        changed.extend((content.hash(key) != used.hash).then_some(key));
    }
    Ok(changed)
}

fn changed_settings(then: &Settings, now: &Settings) -> Vec<String> {
    let pairs = json_object(then).into_iter().zip(json_object(now).into_values());
    let changed = pairs.filter(|((_, then), now)| then != now);
    changed.map(|((name, then), now)| format!("{name} was {then} and is {now}")).collect()
}

/// The stored run that a replay is compared with. It is known before frame 0.
#[derive(Clone, Debug)]
pub enum Baseline {
    /// The newest modelled run with the same model version, content and settings.
    Run(Box<Run>),
    /// Says why there is none.
    None(String),
}

impl Replayer {
    pub fn baseline(&self) -> Result<Baseline> {
        let mut newest = None;
        for run in modelled_runs(self.session())? {
            let differences = self.differences_from(&run)?;
            if differences.is_empty() {
                return Ok(Baseline::Run(Box::new(run)));
            }
            let why = format!("run {:?} cannot be compared: {}", run.name, differences.join("; "));
            newest.get_or_insert(why);
        }
        let none = || "the session has no modelled run; `replay --save` stores one".to_owned();
        Ok(Baseline::None(newest.unwrap_or_else(none)))
    }

    /// How the model version, settings and content differ from those of a modelled run, a phrase
    /// for each.
    pub fn differences_from(&self, run: &Run) -> Result<Vec<String>> {
        let version = run.model_version().filter(|version| *version != MODEL_VERSION);
        let version = version.map(|then| {
            format!(
                "it was made by model version {then} and this is version {MODEL_VERSION} \
                 (`diff` compares them anyway, and `replay --save` stores a new run)"
            )
        });
        Ok(version.into_iter().chain(self.changed_inputs(run)?).collect())
    }

    /// As [`Replayer::differences_from`], whatever the model version.
    #[doc(hidden)]
    pub fn changed_inputs(&self, run: &Run) -> Result<Vec<String>> {
        const NAMED: usize = 3;
        let mut differences = changed_settings(&settings_of(self.session(), run)?, self.settings());
        let records = changed_records(self.session(), run, self.content())?;
        if !records.is_empty() {
            let named: Vec<_> = records.iter().take(NAMED).map(RecordKey::to_string).collect();
            let more = records.len().saturating_sub(NAMED);
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            differences.push(format!("the content differs in {}{more}", named.join(", ")));
        }
        Ok(differences)
    }
}
