//! `acreplay compact`.

use std::path::PathBuf;

use acreplay_db::Session;
use anyhow::Result;
use indicatif::HumanBytes;
use serde::Serialize;

use crate::{Verdict, print};

/// Finish a crashed recording, and shrink a session
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay compact evening.acr")]
pub(crate) struct Args {
    /// The session file, which is changed in place
    session: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    was_finished: bool,
    datagrams: u64,
    bytes_before: u64,
    bytes_after: u64,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let path = &args.session;
    let session = Session::open(path)?;
    let (facts, bytes_before) = (session.facts()?, session.size()?);
    drop(session);
    let bar = print::progress("compacting", facts.datagrams);
    acreplay_db::compact(path, |done| bar.set_position(done))?;
    drop(bar);
    let bytes_after = Session::open(path)?.size()?;
    if args.json {
        let (was_finished, datagrams) = (facts.finished, facts.datagrams);
        print::json(&Report { was_finished, datagrams, bytes_before, bytes_after })?;
    } else {
        let (before, after) = (HumanBytes(bytes_before), HumanBytes(bytes_after));
        let finished = if facts.finished { "" } else { "recording finished, " };
        print::text(format!("{}: {finished}{before} to {after}", path.display()))?;
    }
    Ok(Verdict::Fine)
}
