//! `acreplay replay`

use std::path::PathBuf;

use acreplay_replayer::{Baseline, Replayer, RunOptions, StoredRun, loss};
use anyhow::Result;

use super::report::Text;
use super::{Flags, RUN_NAME, run_with_bar};
use crate::{Verdict, print};

/// Replay a session, and exit 1 if a stored run with the same model, content and settings differs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay replay evening.acr --rules retail --save")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// Store this run in the session
    #[arg(long)]
    save: bool,
    /// What to call the stored run
    #[arg(long, requires = "save", default_value = RUN_NAME)]
    name: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: Flags,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let replayer = args.replay.open(&args.session)?;
    let outcome = replayer.session().facts()?.outcome;
    outcome.iter().flat_map(|outcome| &outcome.problems).for_each(print::warning);
    loss::warning(&loss::losses(replayer.session())?).iter().for_each(print::warning);
    replay_and_report(&replayer, args.save.then(|| args.name.clone()), args.json)
}

pub(super) fn replay_and_report(
    replayer: &Replayer,
    save_as: Option<String>,
    json: bool,
) -> Result<Verdict> {
    let mut options = RunOptions::default();
    options.save_as = save_as;
    let mut not_compared = None;
    match replayer.baseline()? {
        Baseline::Run(run) => options.compare_with = Some(*run),
        Baseline::None(why) => not_compared = Some(why),
    }
    not_compared.iter().for_each(print::note);
    let mut report = run_with_bar(replayer, &options)?;
    report.stored_run_reason = not_compared;
    let (content, baseline) = (replayer.content_origin(), options.compare_with.as_ref());
    print::either(json, &report, Text { report: &report, content, baseline })?;
    Ok(if report.stored_run == StoredRun::Differs { Verdict::Failed } else { Verdict::Fine })
}
