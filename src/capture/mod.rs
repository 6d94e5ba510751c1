//! Commands that bring traffic and other clients' logs into a session.

pub(crate) mod address;
mod attach;
mod cdb_script;
pub(crate) mod client;
mod import;
mod record;

use std::fmt;

use acreplay_db::{BySender, Checksums, Totals};

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Import(import::Args),
    Record(record::Args),
    Attach(attach::Args),
    CdbScript(cdb_script::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Import(args) => args.run(),
            Self::Record(args) => args.run(),
            Self::Attach(args) => args.run(),
            Self::CdbScript(args) => cdb_script::run(&args),
        }
    }
}

/// The head of the summary of a new session.
fn write_totals(
    f: &mut fmt::Formatter<'_>,
    session: &str,
    seconds: f64,
    totals: Totals,
) -> fmt::Result {
    writeln!(f, "Wrote {session}: {seconds:.2} s of play")?;
    let Totals { datagrams, messages, clock_syncs, checksums, .. } = totals;
    let rows = [("datagrams", datagrams), ("messages", messages), ("clock syncs", clock_syncs)];
    for (label, BySender { client, server }) in rows {
        writeln!(f, "  {label:<12} {client} from the client, {server} from the server")?;
    }
    let Checksums { good, bad, unverifiable, .. } = checksums;
    writeln!(f, "  checksums    {good} good, {bad} bad, {unverifiable} unverifiable")
}
