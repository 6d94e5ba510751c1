//! `acreplay trim`

use std::path::PathBuf;

use acreplay_replayer::{ContentOrigin, MomentRange, RunOptions, TrimOptions, Trimmed};
use anyhow::Result;
use indicatif::HumanBytes;
use serde::Serialize;

use super::{Flags, run_with_bar};
use crate::output::{Output, ensure_not_input};
use crate::session::without_secrets;
use crate::{Verdict, print, progress};

/// Cut a range out as a small session with the same frame numbers, counts and pixels
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  acreplay trim evening.acr --range teleport:2..teleport:2+20s --anonymize -o bug.acr"
)]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// From A up to B: frames, times or landmarks
    #[arg(long, value_name = "A..B")]
    range: MomentRange,
    /// The session to write
    #[arg(short, long, value_name = "SESSION")]
    output: PathBuf,
    /// Replace names, chat and addresses, and leave game data out, for a bug report
    #[arg(long)]
    anonymize: bool,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: Flags,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    trimmed: Trimmed,
    session_bytes: u64,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let shown = args.output.display();
    let session = without_secrets(progress::reading("Trimming", &args.session)?)?;
    let replayer = args.replay.replayer(session)?;
    ensure_not_input(&args.output, &args.session)?;
    let window = replayer.frames_in(&args.range)?;
    let output = Output::new(&args.output, args.force)?;
    let mut options = TrimOptions::default();
    options.anonymize = args.anonymize;
    let (cut, trimmed) = replayer.trim(window, output.draft(), &options)?;
    run_with_bar(&cut, &RunOptions::saving(super::RUN_NAME))?;
    let report = Report { trimmed, session_bytes: cut.session().size()? };
    drop(cut);
    output.commit_session()?;

    if let Some(frame) = report.trimmed.differs_from {
        print::warning(format!(
            "from frame {frame}, {shown} does not replay exactly as the whole session does; that \
             depends on an earlier login or a repeated packet, which a trim leaves out"
        ));
    }
    if report.trimmed.packed_records > 0 {
        print::warning(format!("{shown} holds game data and must not be published"));
    } else if replayer.content_origin() == ContentOrigin::Packed {
        print::note(format!("the packed game data is left out, so {shown} needs --dats"));
    }
    if args.json {
        print::json(&report)?;
    } else {
        let Trimmed { window, datagrams, earlier_datagrams_kept: kept, earlier_datagrams, .. } =
            report.trimmed;
        let (size, start, end) = (HumanBytes(report.session_bytes), window.start, window.end);
        print::text(format!(
            "Wrote {shown} ({size}): frames {start}..{end} in {datagrams} datagrams, \
             with {kept} of the {earlier_datagrams} before them"
        ))?;
    }
    Ok(Verdict::Fine)
}
