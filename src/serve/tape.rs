//! Records served traffic as a new session.

use std::path::Path;
use std::time::{Instant, SystemTime};

use acreplay_db::{self as db, Micros, NewSession, SessionWriter, Source, UnixMicros};
use acreplay_protocol::Route;
use acreplay_recorder::Recorder;

pub(super) struct Tape {
    /// Until the first datagram, which is the session's origin.
    writer: Option<SessionWriter>,
    recorder: Option<(Recorder, Instant)>,
}

impl Tape {
    pub(super) fn create(path: &Path, served: Source) -> db::Result<Self> {
        // A scenario's traffic belongs on the built-in land, whoever hears it.
        let source = if served == Source::Scenario { served } else { Source::Live };
        let writer = SessionWriter::create(path, &NewSession::new(source, UnixMicros(0)))?;
        Ok(Self { writer: Some(writer), recorder: None })
    }

    /// `None` before the first datagram.
    pub(super) fn time(&self) -> Option<Micros> {
        self.recorder.as_ref().map(|(_, origin)| since(*origin))
    }

    pub(super) fn record(&mut self, route: Route, datagram: &[u8]) -> db::Result<()> {
        if let Some((recorder, origin)) = &mut self.recorder {
            return recorder.record(since(*origin), route, datagram);
        }
        let Some(mut writer) = self.writer.take() else { return Ok(()) };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        writer.set_origin(UnixMicros(now.as_micros() as i64))?;
        let (recorder, _) = self.recorder.insert((Recorder::new(writer), Instant::now()));
        recorder.record(Micros(0), route, datagram)
    }

    pub(super) fn finish(self) -> db::Result<()> {
        self.recorder.map_or(Ok(()), |(recorder, _)| recorder.finish(&[]).map(drop))
    }
}

fn since(origin: Instant) -> Micros {
    Micros(origin.elapsed().as_micros() as u64)
}
