//! Records served traffic as a new session.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use acreplay_db::{Micros, NewSession, Result, SessionWriter, Source, UnixMicros};
use acreplay_protocol::Route;
use acreplay_recorder::Recorder;

/// The session begins with the first datagram. Without one, no file is written.
pub struct TrafficRecorder {
    path: PathBuf,
    source: Source,
    /// With the time of the first datagram.
    started: Option<(Recorder, Duration)>,
}

impl TrafficRecorder {
    /// `served` is the source of the session that is played.
    pub fn new(path: &Path, served: Source) -> Self {
        // A scenario's traffic must still be replayed on the built-in land.
        let source = if served == Source::Scenario { served } else { Source::Live };
        Self { path: path.to_owned(), source, started: None }
    }

    /// The new session's time at `now`. `None` before the first datagram.
    pub(crate) fn time(&self, now: Duration) -> Option<Micros> {
        self.started.as_ref().map(|(_, origin)| Micros((now - *origin).as_micros() as u64))
    }

    pub(crate) fn record(&mut self, now: Duration, route: Route, datagram: &[u8]) -> Result<()> {
        let time = self.time(now).unwrap_or(Micros(0));
        if let Some((recorder, _)) = &mut self.started {
            return recorder.record(time, route, datagram);
        }
        let origin = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let session = NewSession::new(self.source, UnixMicros(origin.as_micros() as i64));
        let recorder = Recorder::new(SessionWriter::create(&self.path, &session)?);
        self.started.insert((recorder, now)).0.record(time, route, datagram)
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.started.map_or(Ok(()), |(recorder, _)| recorder.finish(&[]).map(drop))
    }
}
