//! Redacted datagrams in, a session with its clock syncs and totals out.

use acreplay_db as db;
use acreplay_db::{ClockSync, Micros, Outcome, SessionWriter};
use acreplay_protocol::{Decoder, Route, Sender, Totals};

use crate::loss::{decoder_for, losses_of};
use crate::recorder::stored_totals;

pub(crate) struct Ledger {
    pub(crate) writer: SessionWriter,
    /// Reads what is stored, so that the totals are those that a replay will find.
    decoder: Decoder,
    pub(crate) not_stored: u64,
}

impl Ledger {
    pub(crate) fn new(writer: SessionWriter) -> Self {
        Self { decoder: decoder_for(writer.window()), writer, not_stored: 0 }
    }

    pub(crate) fn store(&mut self, time: Micros, route: Route, bytes: &[u8]) -> db::Result<()> {
        let sender = match route.sender {
            Sender::Client => db::Sender::Client,
            Sender::Server => db::Sender::Server,
        };
        let stored = self.writer.datagram(time, sender, route.client, route.server, bytes);
        let datagram = stored.inspect_err(|_| self.not_stored += 1)?;
        if let Some(server_time) = self.decoder.decode_at(time.0, route, bytes).time_sync {
            self.writer.clock_sync(&ClockSync { datagram, time, sender, server_time })?;
        }
        Ok(())
    }

    pub(crate) fn totals(&self) -> &Totals {
        self.decoder.totals()
    }

    pub(crate) fn finish(self, warnings: &[String]) -> db::Result<Totals> {
        let totals = self.totals().clone();
        let mut outcome = Outcome::new(stored_totals(&totals));
        outcome.not_stored = self.not_stored;
        outcome.losses = Some(losses_of(&self.decoder));
        outcome.problems = warnings.to_vec();
        self.writer.finish(&outcome)?;
        Ok(totals)
    }
}
