//! The thread that moves datagrams from the backlog to the disk.

use std::collections::HashSet;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use acreplay_db::{self as db, Micros};
use acreplay_protocol::{Flags, Packet, Sender};

use super::backlog::{Backlog, Batch, Passed};
use crate::recorder::{stored_totals, traffic_warnings};
use crate::{Observer, Recorder};

/// With the time that a datagram may wait behind a broken message, this is what a crash loses.
const COMMIT_EVERY: Duration = Duration::from_millis(50);

pub(super) struct Storing {
    finish: mpsc::Sender<()>,
    thread: JoinHandle<db::Result<()>>,
}

impl Storing {
    pub(super) fn start(
        recorder: Recorder,
        backlog: Arc<Backlog>,
        observer: Observer,
    ) -> io::Result<Self> {
        let (finish, told) = mpsc::channel();
        let clients = Clients::default();
        let mut store = Store { recorder, backlog, observer, clients, has_origin: false };
        let thread = thread::Builder::new().spawn(move || {
            loop {
                let told = told.recv_timeout(COMMIT_EVERY);
                if let Some(batch) = store.backlog.take() {
                    store.take(batch);
                }
                match told {
                    Ok(()) => return store.finish(),
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                    Err(RecvTimeoutError::Timeout) => {}
                }
            }
        })?;
        Ok(Self { finish, thread })
    }

    pub(super) fn finish(self) -> db::Result<()> {
        // The thread is gone only if it has panicked, which joining shows.
        let _ = self.finish.send(());
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

struct Store {
    recorder: Recorder,
    backlog: Arc<Backlog>,
    observer: Observer,
    clients: Clients,
    has_origin: bool,
}

impl Store {
    fn take(&mut self, batch: Batch) {
        if batch.datagrams.first().is_some_and(|first| first.time == Micros(0)) {
            self.observer.set_clock(batch.now, 1.0);
        }
        if !self.has_origin {
            let result = self.recorder.set_origin(batch.origin);
            self.has_origin = self.succeeded(result);
        }
        self.recorder.count_lost(batch.lost);
        for datagram in &batch.datagrams {
            let warnings = detour(datagram).into_iter().chain(self.clients.note(datagram));
            warnings.for_each(|warning| self.backlog.warn(warning));
            let result = self.recorder.record(datagram.time, datagram.route, &datagram.bytes);
            self.succeeded(result);
        }
        let result = self.recorder.flush(batch.now);
        self.succeeded(result);
        self.report();
    }

    fn succeeded(&self, result: db::Result<()>) -> bool {
        let warn = |error: db::Error| {
            self.backlog.warn(format!("cannot write the session: {}; play goes on", error.kind));
        };
        result.map_err(warn).is_ok()
    }

    fn report(&self) {
        self.backlog.report(stored_totals(self.recorder.totals()), self.recorder.not_stored());
    }

    fn finish(mut self) -> db::Result<()> {
        let stopped = self.recorder.stop_waiting();
        self.report();
        stopped?;
        let totals = self.recorder.totals();
        let silence = match (totals.client.datagrams, totals.server.datagrams) {
            (0, _) => Some("no client connected to the proxy"),
            (_, 0) => Some("the server never answered"),
            _ => None,
        };
        let warnings = silence.map(str::to_owned).into_iter().chain(traffic_warnings(totals));
        warnings.for_each(|warning| self.backlog.warn(warning));
        self.recorder.finish(&self.backlog.warnings()).map(drop)
    }
}

/// A warning, if the server is giving the client another address to talk to.
fn detour(datagram: &Passed) -> Option<String> {
    let is_from_server = datagram.route.sender == Sender::Server;
    let packet = Packet::parse(&datagram.bytes).ok().filter(|_| is_from_server)?;
    let (name, address) = match packet.optional(Flags::REFERRAL) {
        Some(referral) => ("Referral", referral.get(8..)?),
        None => ("LogonServerAddr", packet.optional(Flags::LOGON_SERVER_ADDRESS)?),
    };
    let [_, _, high, low, ip @ ..] = *address.first_chunk::<8>()?;
    let address = SocketAddr::from((ip, u16::from_be_bytes([high, low])));
    Some(format!(
        "a {name} leads the client around the proxy, to {address}; what passes there is not \
         recorded (capture it with Wireshark and import it)"
    ))
}

/// Tells a client that reconnects from a new port from two that play at once.
#[derive(Default)]
struct Clients {
    newest: Option<SocketAddr>,
    earlier: HashSet<SocketAddr>,
    warned: bool,
}

impl Clients {
    fn note(&mut self, datagram: &Passed) -> Option<String> {
        let client = datagram.route.client;
        if datagram.route.sender == Sender::Server || self.warned || self.newest == Some(client) {
            return None;
        }
        let other = self.newest.replace(client)?;
        self.earlier.insert(other);
        self.warned = self.earlier.contains(&client);
        self.warned.then(|| {
            format!("two clients, {client} and {other}, share this session; a replay mixes them")
        })
    }
}
