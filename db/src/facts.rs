//! The one row that describes a session.

use std::ops::Range;

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::error::Attempt;
use crate::file::{self, from_json, to_json};
use crate::{ErrorKind, Losses, Micros, Run, RunSource, UnixMicros};

/// Where a session's datagrams came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    Capture,
    Live,
    Scenario,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Capture => "capture",
            Self::Live => "live",
            Self::Scenario => "scenario",
        }
    }
}

/// What is known when a recording starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewSession {
    pub source: Source,
    pub origin: UnixMicros,
    /// The frames to show, when the session is a cut of a longer one.
    pub window: Option<Range<u64>>,
}

impl NewSession {
    pub fn new(source: Source, origin: UnixMicros) -> Self {
        Self { source, origin, window: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BySender {
    pub client: u64,
    pub server: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checksums {
    pub good: u64,
    pub bad: u64,
    pub unverifiable: u64,
}

/// What the recorder counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub datagrams: BySender,
    pub messages: BySender,
    pub clock_syncs: BySender,
    pub checksums: Checksums,
}

/// What is known when a recording ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    #[serde(flatten)]
    pub totals: Totals,
    /// Datagrams that were seen and are not in the file.
    pub not_stored: u64,
    /// Warnings for the user, such as a torn capture.
    pub problems: Vec<String>,
    /// `None` if the program that recorded it did not count them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub losses: Option<Losses>,
}

impl Outcome {
    pub fn new(totals: Totals) -> Self {
        Self { totals, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Facts {
    pub format_version: u32,
    pub source: Source,
    pub origin: UnixMicros,
    pub window: Option<Range<u64>>,
    /// The program that recorded it.
    pub build: String,
    pub finished: bool,
    /// How many datagrams the file holds.
    pub datagrams: u64,
    /// The time of the last of them.
    pub duration: Micros,
    /// Unknown while recording, and after a crash.
    pub outcome: Option<Outcome>,
}

impl Facts {
    /// How many frames a run's hook counts cover. In a trim, a modelled run counts only the window.
    pub fn frames_counted(&self, run: &Run) -> Option<u64> {
        let window = self.window.as_ref().filter(|_| run.source == RunSource::Modelled);
        run.frames.map(|end| end.saturating_sub(window.map_or(0, |window| window.start)))
    }

    /// Frames from 0 to the one on which the last datagram applies.
    pub fn frames(&self) -> u64 {
        if self.datagrams == 0 { 0 } else { self.duration.frame() + 1 }
    }
}

pub(crate) fn insert(db: &Connection, new: &NewSession) -> Attempt<()> {
    db.execute(
        "INSERT INTO session VALUES (?, ?, ?, ?, ?, 0, 0, 0, NULL)",
        params![
            new.source.name(),
            new.origin.0,
            new.window.as_ref().map(|window| window.start),
            new.window.as_ref().map(|window| window.end),
            concat!("acreplay ", env!("CARGO_PKG_VERSION")),
        ],
    )?;
    Ok(())
}

pub(crate) fn mark_finished(db: &Connection, outcome: Option<&Outcome>) -> Attempt<()> {
    let outcome = outcome.map(to_json).transpose()?;
    db.execute("UPDATE session SET finished = 1, outcome = coalesce(?, outcome)", [outcome])?;
    Ok(())
}

pub(crate) fn read(db: &Connection) -> Attempt<Facts> {
    const PART: &str = "the session table";
    let mut statement = db.prepare_cached("SELECT * FROM session")?;
    let mut rows = statement.query([])?;
    let row = rows.next()?.ok_or_else(|| ErrorKind::damaged(PART, "it is empty"))?;
    let source: String = row.get("source")?;
    let sources = [Source::Capture, Source::Live, Source::Scenario];
    let source = (sources.into_iter().find(|known| known.name() == source))
        .ok_or_else(|| ErrorKind::damaged(PART, format!("unknown source {source:?}")))?;
    let window: Option<(u64, u64)> = Option::zip(row.get("window_start")?, row.get("window_end")?);
    if let Some((start, end)) = window.filter(|(start, end)| start > end) {
        return Err(ErrorKind::damaged(PART, format!("its window is {start}..{end}")));
    }
    let outcome: Option<String> = row.get("outcome")?;
    Ok(Facts {
        format_version: file::version(db)?,
        source,
        origin: UnixMicros(row.get("origin_us")?),
        window: window.map(|(start, end)| start..end),
        build: row.get("build")?,
        finished: row.get("finished")?,
        datagrams: row.get("datagrams")?,
        duration: Micros(row.get("duration_us")?),
        outcome: outcome.map(|text| from_json(PART, &text)).transpose()?,
    })
}
