//! Commands that explain, export and query a session.

mod export;
mod sql;
mod why;

use acreplay_db::Session;
use acreplay_traces::{Selection, Table};
use anyhow::Result;

use crate::replay::{Flags, note_caveats};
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
        let runs = session.runs()?;
        if runs.is_empty() {
            print::note("the session has no stored runs; `replay --save` stores one");
        }
        note_caveats(&session, &runs)?;
    }
    Ok(session.into())
}
