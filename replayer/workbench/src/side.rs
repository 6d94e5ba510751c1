//! One of the workbench's runs: a timeline, and what else its session holds.

use acreplay_db::{Micros, Run, RunSource, Source, UnixMicros};
use acreplay_replayer::{Replayer, Result, Timeline};

use crate::Client;

const DAY_MICROS: i64 = 86_400_000_000;

#[derive(derive_more::Deref, derive_more::DerefMut)]
pub struct Side {
    /// The name of its file.
    pub name: String,
    pub observed: Vec<Run>,
    pub client: Option<Client>,
    /// It was still being recorded when it was opened, or its recorder had crashed.
    pub unfinished: bool,
    /// When it began. A scenario and a Dereth recording have no time of day.
    origin: Option<UnixMicros>,
    #[deref]
    #[deref_mut]
    timeline: Timeline,
}

impl Side {
    pub fn open(replayer: Replayer) -> Result<Self> {
        let session = replayer.session();
        let (facts, mut observed) = (session.facts()?, session.runs()?);
        observed.retain(|it| it.source == RunSource::Observed);
        Ok(Self {
            name: session.path().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            client: Client::among(&replayer, &observed)?,
            observed,
            unfinished: !facts.finished,
            origin: Some(facts.origin)
                .filter(|it| facts.source != Source::Scenario && it.0 > DAY_MICROS),
            timeline: Timeline::in_background(replayer),
        })
    }

    /// A time in the session as a date and a time of day, in UTC.
    pub fn wall_clock(&self, time: Micros) -> Option<[String; 2]> {
        let micros = self.origin?.0.checked_add_unsigned(time.0)?;
        let time = jiff::Timestamp::from_microsecond(micros).ok()?;
        Some(["%F", "%T%.3f"].map(|format| time.strftime(format).to_string()))
    }
}
