//! One of the workbench's runs: a timeline, and what else its session holds.

use acreplay_db::{Result, Run, RunSource};
use acreplay_replayer::{Replayer, Timeline};

#[derive(derive_more::Deref, derive_more::DerefMut)]
pub struct Side {
    /// The name of its file.
    pub name: String,
    pub observed: Vec<Run>,
    /// It was still being recorded when it was opened, or its recorder had crashed.
    pub unfinished: bool,
    #[deref]
    #[deref_mut]
    timeline: Timeline,
}

impl Side {
    pub fn open(replayer: Replayer) -> Result<Self> {
        let session = replayer.session();
        Ok(Self {
            name: session.path().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            observed: session
                .runs()?
                .into_iter()
                .filter(|it| it.source == RunSource::Observed)
                .collect(),
            unfinished: !session.facts()?.finished,
            timeline: Timeline::in_background(replayer),
        })
    }
}
