//! Commands that explain, export and query a session.

mod export;
mod sql;
mod why;

use acreplay_db::{Run, RunSource, Session, Source};
use acreplay_replayer::ContentOrigin;
use acreplay_traces::{Selection, Table};
use anyhow::Result;

use crate::replay::Flags;
use crate::{Verdict, print};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Why(why::Args),
    Export(export::Args),
    Sql(sql::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<Verdict> {
        match self {
            Self::Why(args) => why::run(&args),
            Self::Export(args) => export::run(&args),
            Self::Sql(args) => sql::run(&args),
        }
    }
}

/// Asks for the session's content only if one of the tables comes from a replay.
fn open_for(tables: &[Table], session: Session, flags: &Flags) -> Result<Selection> {
    if tables.iter().any(|table| table.needs_replay()) {
        return Ok(flags.replayer(session)?.into());
    }
    if tables.iter().any(|table| table.is_of_runs()) {
        let (runs, sky_only) = (session.runs()?, ContentOrigin::BuiltInSky);
        let without_dats =
            |run: &&Run| run.source == RunSource::Modelled && run.content == sky_only.label();
        if runs.is_empty() {
            print::note("the session has no stored runs; `replay --save` stores one");
        } else if session.facts()?.source != Source::Scenario
            && let Some((run, caveat)) = runs.iter().find(without_dats).zip(sky_only.caveat())
        {
            print::note(format!("run {:?} had {caveat}", run.name));
        }
    }
    Ok(session.into())
}
