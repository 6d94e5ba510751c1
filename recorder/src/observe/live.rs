//! Watching a client while it runs.

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use acreplay_db::{self as db, FrameValues, Micros, NewRun, RunId, Session, UnixMicros};

use super::acdream::{PesLine, PesLog};
use super::logs::{self, LogError, LogKind};
use super::observations::{Frame, Observations};
use super::probe::{Probe, UnknownKeys};
use super::reading::Reading;
use crate::udp::{self, Listener};

/// Gathers an observed run from a running client, stamping each hook with the session's clock as it
/// arrives. Clones share the run, and may be used from any thread.
#[derive(Clone, Default)]
pub struct Observer(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    seen: Observations,
    log: PesLog,
    clock: Option<Clock>,
    /// What came before the clock was first set is put on the frame that it was set to.
    early: Vec<Heard>,
    refused: u64,
    first_refusal: Option<String>,
    unknown_keys: UnknownKeys,
    /// How many lines of state probes have come.
    state_lines: u64,
    ignores_states: bool,
}

/// A client may be loading for minutes, and this bounds what it can say meanwhile.
const MOST_EARLY: usize = 100_000;

enum Heard {
    Line(PesLine),
    Probe(Probe),
}

struct Clock {
    set: Instant,
    time: Micros,
    speed: f64,
}

impl Clock {
    fn now(&self) -> Micros {
        let since = (self.set.elapsed().as_secs_f64() * self.speed * 1e6) as u64;
        Micros(self.time.0.saturating_add(since)).min(Micros::MAX)
    }

    fn frame(&self) -> Frame {
        Frame(self.now().frame().cast_signed())
    }
}

impl State {
    fn hear(&mut self, heard: Result<Heard, String>) {
        let frame = self.clock.as_ref().map(Clock::frame);
        match heard {
            Ok(heard) if frame.is_none() && self.early.len() < MOST_EARLY => self.early.push(heard),
            Ok(heard) => self.take(heard, frame),
            Err(why) => self.refuse(why),
        }
    }

    fn take(&mut self, heard: Heard, frame: Option<Frame>) {
        let taken = match heard {
            Heard::Line(line) => self.log.take(line, frame, &mut self.seen),
            Heard::Probe(probe) if probe.is_state() && self.ignores_states => Ok(()),
            Heard::Probe(probe) => {
                self.state_lines += u64::from(probe.is_state());
                probe.add_to(&mut self.seen, frame)
            }
        };
        taken.unwrap_or_else(|why| self.refuse(why));
    }

    fn catch_up(&mut self) {
        let frame = self.clock.as_ref().map(Clock::frame);
        frame.into_iter().for_each(|frame| self.seen.watch(frame));
        std::mem::take(&mut self.early).into_iter().for_each(|heard| self.take(heard, frame));
    }

    fn refuse(&mut self, why: String) {
        self.refused += 1;
        self.first_refusal.get_or_insert(why);
    }
}

impl Observer {
    pub fn new() -> Self {
        Self::default()
    }

    /// Says that the session's clock reads `time` now, and runs at `speed` from here: 1 for real
    /// time, 0 when paused or at the end.
    pub fn set_clock(&self, time: Micros, speed: f64) {
        let mut state = self.state();
        state.clock = Some(Clock { set: Instant::now(), time, speed });
        state.catch_up();
    }

    /// Stops the clock where it is, because the client has gone.
    pub fn stop_clock(&self) {
        let mut state = self.state();
        if let Some(clock) = &mut state.clock {
            *clock = Clock { set: Instant::now(), time: clock.now(), speed: 0.0 };
        }
    }

    /// Takes one line of the client's output. Only acdream's `[pes]` lines count.
    pub fn output_line(&self, line: &str) {
        if let Some(line) = PesLine::parse(line) {
            self.state().hear(line.map(Heard::Line));
        }
    }

    /// Takes probes from UDP datagrams until the listener is dropped. Port 0 picks a free one.
    pub fn listen(&self, address: SocketAddr) -> io::Result<ProbeListener> {
        let (socket, observer) = (udp::bind(address)?, self.clone());
        let address = socket.local_addr()?;
        let listener =
            Listener::start(Arc::new(socket), move |datagram, _| observer.probes(datagram))?;
        Ok(ProbeListener { address, _listener: listener })
    }

    /// Takes the probes of one datagram.
    #[doc(hidden)]
    pub fn probes(&self, datagram: &[u8]) {
        let text = encoding_rs::UTF_8.decode(datagram).0;
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let mut state = self.state();
            let probe = Probe::parse(line, &mut state.unknown_keys).map(Heard::Probe);
            if probe.is_err() {
                state.seen.list.leave_out(line);
            }
            state.hear(probe);
        }
    }

    /// While this is off, a hook that fires becomes known and is not counted.
    #[doc(hidden)]
    pub fn set_counting(&self, is_counting: bool) {
        self.state().seen.ignores_counts = !is_counting;
    }

    /// From now on no list of objects is taken, since a client that leaves may empty its world.
    #[doc(hidden)]
    pub fn stop_states(&self) {
        self.state().ignores_states = true;
    }

    /// It grows as long as the client sends state probes.
    #[doc(hidden)]
    pub fn state_lines(&self) -> u64 {
        self.state().state_lines
    }

    /// Adds the time of one whole frame.
    #[doc(hidden)]
    pub fn frame_time(&self, frame: u64, micros: u64) {
        let values = vec![("frame".to_owned(), micros)];
        self.state().seen.frame_times.push(FrameValues { frame, values });
    }

    /// Reads a CSV file of frame times from a client that ran from `start` for `seconds`. `place`
    /// gives the session's frame for each sixtieth of a second since then, or leaves its rows out.
    #[doc(hidden)]
    pub fn read_frame_times(
        &self,
        path: &Path,
        (start, seconds): (UnixMicros, f64),
        place: impl Fn(u64) -> Option<u64>,
    ) -> Result<(), LogError> {
        let mut read = Observations::default();
        logs::read(LogKind::Acdream, path, Reading::new(&mut read, (start, seconds), None))?;
        let placed = |it: FrameValues| Some(FrameValues { frame: place(it.frame)?, ..it });
        self.state().seen.frame_times.extend(read.frame_times.into_iter().filter_map(placed));
        Ok(())
    }

    /// The total of each hook measured so far. Empty until the client has told of any.
    pub fn hook_totals(&self) -> Vec<(String, u64)> {
        self.state().seen.totals()
    }

    /// For the user, if any lines or probes could not be read, or had unknown keys.
    pub fn warning(&self) -> Option<String> {
        let state = self.state();
        let refused = state.first_refusal.as_ref().map(|why| {
            format!("probes or [pes] lines left out: {}; the first because {why}", state.refused)
        });
        refused.into_iter().chain(state.unknown_keys.warning()).reduce(|a, b| format!("{a}; {b}"))
    }

    /// Adds the run to a finished session. `None`, and no run, if the client told of nothing.
    pub fn store(&self, session: &Session, run: NewRun) -> db::Result<Option<RunId>> {
        let mut state = self.state();
        state.catch_up();
        (!state.seen.is_empty()).then(|| state.seen.store(session, run)).transpose()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping it takes in the probes that have already arrived, and closes the port.
pub struct ProbeListener {
    address: SocketAddr,
    _listener: Listener,
}

impl ProbeListener {
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}
