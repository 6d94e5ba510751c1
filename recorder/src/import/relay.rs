//! Redacts on the reading thread and stores on another, which halves the time of an import.

use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{Scope, ScopedJoinHandle};

use acreplay_db::{self as db, Micros, NewSession, SessionWriter, Source, UnixMicros};
use acreplay_protocol::Route;

use crate::ledger::Ledger;
use crate::redact::{Redacted, Redactor};

const BATCH_DATAGRAMS: usize = 1024;
const BATCH_BYTES: usize = 256 << 10;
/// Enough to keep reading while a chunk is compressed.
const BATCHES_WAITING: usize = 8;

/// One buffer, because memory that another thread frees is slow to get back.
struct Batch {
    datagrams: Vec<(Micros, Route, Range<usize>)>,
    bytes: Vec<u8>,
}

impl Default for Batch {
    fn default() -> Self {
        let bytes = Vec::with_capacity(BATCH_BYTES + usize::from(u16::MAX));
        Self { datagrams: Vec::with_capacity(BATCH_DATAGRAMS), bytes }
    }
}

pub(super) struct Relay<'scope> {
    redactor: Redactor,
    batch: Batch,
    sender: SyncSender<Batch>,
    storing: ScopedJoinHandle<'scope, db::Result<Ledger>>,
}

impl<'scope> Relay<'scope> {
    pub(super) fn start(
        scope: &'scope Scope<'scope, '_>,
        session: &'scope Path,
        origin: UnixMicros,
    ) -> Self {
        let (sender, batches) = sync_channel::<Batch>(BATCHES_WAITING);
        let storing = scope.spawn(move || {
            let _span = tracing::info_span!("store traffic").entered();
            let new = NewSession::new(Source::Capture, origin);
            let mut ledger = Ledger::new(SessionWriter::create(session, &new)?);
            for Batch { datagrams, bytes } in batches {
                for (time, route, range) in datagrams {
                    ledger.store(time, route, &bytes[range])?;
                }
            }
            Ok(ledger)
        });
        Self { redactor: Redactor::default(), batch: Batch::default(), sender, storing }
    }

    /// Returns false once storing has failed. [`Relay::finish`] says why.
    pub(super) fn record(&mut self, time: Micros, route: Route, datagram: Vec<u8>) -> bool {
        self.redactor.push(time, route, datagram);
        self.pass_on()
    }

    fn pass_on(&mut self) -> bool {
        while let Some(Redacted { time, route, bytes }) = self.redactor.pop() {
            let Batch { datagrams, bytes: all } = &mut self.batch;
            datagrams.push((time, route, all.len()..all.len() + bytes.len()));
            all.extend_from_slice(&bytes);
            let is_full = datagrams.len() == BATCH_DATAGRAMS || all.len() >= BATCH_BYTES;
            if is_full && self.sender.send(std::mem::take(&mut self.batch)).is_err() {
                return false;
            }
        }
        true
    }

    /// Stores everything, blanking what may hold credentials in messages that are not whole.
    pub(super) fn finish(mut self) -> db::Result<Ledger> {
        self.redactor.give_up_all();
        self.pass_on();
        let _ = self.sender.send(self.batch);
        drop(self.sender);
        self.storing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
