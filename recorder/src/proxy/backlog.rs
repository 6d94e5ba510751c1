//! What the proxy's threads share. No one holds its lock for longer than a copy takes.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Instant, SystemTime};

use acreplay_db::{Micros, Totals, UnixMicros};
use acreplay_protocol::Route;

use super::ProxyStatus;

/// Hours of ordinary play, for a disk that has stopped answering.
const MOST_BYTES: usize = 64 << 20;
/// What keeping a datagram costs beyond its bytes.
const OVERHEAD: usize = 128;
const MOST_WARNINGS: usize = 32;

pub(super) struct Passed {
    pub(super) time: Micros,
    pub(super) route: Route,
    pub(super) bytes: Vec<u8>,
}

/// All that came since the last batch.
pub(super) struct Batch {
    pub(super) origin: UnixMicros,
    pub(super) now: Micros,
    pub(super) datagrams: Vec<Passed>,
    /// How many found no room.
    pub(super) lost: u64,
}

#[derive(Default)]
pub(super) struct Backlog(Mutex<State>);

#[derive(Default)]
struct State {
    origin: Option<(Instant, UnixMicros)>,
    waiting: Vec<Passed>,
    bytes: usize,
    lost: u64,
    status: ProxyStatus,
    warnings: Vec<String>,
}

impl State {
    fn now(&self) -> Micros {
        Micros(self.origin.map_or(0, |(start, _)| start.elapsed().as_micros() as u64))
    }
}

impl Backlog {
    /// Stamps a datagram under the lock, so that order and time agree.
    pub(super) fn push(&self, route: Route, datagram: &[u8]) {
        let mut state = self.state();
        let time = state.now();
        state.origin.get_or_insert_with(|| (Instant::now(), wall_clock()));
        state.status.seen += 1;
        if state.bytes >= MOST_BYTES {
            state.lost += 1;
            return;
        }
        state.bytes += datagram.len() + OVERHEAD;
        state.waiting.push(Passed { time, route, bytes: datagram.to_vec() });
    }

    /// `None` before the first datagram.
    pub(super) fn take(&self) -> Option<Batch> {
        let mut state = self.state();
        state.bytes = 0;
        Some(Batch {
            origin: state.origin?.1,
            now: state.now(),
            datagrams: std::mem::take(&mut state.waiting),
            lost: std::mem::take(&mut state.lost),
        })
    }

    pub(super) fn report(&self, totals: Totals, not_stored: u64) {
        let status = &mut self.state().status;
        (status.totals, status.not_stored) = (totals, not_stored);
    }

    pub(super) fn status(&self) -> ProxyStatus {
        let state = self.state();
        let not_stored = state.status.not_stored + state.lost;
        ProxyStatus { time: state.now(), not_stored, ..state.status }
    }

    /// Each warning is given once.
    pub(super) fn warn(&self, warning: String) {
        let warnings = &mut self.state().warnings;
        if warnings.len() < MOST_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        self.state().warnings.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn wall_clock() -> UnixMicros {
    UnixMicros(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64)
}

#[test]
fn a_backlog_that_no_one_empties_counts_what_it_cannot_hold() {
    let (sender, address) = (acreplay_protocol::Sender::Client, ([127, 0, 0, 1], 1).into());
    let route = Route { sender, client: address, server: address };
    let (backlog, datagram) = (Backlog::default(), vec![0; (64 << 10) - OVERHEAD]);
    (0..1030).for_each(|_| backlog.push(route, &datagram));
    assert_eq!((backlog.status().seen, backlog.status().not_stored), (1030, 6));
    let batch = backlog.take().unwrap();
    assert_eq!((batch.datagrams.len(), batch.lost), (1024, 6));
    backlog.push(route, &datagram);
    assert_eq!(backlog.take().unwrap().datagrams.len(), 1);
}
