//! Commands that bring traffic and other clients' logs into a session.

pub(crate) mod address;
pub(crate) mod attach;
pub(crate) mod cdb_script;
pub(crate) mod client;
pub(crate) mod import;
pub(crate) mod record;

use std::fmt;
use std::path::Path;

use acreplay_db::{BySender, Checksums, Session, Totals};
use acreplay_replayer::loss;

use crate::print;

/// Warns of the packets that a new session lacks, and returns how many they are.
fn report_losses(session: &Path) -> anyhow::Result<BySender> {
    let losses = loss::losses(&Session::open(session)?)?;
    loss::warning(&losses).iter().for_each(print::warning);
    Ok(losses.packets())
}

/// The head of the summary of a new session.
fn write_totals(
    f: &mut fmt::Formatter<'_>,
    session: &str,
    seconds: f64,
    totals: Totals,
    lost: BySender,
) -> fmt::Result {
    writeln!(f, "Wrote {session}: {seconds:.2} s of play")?;
    let Totals { datagrams, messages, clock_syncs, checksums, .. } = totals;
    let rows = [("datagrams", datagrams), ("messages", messages), ("clock syncs", clock_syncs)];
    let lost = (lost != BySender::default()).then_some(("lost packets", lost));
    for (label, BySender { client, server }) in rows.into_iter().chain(lost) {
        writeln!(f, "  {label:<12} {client} from the client, {server} from the server")?;
    }
    let Checksums { good, bad, unverifiable, .. } = checksums;
    writeln!(f, "  checksums    {good} good, {bad} bad, {unverifiable} unverifiable")
}
