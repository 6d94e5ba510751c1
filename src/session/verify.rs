//! `acreplay verify`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use acreplay_db::{ErrorKind, Verification};
use acreplay_recorder::StoredSecrets;
use anyhow::Result;
use serde::Serialize;

use super::secrets;
use crate::{Verdict, print, progress};

/// Check a session's structure, checksums and totals; exit 1 if any part is damaged
///
/// It also warns of a password or an account name that an earlier release stored.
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
    datagrams_with_secrets: &'a BTreeSet<u64>,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let verified = progress::reading("Verifying", &args.session).and_then(|session| {
        Ok((session.verify()?, StoredSecrets::find(&session.skipping_damage())?))
    });
    let (found, stored) = match verified {
        // Damage that keeps the file from opening is a finding like any other.
        Err(error) if matches!(error.kind, ErrorKind::Damaged { .. }) => {
            let mut found = Verification::default();
            found.damage.push(error.kind.to_string());
            (found, StoredSecrets::default())
        }
        other => other?,
    };
    let ok = found.damage.is_empty();
    if let Some(held) = secrets::describe(&args.session, &stored) {
        // `compact` refuses a damaged session.
        let removal = if ok {
            secrets::how_to_remove(&args.session)
        } else {
            "`acreplay export --format pcapng` saves the readable traffic without it".to_owned()
        };
        print::warning(format!("{held}; {removal}. If the file was shared, change the password"));
    }
    if args.json {
        print::json(&Report { ok, found: &found, datagrams_with_secrets: stored.datagrams() })?;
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
