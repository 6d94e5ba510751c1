//! Datagrams in, a session out.

use acreplay_db as db;
use acreplay_db::{BySender, Checksums, Micros, Outcome, SessionWriter};
use acreplay_protocol::{Route, Sender, SenderTotals, Totals};

use crate::ledger::Ledger;
use crate::loss::{decoder_for, losses_of};
use crate::redact::{Redacted, Redactor};

/// Redacts datagrams, and stores them in the order given with their clock syncs and totals.
///
/// A datagram that holds part of a message waits in memory, and later ones behind it, until the
/// message is whole or a minute has passed.
pub struct Recorder {
    redactor: Redactor,
    ledger: Ledger,
}

impl Recorder {
    pub fn new(writer: SessionWriter) -> Self {
        Self { redactor: Redactor::default(), ledger: Ledger::new(writer) }
    }

    /// Lets later datagrams overtake one that waits, so that a crash loses little.
    pub(crate) fn live(writer: SessionWriter) -> Self {
        Self { redactor: Redactor::live(), ..Self::new(writer) }
    }

    /// `time` counts from the session's origin; one before the latest counts as the latest.
    /// After an error recording can go on, and what was lost is counted.
    pub fn record(&mut self, time: Micros, route: Route, datagram: &[u8]) -> db::Result<()> {
        self.redactor.push(time, route, datagram.to_vec());
        self.store_redacted()
    }

    /// Commits all that is safe to store as of `now`.
    pub(crate) fn flush(&mut self, now: Micros) -> db::Result<()> {
        self.redactor.expire(now);
        self.store_redacted()?;
        self.ledger.writer.flush()
    }

    /// Of the datagrams stored so far.
    pub(crate) fn totals(&self) -> &Totals {
        self.ledger.totals()
    }

    pub(crate) fn set_origin(&mut self, origin: db::UnixMicros) -> db::Result<()> {
        self.ledger.writer.set_origin(origin)
    }

    /// Counts datagrams that never reached the recorder.
    pub(crate) fn count_lost(&mut self, datagrams: u64) {
        self.ledger.not_stored += datagrams;
    }

    pub(crate) fn not_stored(&self) -> u64 {
        self.ledger.not_stored
    }

    /// Closes the session, which keeps `warnings` for `info` to show.
    pub fn finish(mut self, warnings: &[String]) -> db::Result<Totals> {
        self.stop_waiting()?;
        self.ledger.finish(warnings)
    }

    /// Stores everything, blanking what may hold credentials in messages that are not whole.
    pub(crate) fn stop_waiting(&mut self) -> db::Result<()> {
        self.redactor.give_up_all();
        self.store_redacted()
    }

    fn store_redacted(&mut self) -> db::Result<()> {
        while let Some(Redacted { time, route, bytes }) = self.redactor.pop() {
            self.ledger.store(time, route, &bytes)?;
        }
        Ok(())
    }
}

/// What a [`Decoder`](acreplay_protocol::Decoder) needs to know of a stored datagram.
pub fn route_of(datagram: &db::Datagram) -> Route {
    let sender = match datagram.sender {
        db::Sender::Client => Sender::Client,
        db::Sender::Server => Sender::Server,
    };
    Route { sender, client: datagram.client, server: datagram.server }
}

/// Counts the traffic of a session whose recorder crashed before it could say. What it failed to
/// store, and what it warned of, stay unknown.
pub fn recount(session: &db::Session) -> db::Result<Outcome> {
    let _span = tracing::info_span!("recount traffic").entered();
    let mut decoder = decoder_for(session.facts()?.window.as_ref());
    for datagram in session.datagrams() {
        let datagram = datagram?;
        decoder.decode_at(datagram.time.0, route_of(&datagram), &datagram.bytes);
    }
    let mut outcome = Outcome::new(stored_totals(decoder.totals()));
    outcome.losses = Some(losses_of(&decoder));
    let cut_short = "the recording was cut short, and any datagrams that it lost were not counted";
    outcome.problems.push(cut_short.to_owned());
    outcome.problems.extend(traffic_warnings(decoder.totals()));
    Ok(outcome)
}

pub(crate) fn stored_totals(totals: &Totals) -> db::Totals {
    let Totals { client, server, .. } = totals;
    let each =
        |count: fn(&SenderTotals) -> u64| BySender { client: count(client), server: count(server) };
    db::Totals {
        datagrams: each(|sent| sent.datagrams),
        messages: each(|sent| sent.messages),
        clock_syncs: each(|sent| sent.time_syncs),
        checksums: Checksums {
            good: client.good_checksums + server.good_checksums,
            bad: client.bad_checksums + server.bad_checksums,
            unverifiable: client.unverifiable_checksums + server.unverifiable_checksums,
        },
    }
}

pub(crate) fn traffic_warnings(totals: &Totals) -> impl Iterator<Item = String> {
    let both = |count: fn(&SenderTotals) -> u64| count(&totals.client) + count(&totals.server);
    [
        (both(|sent| sent.malformed_datagrams), "malformed datagrams, stored without their bodies"),
        (both(|sent| sent.bad_checksums), "bad checksums"),
        (both(|sent| sent.incomplete_messages), "messages that lack a fragment"),
    ]
    .into_iter()
    .filter(|(count, _)| *count > 0)
    .map(|(count, what)| format!("{what}: {count}"))
}
