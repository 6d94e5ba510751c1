//! The fields of the message behind an event. The replay does not keep them, so this reads the
//! session beside it.

use std::borrow::Cow;

use acreplay_db::Session;
use acreplay_replayer::why::{History, fields_behind};
use acreplay_replayer::{Arrival, Traffic};
use acreplay_sim::{Event, EventId, EventKind};
use serde_json::Value;

use crate::Result;

pub(super) struct Messages {
    traffic: Traffic,
    latest: Option<Arrival>,
}

/// The events of one frame.
struct Frame<'a>(&'a [Event]);

impl History for Frame<'_> {
    fn event(&self, id: EventId) -> Option<Cow<'_, Event>> {
        let place = id.0.checked_sub(self.0.first()?.id.0)?;
        self.0.get(usize::try_from(place).ok()?).map(Cow::Borrowed)
    }
}

impl Messages {
    pub(super) fn new(session: &Session) -> Self {
        Self { traffic: Traffic::new(session), latest: None }
    }

    /// Events must come in order. `None` for one that is no message.
    pub(super) fn fields(&mut self, event: &Event, frame: &[Event]) -> Result<Option<Value>> {
        let (EventKind::Message { .. }, Some(datagram)) = (&event.kind, event.datagram) else {
            return Ok(None);
        };
        while self.latest.as_ref().is_none_or(|latest| latest.datagram < datagram)
            && let Some(arrival) = self.traffic.next()
        {
            self.latest = Some(arrival?);
        }
        let arrival = self.latest.as_ref().filter(|latest| latest.datagram == datagram);
        Ok(arrival.and_then(|arrival| fields_behind(arrival, event, &Frame(frame))))
    }
}
