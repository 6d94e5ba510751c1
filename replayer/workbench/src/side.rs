//! One of the workbench's runs: a timeline, and what else its session holds.

use acreplay_db::{Run, RunSource};
use acreplay_replayer::{Replayer, Result, Timeline};

use crate::Client;

#[derive(derive_more::Deref, derive_more::DerefMut)]
pub struct Side {
    /// The name of its file.
    pub name: String,
    pub observed: Vec<Run>,
    pub client: Option<Client>,
    /// It was still being recorded when it was opened, or its recorder had crashed.
    pub unfinished: bool,
    #[deref]
    #[deref_mut]
    timeline: Timeline,
}

impl Side {
    pub fn open(replayer: Replayer) -> Result<Self> {
        let session = replayer.session();
        let mut observed = session.runs()?;
        observed.retain(|it| it.source == RunSource::Observed);
        Ok(Self {
            name: session.path().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            client: Client::among(&replayer, &observed)?,
            observed,
            unfinished: !session.facts()?.finished,
            timeline: Timeline::in_background(replayer),
        })
    }
}
