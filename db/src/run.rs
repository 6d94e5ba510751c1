//! A run: one client's account of a session.

use std::collections::HashMap;

use rusqlite::{Connection, Row};
use serde_json::{Map, Value};

use crate::ErrorKind;
use crate::error::Attempt;
use crate::file::from_json;

/// Counts from 1, in the order in which runs were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
pub struct RunId(pub(crate) u32);

impl RunId {
    pub fn number(self) -> u32 {
        self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunSource {
    /// By our simulation.
    Modelled,
    /// From another client's log.
    Observed,
}

impl RunSource {
    pub fn name(self) -> &'static str {
        match self {
            Self::Modelled => "modelled",
            Self::Observed => "observed",
        }
    }
}

/// What is known when a run starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewRun {
    /// A name that is taken gets `-2`, `-3` and so on added.
    pub name: String,
    pub source: RunSource,
    pub client: String,
    pub build: String,
    pub settings: Map<String, Value>,
    /// A label such as `built-in`. Whether content is the same is decided by the records used.
    pub content: String,
}

impl NewRun {
    pub fn new(name: impl Into<String>, source: RunSource) -> Self {
        let unknown = || "unknown".to_owned();
        let (client, build, content) = (unknown(), unknown(), unknown());
        Self { name: name.into(), source, client, build, settings: Map::new(), content }
    }
}

/// What is known when a run ends. `None` is unknown.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOutcome {
    pub frames: Option<u64>,
    pub digest: Option<String>,
    pub summary: Map<String, Value>,
}

impl RunOutcome {
    pub fn new(frames: Option<u64>, digest: Option<String>, summary: Map<String, Value>) -> Self {
        Self { frames, digest, summary }
    }
}

/// A stored run. Its streams are read through [`Session`](crate::Session).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    pub id: RunId,
    pub name: String,
    pub source: RunSource,
    pub client: String,
    pub build: String,
    pub settings: Map<String, Value>,
    pub content: String,
    pub frames: Option<u64>,
    pub digest: Option<String>,
    pub summary: Map<String, Value>,
    /// How many events it holds.
    pub events: u64,
    /// The total of each hook that was measured, in the order first listed. Others are unknown.
    pub hooks: Vec<(String, u64)>,
}

impl Run {
    /// The version of the model that made it; `None` for an observed run. Version 1 stored none.
    pub fn model_version(&self) -> Option<u32> {
        let stored = self.summary.get("model_version").and_then(Value::as_u64);
        let version = stored.map_or(1, |version| version.try_into().unwrap_or(u32::MAX));
        (self.source == RunSource::Modelled).then_some(version)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Greater than that of the event before.
    pub id: u64,
    pub frame: u64,
    pub cause: Option<u64>,
    pub kind: String,
    /// A JSON object. White space between its members is not kept.
    pub details: String,
}

/// A hook that fired `count` times on each of `frames` frames, `stride` apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookSpan {
    pub hook: String,
    pub script: Option<u32>,
    pub owner: Option<String>,
    /// Unknown for a total without times.
    pub first_frame: Option<u64>,
    pub stride: u64,
    pub frames: u64,
    pub count: u64,
}

impl HookSpan {
    pub fn total(&self) -> u64 {
        self.frames.saturating_mul(self.count)
    }

    /// Whether its total and its last frame stay within SQLite's integers.
    pub(crate) fn fits(&self) -> bool {
        let length = self.stride.saturating_mul(self.frames.saturating_sub(1));
        let last = length.saturating_add(self.first_frame.unwrap_or(0));
        i64::try_from(last.max(self.total())).is_ok()
    }
}

/// Named numbers for one frame: a checkpoint's digest of each subsystem, or the microseconds that
/// each phase of the frame took.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameValues {
    pub frame: u64,
    pub values: Vec<(String, u64)>,
}

impl FrameValues {
    pub(crate) const MAX: usize = 1024;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ContentFile {
    Portal,
    Cell,
}

/// A content record that a run asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordUse {
    pub file: ContentFile,
    pub id: u32,
    /// `None` if the content lacked it.
    pub hash: Option<u64>,
}

pub(crate) fn read_all(db: &Connection) -> Attempt<Vec<Run>> {
    let snapshot = db.unchecked_transaction()?;
    let mut hooks: HashMap<RunId, Vec<(String, u64)>> = HashMap::new();
    let mut totals = snapshot.prepare("SELECT run, hook, count FROM hook_totals ORDER BY rowid")?;
    let mut rows = totals.query([])?;
    while let Some(row) = rows.next()? {
        hooks.entry(RunId(row.get(0)?)).or_default().push((row.get(1)?, row.get(2)?));
    }
    let mut runs = snapshot.prepare("SELECT * FROM runs ORDER BY id")?;
    runs.query_and_then([], |row| {
        let id = RunId(row.get("id")?);
        read(row, id, hooks.remove(&id).unwrap_or_default())
    })?
    .collect()
}

fn read(row: &Row, id: RunId, hooks: Vec<(String, u64)>) -> Attempt<Run> {
    let part = format!("run {id}");
    let source: String = row.get("source")?;
    let sources = [RunSource::Modelled, RunSource::Observed];
    let source = (sources.into_iter().find(|known| known.name() == source))
        .ok_or_else(|| ErrorKind::damaged(&part, format!("unknown source {source:?}")))?;
    Ok(Run {
        id,
        name: row.get("name")?,
        source,
        client: row.get("client")?,
        build: row.get("build")?,
        settings: from_json(&part, &row.get::<_, String>("settings")?)?,
        content: row.get("content")?,
        frames: row.get("frames")?,
        digest: row.get("digest")?,
        summary: from_json(&part, &row.get::<_, String>("summary")?)?,
        events: row.get("events")?,
        hooks,
    })
}
