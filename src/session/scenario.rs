//! `acreplay scenario`.

use std::path::PathBuf;

use acreplay_fixtures::Scenario;
use anyhow::Result;

use super::info;
use crate::Verdict;
use crate::output::{Output, ensure_not_input};

/// Turn a text scenario into a session, through the real encoder and recorder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay scenario fixtures/storm.scenario.toml -o storm.acr")]
pub(crate) struct Args {
    /// A TOML file of what the server sent and the player did
    file: PathBuf,
    /// The session to write
    #[arg(short, long, value_name = "SESSION")]
    output: PathBuf,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: crate::replay::Flags,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let scenario = Scenario::read(&args.file)?;
    ensure_not_input(&args.output, &args.file)?;
    let output = Output::new(&args.output, args.force)?;
    crate::replay::record_scenario(&scenario, output.draft(), &args.replay)?;
    output.commit_session()?;
    info::show(&args.output, args.json)
}
