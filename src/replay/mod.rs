//! Commands that replay a session and report on it.

pub(crate) mod demo;
pub(crate) mod events;
mod flags;
pub(crate) mod pack;
#[expect(clippy::module_inception, reason = "one file per command")]
pub(crate) mod replay;
mod report;
pub(crate) mod stats;
pub(crate) mod trim;

use std::path::Path;

use acreplay_db::{Run, Session};
use acreplay_fixtures::Scenario;
use acreplay_replayer::{Choices, ContentOrigin, Replayer, Report, RunOptions};
use anyhow::Result;

pub(crate) use self::flags::Flags;
use crate::{print, progress};

/// What a stored run is called unless the user names it.
const RUN_NAME: &str = "modelled";

/// Replays a finished session and stores the result in it as a modelled run.
pub(crate) fn store_run(session: &Path, choices: &Choices) -> Result<Report> {
    run_with_bar(&Replayer::new(Session::open(session)?, choices)?, &RunOptions::saving(RUN_NAME))
}

/// Records a scenario with a modelled run. The flags outrank the scenario's own settings.
pub(crate) fn record_scenario(
    scenario: &Scenario,
    session: &Path,
    flags: &Flags,
) -> Result<Report> {
    scenario.record(session)?;
    store_run(session, &flags.choices().or_scenario(&scenario.settings()))
}

/// Says on stderr if the counts of one of these stored runs are the built-in sky's.
pub(crate) fn note_caveats<'a>(
    session: &Session,
    runs: impl IntoIterator<Item = &'a Run>,
) -> Result<()> {
    let source = session.facts()?.source;
    let note = |run: &Run| {
        ContentOrigin::caveat_of(run, source).map(|it| format!("run {:?} had {it}", run.name))
    };
    runs.into_iter().find_map(note).into_iter().for_each(print::note);
    Ok(())
}

fn run_with_bar(replayer: &Replayer, options: &RunOptions) -> Result<Report> {
    let bar = progress::bar("Replaying", replayer.frames());
    Ok(replayer.run(options, |done| bar.set_position(done))?)
}
