//! An hour in which nothing is heard: the capture was paused, or the client was not running.
//!
//! A live connection has a clock sync every 20 s. The land unloads and the sky stops, so that such a
//! gap adds nothing to the counts and costs nothing to replay. The objects stay known.

use crate::{EventId, FrameNumber, Simulation, TierReason};

const SILENT_AFTER_FRAMES: u64 = 3600 * FrameNumber::PER_SECOND;

/// The latest message or clock sync. `None` before the first, and once an hour has passed.
pub(crate) type LastHeard = Option<(FrameNumber, EventId)>;

impl Simulation {
    /// Call after a frame's inputs.
    pub(crate) fn follow_silence(&mut self) {
        let now = self.journal.now;
        if let Some(event) = self.journal.events.iter().rfind(|event| event.datagram.is_some()) {
            let event = event.id;
            let was_silent = self.last_heard.replace((now, event)).is_none();
            let is_unloaded = was_silent && self.streaming.center().is_none();
            if let Some(track) = self.player.track.as_ref().filter(|_| is_unloaded) {
                self.stream(track.wire.cell, true, event);
            }
        } else if let Some((_, event)) =
            self.last_heard.take_if(|(frame, _)| now.0 - frame.0 == SILENT_AFTER_FRAMES)
        {
            self.unload_everything(TierReason::Silence, event);
        }
    }

    /// The first frame not yet simulated on which anything can happen without an input.
    #[doc(hidden)]
    pub fn next_busy_frame(&self) -> FrameNumber {
        let next = FrameNumber(self.frames());
        if self.last_heard.is_some() {
            return next;
        }
        let overridden = self.settings.override_time.map(|it| it.frame).filter(|it| *it >= next);
        let due = [overridden, self.schedule.next_due(), self.view.next_due()];
        due.into_iter().flatten().min().unwrap_or(FrameNumber::NEVER).max(next)
    }

    /// As stepping without inputs through the frames before `until`, stopping short of a busy one.
    #[doc(hidden)]
    pub fn skip_idle_frames(&mut self, until: FrameNumber) {
        let end = until.min(self.next_busy_frame()).0;
        if end > self.frames {
            self.frames = end - 1;
            self.step([]);
        }
    }
}
