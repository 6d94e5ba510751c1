//! `acreplay demo`

use std::path::PathBuf;

use acreplay_fixtures::Scenario;
use anyhow::Result;

use super::replay::replay_and_report;
use super::{Flags, record_scenario};
use crate::interrupt::Scratch;
use crate::output::Output;
use crate::{Verdict, workbench};

const STORM: &str = include_str!("../../fixtures/storm.scenario.toml");

/// Record the built-in storm scenario and open it in the workbench
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay demo -o storm.acr")]
pub(crate) struct Args {
    /// Keep the session in this file
    #[arg(short, long, value_name = "SESSION")]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
    /// Print the summary instead, as happens without a terminal
    #[arg(long)]
    headless: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: Flags,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let scratch;
    let session = match &args.output {
        Some(path) => path.clone(),
        None => {
            scratch = Scratch::temporary()?;
            scratch.path().join("storm.acr")
        }
    };
    let output = Output::new(&session, args.force)?;
    record_scenario(&Scenario::parse("storm.scenario.toml", STORM)?, output.draft(), &args.replay)?;
    output.commit_session()?;
    let replayer = args.replay.open(&session)?;
    if args.headless || args.json || !workbench::has_terminal() {
        return replay_and_report(&replayer, None, args.json);
    }
    workbench::open(replayer, acreplay_tui::Options::default())
}
