//! `acreplay compact`.

use std::path::PathBuf;

use acreplay_db::{RunSource, Session, Source};
use acreplay_recorder::StoredSecrets;
use anyhow::Result;
use indicatif::HumanBytes;
use serde::Serialize;

use crate::replay::{Flags, store_run};
use crate::{Verdict, print, progress};

/// Finish a crashed recording, and shrink a session
///
/// It also removes a password or an account name that an earlier release stored.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay compact evening.acr")]
pub(crate) struct Args {
    /// The session file, which is changed in place
    session: PathBuf,
    /// Do not give a live recording the modelled run that it lacks
    #[arg(long)]
    no_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Serialize)]
struct Report {
    was_finished: bool,
    datagrams: u64,
    bytes_before: u64,
    bytes_after: u64,
    /// The name of the modelled run, if one was stored.
    run: Option<String>,
    /// How many datagrams completed a message with a password or an account name.
    secrets_removed: usize,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let path = &args.session;
    let session = Session::open(path)?;
    let (facts, bytes_before) = (session.facts()?, session.size()?);
    let is_modelled = session.runs()?.iter().any(|run| run.source == RunSource::Modelled);
    // A recorder that was killed had not yet stored one. An import without one was asked for.
    let needs_run = facts.source == Source::Live && !is_modelled && !args.no_run;
    let secrets = StoredSecrets::find(&session)?;
    let secrets_removed = secrets.datagrams().len();
    drop(session);
    let bar = progress::bar("Compacting", facts.datagrams);
    acreplay_db::compact_editing(path, &|it| secrets.remove_from(it), |done| {
        bar.set_position(done)
    })?;
    drop(bar);
    if facts.outcome.is_none() {
        let outcome = acreplay_recorder::recount(&Session::open(path)?)?;
        acreplay_db::set_outcome(path, &outcome)?;
    }
    let stored = needs_run.then(|| store_run(path, &args.flags.choices())).transpose()?;
    stored.iter().filter_map(|report| report.content_caveat).for_each(print::note);
    let run = stored.and_then(|report| report.saved_as);
    let bytes_after = Session::open(path)?.size()?;
    if args.json {
        let (was_finished, datagrams) = (facts.finished, facts.datagrams);
        print::json(&Report {
            was_finished,
            datagrams,
            bytes_before,
            bytes_after,
            run,
            secrets_removed,
        })?;
    } else {
        let (before, after) = (HumanBytes(bytes_before), HumanBytes(bytes_after));
        let finished = if facts.finished { "" } else { "recording finished, " };
        let run = if run.is_some() { "modelled run stored, " } else { "" };
        let removed = if secrets_removed > 0 { "stored credentials removed, " } else { "" };
        print::text(format!("{}: {finished}{removed}{run}{before} to {after}", path.display()))?;
    }
    Ok(Verdict::Fine)
}
