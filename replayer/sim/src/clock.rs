//! The game-world clock: set by syncs, and advanced by frames in between.

use acreplay_protocol::Sender;

use crate::calendar::{Calendar, TimeOfDay};
use crate::journal::Journal;
use crate::{EventId, EventKind, FrameNumber, Settings, SyncDecision};

/// Retail's clock ended near 5e8.
const LATEST_TIME: f64 = 1e12;

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pub(crate) calendar: Calendar,
    sync: Option<Sync>,
    heard_server: bool,
    overridden: Option<(f32, EventId)>,
}

#[derive(Clone, Copy, Debug)]
struct Sync {
    server_time: f64,
    frame: FrameNumber,
    event: EventId,
}

impl Clock {
    pub(crate) fn new(calendar: Calendar) -> Self {
        Self { calendar, sync: None, heard_server: false, overridden: None }
    }

    pub(crate) fn server_time(&self, now: FrameNumber, settings: &Settings) -> Option<f64> {
        let sync = self.sync?;
        Some(sync.server_time + now.seconds_since(sync.frame) * settings.clock_rate)
    }

    /// With the pin or the override in place of the clock's own fraction.
    pub(crate) fn time_of_day(&self, now: FrameNumber, settings: &Settings) -> Option<TimeOfDay> {
        let time = self.calendar.time_of_day(self.server_time(now, settings)?);
        let forced = settings.pin_time.or(self.overridden.map(|(fraction, _)| fraction));
        Some(TimeOfDay { fraction: forced.unwrap_or(time.fraction), ..time })
    }

    /// The event that the present time follows from.
    pub(crate) fn cause(&self) -> Option<EventId> {
        Some(self.overridden.map_or(self.sync?.event, |(_, event)| event))
    }

    pub(crate) fn sync(
        &mut self,
        datagram: u64,
        sender: Sender,
        server_time: f64,
        settings: &Settings,
        journal: &mut Journal,
    ) {
        // A client's sync is its own estimate: of use only to a capture that began mid-play.
        if sender == Sender::Client && self.heard_server {
            return;
        }
        let correction = self.server_time(journal.now, settings).map(|own| server_time - own);
        let decision = match correction {
            _ if !(0.0..LATEST_TIME).contains(&server_time) => SyncDecision::Invalid,
            None => SyncDecision::Set,
            Some(ahead) if ahead < 0.0 && !settings.rules.clock_goes_back() => SyncDecision::Behind,
            Some(_) => SyncDecision::Followed,
        };
        let correction = correction.map(|seconds| (seconds * 1e6).round() / 1e6);
        let kind = EventKind::ClockSync { sender, server_time, correction, decision };
        let event = journal.root(Some(datagram), kind);
        if matches!(decision, SyncDecision::Set | SyncDecision::Followed) {
            self.sync = Some(Sync { server_time, frame: journal.now, event });
        }
        if sender == Sender::Server && decision != SyncDecision::Invalid {
            self.heard_server = true;
            if self.overridden.take().is_some() {
                journal.emit(event, EventKind::TimeOverride { fraction: None });
            }
        }
    }

    pub(crate) fn override_time(&mut self, fraction: f32, journal: &mut Journal) {
        let event = journal.root(None, EventKind::TimeOverride { fraction: Some(fraction) });
        self.overridden = Some((fraction, event));
    }
}
