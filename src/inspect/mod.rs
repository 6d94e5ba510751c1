//! Commands that explain, export and query a session.

mod collection;
pub(crate) mod export;
pub(crate) mod sql;
pub(crate) mod why;

use acreplay_db::Session;
use acreplay_traces::{Selection, Table};
use anyhow::Result;

use crate::print;
use crate::replay::{Flags, note_caveats};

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
