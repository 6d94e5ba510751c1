//! Events filed by what they are about.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use acreplay_content::RecordId;
use acreplay_protocol::{Guid, LandblockId};
use acreplay_sim::{EmitterId, Event, EventId, EventKind, FrameNumber, Owner, Subsystem};

use super::position;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Subject {
    Owner(Owner),
    /// A script, an emitter's description, a model or a sound.
    Record(RecordId),
    Landblock(LandblockId),
    /// One of [`EventKind::NAMES`].
    Kind(&'static str),
    Subsystem(Subsystem),
}

/// A guid that some event names, whether or not it was ever created.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KnownObject {
    pub guid: Guid,
    /// The latest that it was created with.
    pub name: Option<Arc<str>>,
}

#[derive(Default)]
pub struct Catalog {
    subjects: BTreeMap<Subject, Vec<EventId>>,
    objects: Vec<KnownObject>,
    object_places: BTreeMap<Guid, usize>,
    removals: BTreeMap<(Guid, FrameNumber), EventId>,
    /// For each event.
    triggers: Vec<EventId>,
    /// The creation of each live emitter.
    alive: BTreeMap<(Owner, EmitterId), EventId>,
    /// An emitter's creation, with each later event about it.
    lives: BTreeSet<(EventId, EventId)>,
}

impl Catalog {
    pub(super) fn observe(&mut self, event: &Event) {
        for subject in subjects(&event.kind) {
            self.subjects.entry(subject).or_default().push(event.id);
        }
        let inherited = event.cause.filter(|_| is_machinery(&event.kind));
        self.triggers.push(inherited.map_or(event.id, |cause| self.trigger(cause)));
        self.note_object(event);
        self.note_emitter(event);
    }

    fn note_object(&mut self, event: &Event) {
        let Some(Owner::Object(guid)) = event.kind.owner() else { return };
        let place = *self.object_places.entry(guid).or_insert_with(|| {
            self.objects.push(KnownObject { guid, name: None });
            self.objects.len() - 1
        });
        match &event.kind {
            EventKind::ObjectCreated { name, .. } => self.objects[place].name = Some(name.clone()),
            EventKind::ObjectRemoved { .. } => {
                self.removals.extend([((guid, event.frame), event.id)])
            }
            _ => {}
        }
    }

    fn note_emitter(&mut self, event: &Event) {
        let created = match event.kind {
            EventKind::EmitterCreated { owner, emitter, .. } => {
                self.alive.insert((owner, emitter), event.id);
                None
            }
            EventKind::EmitterStopped { owner, emitter, .. }
            | EventKind::EmitterRange { owner, emitter, .. } => {
                self.alive.get(&(owner, emitter)).copied()
            }
            EventKind::EmitterRemoved { owner, emitter, .. } => {
                self.alive.remove(&(owner, emitter))
            }
            _ => None,
        };
        self.lives.extend(created.map(|created| (created, event.id)));
    }

    /// In order.
    pub fn about(&self, subject: Subject) -> &[EventId] {
        self.subjects.get(&subject).map_or(&[], Vec::as_slice)
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.subjects.keys().copied()
    }

    /// In the order that they are first named.
    pub fn objects(&self) -> &[KnownObject] {
        &self.objects
    }

    /// Its place in [`Catalog::objects`].
    pub fn place_of(&self, guid: Guid) -> Option<usize> {
        self.object_places.get(&guid).copied()
    }

    pub fn name_of(&self, guid: Guid) -> Option<&str> {
        self.objects[self.place_of(guid)?].name.as_deref()
    }

    /// The latest removal of an object on or before a frame.
    pub fn last_removal(&self, guid: Guid, frame: FrameNumber) -> Option<EventId> {
        self.removals.range((guid, FrameNumber(0))..=(guid, frame)).next_back().map(|(_, id)| *id)
    }

    /// The nearest of an event and its causes that is not script machinery: a message, a sky
    /// transition, a day group, a block load or a rehydration.
    pub fn trigger(&self, event: EventId) -> EventId {
        position(event).and_then(|place| self.triggers.get(place)).copied().unwrap_or(event)
    }

    /// What happens to an emitter after the event that created it.
    pub fn life_of(&self, created: EventId) -> impl DoubleEndedIterator<Item = EventId> {
        self.lives.range((created, created)..=(created, EventId(u64::MAX))).map(|(_, later)| *later)
    }
}

/// What merely carries a trigger through to its emitters.
fn is_machinery(kind: &EventKind) -> bool {
    matches!(kind.subsystem(), Some(Subsystem::Scripts | Subsystem::Emitters))
        || matches!(kind, EventKind::SkyObjectCreated { .. } | EventKind::EntityBuilt { .. })
}

fn subjects(kind: &EventKind) -> impl Iterator<Item = Subject> {
    let named = match *kind {
        EventKind::Unresolved { record, .. }
        | EventKind::ObjectCreated { setup: Some(record), .. }
        | EventKind::SkyObjectCreated { model: record, .. }
        | EventKind::SkyObjectDestroyed { model: record, .. }
        | EventKind::ScriptQueued { script: record, .. }
        | EventKind::ScriptRefused { script: Some(record), .. }
        | EventKind::Hook { script: record, .. }
        | EventKind::CallPes { script: record, .. }
        | EventKind::Sound { wave: Some(record), .. }
        | EventKind::EmitterCreated { info: record, .. }
        | EventKind::EmitterRefused { info: record, .. } => Some(Subject::Record(record)),
        EventKind::StreamCenter { landblock, .. }
        | EventKind::BlockTier { landblock, .. }
        | EventKind::BlockStatics { landblock, .. }
        | EventKind::Rehydration { landblock, .. } => Some(Subject::Landblock(landblock)),
        _ => None,
    };
    let (owner, subsystem) = (kind.owner().map(Subject::Owner), kind.subsystem());
    [Some(Subject::Kind(kind.name())), owner, named, subsystem.map(Subject::Subsystem)]
        .into_iter()
        .flatten()
}
