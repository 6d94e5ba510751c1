//! Messages that came ahead of their object.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use acreplay_protocol::{Guid, Message};

use crate::journal::Journal;
use crate::{EventId, Limit, Owner};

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
}

impl HeldMessages {
    /// At the limit, the oldest message is dropped.
    pub(super) fn hold(
        &mut self,
        until: Guid,
        message: Arc<Message>,
        event: EventId,
        journal: &mut Journal,
    ) {
        let waiting = Arc::make_mut(&mut self.waiting);
        waiting.by_age.insert(event, (until, message));
        waiting.by_object.insert((until, event));
        if waiting.by_age.len() > Limit::HeldMessages.cap()
            && let Some((oldest, (guid, _))) = waiting.by_age.pop_first()
        {
            waiting.by_object.remove(&(guid, oldest));
            journal.limit(oldest, Some(Owner::Object(guid)), Limit::HeldMessages);
        }
    }

    pub(super) fn release(&mut self, guid: Guid) {
        let all = (guid, EventId(0))..=(guid, EventId(u64::MAX));
        while let Some(&(_, event)) = self.waiting.by_object.range(all.clone()).next() {
            let waiting = Arc::make_mut(&mut self.waiting);
            waiting.by_object.remove(&(guid, event));
            self.released
                .extend(waiting.by_age.remove(&event).map(|(_, message)| (message, event)));
        }
    }

    pub(super) fn next_released(&mut self) -> Option<(Arc<Message>, EventId)> {
        self.released.pop_front()
    }
}
