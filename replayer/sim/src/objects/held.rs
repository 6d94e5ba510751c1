//! Messages that came ahead of their object.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use acreplay_protocol::{Guid, Message};

use super::subject;
use crate::journal::Journal;
use crate::{EventId, EventKind, FrameNumber, Ignored, Limit, Owner};

/// Retail drops all that it holds for a guid this long after the latest such message.
const EXPIRE_AFTER_FRAMES: u64 = 25 * FrameNumber::PER_SECOND;

/// Each message is filed under the event that says it is held.
#[derive(Clone, Debug, Default)]
pub(crate) struct HeldMessages {
    /// Shared with snapshots while nothing is held or released.
    waiting: Arc<Waiting>,
    released: VecDeque<(Arc<Message>, EventId)>,
}

#[derive(Clone, Debug, Default)]
struct Waiting {
    by_age: BTreeMap<EventId, (Guid, Arc<Message>)>,
    by_object: BTreeSet<(Guid, EventId)>,
    /// The messages whose own 25 s have not passed, oldest first. Some may be released already.
    timers: VecDeque<(FrameNumber, Guid, EventId)>,
}

impl Waiting {
    /// Oldest first.
    fn held_for(&self, guid: Guid) -> impl DoubleEndedIterator<Item = EventId> {
        self.by_object.range((guid, EventId(0))..=(guid, EventId(u64::MAX))).map(|it| it.1)
    }
}

impl HeldMessages {
    /// At the limit, the oldest message is dropped.
    pub(super) fn hold(
        &mut self,
        waiting_for: Guid,
        message: Arc<Message>,
        event: EventId,
        journal: &mut Journal,
    ) {
        let waiting = Arc::make_mut(&mut self.waiting);
        waiting.by_age.insert(event, (waiting_for, message));
        waiting.by_object.insert((waiting_for, event));
        let deadline = FrameNumber(journal.now.0 + EXPIRE_AFTER_FRAMES);
        waiting.timers.push_back((deadline, waiting_for, event));
        if waiting.by_age.len() > Limit::HeldMessages.cap()
            && let Some((oldest, (guid, _))) = waiting.by_age.pop_first()
        {
            waiting.by_object.remove(&(guid, oldest));
            journal.limit(oldest, Some(Owner::Object(guid)), Limit::HeldMessages);
        }
    }

    fn take_oldest(&mut self, guid: Guid) -> Option<(Arc<Message>, EventId)> {
        let event = self.waiting.held_for(guid).next()?;
        let waiting = Arc::make_mut(&mut self.waiting);
        waiting.by_object.remove(&(guid, event));
        Some((waiting.by_age.remove(&event)?.1, event))
    }

    pub(super) fn release(&mut self, guid: Guid) {
        while let Some(held) = self.take_oldest(guid) {
            self.released.push_back(held);
        }
    }

    pub(super) fn next_released(&mut self) -> Option<(Arc<Message>, EventId)> {
        self.released.pop_front()
    }

    /// Drops the messages for every guid whose latest one has waited for 25 s.
    pub(crate) fn expire(&mut self, journal: &mut Journal) {
        while let Some(&(deadline, guid, event)) = self.waiting.timers.front()
            && deadline <= journal.now
        {
            Arc::make_mut(&mut self.waiting).timers.pop_front();
            if self.waiting.held_for(guid).next_back() != Some(event) {
                continue;
            }
            while let Some((message, cause)) = self.take_oldest(guid) {
                let (guid, reason) = (subject(&message), Ignored::Expired);
                journal.emit(cause, EventKind::MessageIgnored { guid, reason });
            }
        }
    }
}
