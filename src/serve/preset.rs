//! `acreplay preset`

use acreplay_harness::Preset;
use anyhow::Result;

use crate::{Verdict, print};

/// Print a built-in preset, to copy and change
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay preset openac > mine.toml")]
pub(crate) struct Args {
    /// Which client's
    #[arg(value_parser = Preset::NAMES, ignore_case = true)]
    name: String,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    print::text(Preset::text(&args.name).unwrap_or_default().replace('\r', ""))?;
    Ok(Verdict::Fine)
}
