//! `acreplay pack`

use std::path::PathBuf;

use acreplay_replayer::{Baseline, ContentChoice, Packed, RunOptions};
use anyhow::{Result, ensure};
use indicatif::HumanBytes;
use serde::Serialize;

use super::{Flags, RUN_NAME, run_with_bar};
use crate::{Verdict, print, progress};

/// Embed the game data that a session uses, so that it replays without DATs
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  acreplay pack evening.acr --dats \"C:\\Turbine\\Asheron's Call\""
)]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: Flags,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    packed: Packed,
    session_bytes: u64,
    saved_as: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let given = matches!(args.replay.choices().content, ContentChoice::Dats(_));
    ensure!(given, "pack needs the game data: pass --dats DIR, or set ACREPLAY_DATS");
    let replayer = args.replay.open(&args.session)?;
    let packed = {
        let bar = progress::bar("Packing", replayer.frames());
        replayer.pack(|done| bar.set_position(done))?
    };
    for damage in &packed.unreadable {
        print::warning(format!("left out: {damage}"));
    }
    // Whoever gets the file needs a run of this content to hold a replay against.
    let mut saved_as = None;
    if let Baseline::None(_) = replayer.baseline()? {
        saved_as = run_with_bar(&replayer, &RunOptions::saving(RUN_NAME))?.saved_as;
    }
    let shown = args.session.display();
    print::warning(format!("{shown} now holds game data and must not be published"));

    let report = Report { packed, session_bytes: replayer.session().size()?, saved_as };
    if args.json {
        print::json(&report)?;
    } else {
        let Packed { records, bytes, missing, .. } = report.packed;
        let (bytes, size) = (HumanBytes(bytes), HumanBytes(report.session_bytes));
        let saved =
            report.saved_as.map(|name| format!("\nStored the run {name:?}")).unwrap_or_default();
        print::text(format!(
            "Packed {records} records ({bytes}) into {shown}, now {size}; the DATs lack {missing}{saved}"
        ))?;
    }
    Ok(Verdict::Fine)
}
