//! `acreplay events`

use std::path::PathBuf;

use acreplay_replayer::MomentRange;
use acreplay_sim::{Event, EventKind, Owner};
use anyhow::Result;
use clap::builder::PossibleValuesParser;

use super::Flags;
use crate::{Verdict, print};

/// List what happens in a replay, each event with the one that caused it
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  acreplay events storm.acr --kind rehydration --range teleport:2.."
)]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// Only these kinds; may be repeated, or a list with commas
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(EventKind::NAMES))]
    kind: Vec<String>,
    /// Only from A up to B: frames, times or landmarks
    #[arg(long, value_name = "A..B")]
    range: Option<MomentRange>,
    /// Only about this object, static or sky object, such as 0x80000001 or sky:7
    #[arg(long, visible_alias = "object", value_name = "GUID")]
    owner: Option<Owner>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: Flags,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let replayer = args.replay.open(&args.session)?;
    let range = replayer.frames_in(&args.range.clone().unwrap_or_default())?;
    let wanted = |event: &&Event| {
        let named = |kind: &String| kind.eq_ignore_ascii_case(event.kind.name());
        range.contains(&event.frame)
            && (args.kind.is_empty() || args.kind.iter().any(named))
            && args.owner.is_none_or(|owner| event.kind.owner() == Some(owner))
    };
    let mut lines = print::Lines::new();
    if !args.json {
        lines.text(format!(
            "{:>7} {:>7} {:>9}  {:<20} {:>8}  what",
            "event", "frame", "time", "kind", "cause"
        ))?;
    }
    let mut replay = replayer.start();
    while replay.simulation().frames() < range.end.0
        && let Some(events) = replay.step()?
    {
        for event in events.iter().filter(wanted) {
            if args.json { lines.json(event) } else { lines.text(line(event)) }?;
        }
    }
    lines.finish()?;
    Ok(Verdict::Fine)
}

fn line(event: &Event) -> String {
    let Event { id, frame, kind, .. } = event;
    let cause = event.cause.map_or("-".to_owned(), |cause| cause.to_string());
    let datagram = event.datagram.map(|index| format!(" (datagram {index})")).unwrap_or_default();
    let what = kind.to_string().replace('\n', "\\n");
    format!(
        "{id:>7} {frame:>7} {:>9}  {:<20} {cause:>8}  {what}{datagram}",
        frame.clock(),
        kind.name()
    )
}
