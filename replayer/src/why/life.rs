//! What the events say about an object, which the simulation may long have dropped.

use std::collections::BTreeMap;
use std::sync::Arc;

use acreplay_protocol::Guid;
use acreplay_protocol::kinds::plain;
use acreplay_sim::{Change, Event, EventId, EventKind, FrameNumber, Owner};

use super::{Chain, History, in_order};

/// Each event is the latest of its kind up to the moment.
#[derive(Default)]
pub(super) struct Life {
    pub(super) name: Option<Arc<str>>,
    pub(super) created: Option<FrameNumber>,
    pub(super) removed: Option<Event>,
    /// The first creation after the moment.
    pub(super) created_later: Option<Event>,
    pub(super) moved: Option<Event>,
    /// Since it was last created, as is `refused`.
    pub(super) ignored: Option<Event>,
    pub(super) refused: Option<Event>,
    /// The messages that still wait, each with the object that it waits for.
    pub(super) held: BTreeMap<EventId, Guid>,
    /// The one among those that would create it.
    pub(super) held_creation: Option<(EventId, Guid)>,
    /// The player's latest change of landblock.
    pub(super) streamed: Option<Event>,
}

impl Life {
    pub(super) fn of(history: &(impl History + ?Sized), guid: Guid, now: FrameNumber) -> Self {
        let mut life = Self::default();
        for event in in_order(history) {
            let is_own = event.kind.owner() == Some(Owner::Object(guid));
            if event.frame <= now {
                life.follow_world(&event);
                if is_own {
                    life.follow_object(&event);
                }
            } else if let (EventKind::ObjectCreated { name, .. }, true) = (&event.kind, is_own) {
                life.name.get_or_insert_with(|| name.clone());
                life.created_later = Some(event.into_owned());
                break;
            }
        }
        let mut held = life.held.iter().map(|(event, parent)| (*event, *parent));
        life.held_creation = held.find(|(event, _)| is_creation(&Chain::behind(history, *event)));
        life
    }

    fn follow_world(&mut self, event: &Event) {
        if let Some(cause) = event.cause {
            self.held.remove(&cause);
        }
        match event.kind {
            EventKind::ObjectCreated { guid, .. } => self.held.retain(|_, it| *it != guid),
            EventKind::LoggedOff { .. } => (self.held, self.streamed) = (BTreeMap::new(), None),
            EventKind::StreamCenter { .. } => self.streamed = Some(event.clone()),
            _ => {}
        }
    }

    fn follow_object(&mut self, event: &Event) {
        let latest = match &event.kind {
            EventKind::ObjectCreated { name, .. } => {
                (self.name, self.created) = (Some(name.clone()), Some(event.frame));
                (self.removed, self.moved, self.ignored, self.refused) = (None, None, None, None);
                return;
            }
            EventKind::MessageHeld { waiting_for, .. } => {
                self.held.insert(event.id, *waiting_for);
                return;
            }
            EventKind::ObjectRemoved { .. } => &mut self.removed,
            EventKind::ObjectUpdated { change: Change::Position | Change::Teleport, .. } => {
                &mut self.moved
            }
            EventKind::MessageIgnored { .. } => &mut self.ignored,
            EventKind::ScriptRefused { .. } => &mut self.refused,
            _ => return,
        };
        *latest = Some(event.clone());
    }
}

fn is_creation(chain: &Chain) -> bool {
    let root = chain.root().map(|root| &root.kind);
    matches!(
        root,
        Some(EventKind::Message { message: plain::CreateObject | plain::UpdateObject, .. })
    )
}

/// An object as it was first created.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Named {
    pub guid: Guid,
    pub name: Arc<str>,
    pub created: FrameNumber,
}

/// The objects with this name in any letter case, or failing that with a name that contains it.
/// In the order of their creation.
pub fn objects_named(history: &(impl History + ?Sized), wanted: &str) -> Vec<Named> {
    let wanted = wanted.trim().to_lowercase();
    let mut found = BTreeMap::new();
    for event in in_order(history) {
        if let EventKind::ObjectCreated { guid, name, .. } = &event.kind
            && name.to_lowercase().contains(&wanted)
        {
            let named = Named { guid: *guid, name: name.clone(), created: event.frame };
            found.entry(*guid).or_insert(named);
        }
    }
    let (exact, partial): (Vec<_>, Vec<_>) =
        found.into_values().partition(|it| it.name.to_lowercase() == wanted);
    let mut named = if exact.is_empty() { partial } else { exact };
    named.sort_by_key(|it| it.created);
    named
}
