//! `acreplay verify`.

use std::path::PathBuf;

use acreplay_db::{ErrorKind, Verification};
use anyhow::Result;
use serde::Serialize;

use crate::{Verdict, print, progress};

/// Check a session's structure, checksums and totals; exit 1 if any part is damaged
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay verify storm.acr")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    ok: bool,
    #[serde(flatten)]
    found: &'a Verification,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let found = match progress::reading("Verifying", &args.session).and_then(|it| it.verify()) {
        // Damage that keeps the file from opening is a finding like any other.
        Err(error) if matches!(error.kind, ErrorKind::Damaged { .. }) => {
            let mut found = Verification::default();
            found.damage.push(error.kind.to_string());
            found
        }
        other => other?,
    };
    let ok = found.damage.is_empty();
    if args.json {
        print::json(&Report { ok, found: &found })?;
    } else {
        let Verification { datagrams, clock_syncs, runs, events, packed_records, pictures, .. } =
            found;
        found.damage.iter().try_for_each(print::text)?;
        print::text(format!(
            "{} is {}: datagrams {datagrams}, clock syncs {clock_syncs}, runs {runs}, \
             events {events}, packed records {packed_records}, pictures {pictures}",
            args.session.display(),
            if ok { "sound" } else { "damaged. Still readable" },
        ))?;
    }
    Ok(if ok { Verdict::Fine } else { Verdict::Failed })
}
