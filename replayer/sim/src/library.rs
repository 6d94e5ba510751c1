//! The simulation's door to the content. It lists every record asked for, missing ones too.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use acreplay_content::{
    Content, DatFile, LandBlock, PhysicsScript, RecordId, RecordKey, RecordType, Region, TimedHook,
    Unresolved,
};
use acreplay_protocol::LandblockId;

use crate::journal::Journal;
use crate::{EventId, EventKind};

#[derive(Clone, Debug)]
pub(crate) struct Library {
    /// Going to it directly leaves no trace, which is for whatever only looks at the simulation.
    pub(crate) content: Content,
    pub(crate) region: Result<Arc<Region>, Unresolved>,
    /// Whether each record resolved. Shared with snapshots until it grows.
    asked: Arc<BTreeMap<RecordKey, bool>>,
    reported: Arc<BTreeSet<RecordKey>>,
    scripts: Arc<BTreeMap<RecordId, Arc<Script>>>,
}

/// A PhysicsScript with its hooks in order of time, and in file order where times tie.
#[derive(Debug)]
pub(crate) struct Script {
    pub(crate) id: RecordId,
    pub(crate) hooks: Vec<TimedHook>,
}

impl Script {
    fn sorted(record: &PhysicsScript) -> Self {
        let mut hooks = record.hooks.clone();
        for hook in &mut hooks {
            // Also turns a time that is not a number into 0.
            hook.seconds = if hook.seconds > 0.0 { hook.seconds } else { 0.0 };
        }
        hooks.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Self { id: record.id, hooks }
    }

    pub(crate) fn length(&self) -> f64 {
        self.hooks.last().map_or(0.0, |hook| hook.seconds)
    }
}

impl Library {
    pub(crate) fn new(content: Content) -> Self {
        let region = content.get::<Region>(RecordId::REGION);
        let asked = BTreeMap::from([(Region::key(RecordId::REGION), region.is_ok())]);
        Self {
            content,
            region,
            asked: Arc::new(asked),
            reported: Arc::default(),
            scripts: Arc::default(),
        }
    }

    pub(crate) fn region(&self) -> Option<&Arc<Region>> {
        self.region.as_ref().ok()
    }

    pub(crate) fn asked(&self) -> impl Iterator<Item = (RecordKey, bool)> {
        self.asked.iter().map(|(key, resolved)| (*key, *resolved))
    }

    /// `None` for an id of 0, which asks for nothing.
    pub(crate) fn get<T: RecordType>(
        &mut self,
        id: RecordId,
        journal: &mut Journal,
        cause: EventId,
    ) -> Option<Arc<T>> {
        let record = self.content.get::<T>(id.some()?);
        self.note(T::key(id), record.as_ref().err(), journal, cause);
        record.ok()
    }

    /// Asks for a record that only a picture needs, without decoding it.
    pub(crate) fn mention(&mut self, id: RecordId, journal: &mut Journal, cause: EventId) {
        let key = RecordKey::portal(id);
        if !id.is_none() && !self.asked.contains_key(&key) {
            let missing = self.content.hash(key).is_none().then_some(Unresolved::Missing(key));
            self.note(key, missing.as_ref(), journal, cause);
        }
    }

    pub(crate) fn terrain(
        &mut self,
        block: LandblockId,
        journal: &mut Journal,
        cause: EventId,
    ) -> Option<Arc<LandBlock>> {
        self.get(RecordId(block.get()), journal, cause)
    }

    pub(crate) fn script(
        &mut self,
        id: RecordId,
        journal: &mut Journal,
        cause: EventId,
    ) -> Option<Arc<Script>> {
        if let Some(script) = self.scripts.get(&id) {
            return Some(script.clone());
        }
        let script = Arc::new(Script::sorted(&*self.get::<PhysicsScript>(id, journal, cause)?));
        Arc::make_mut(&mut self.scripts).insert(id, script.clone());
        Some(script)
    }

    pub(crate) fn note(
        &mut self,
        key: RecordKey,
        problem: Option<&Unresolved>,
        journal: &mut Journal,
        cause: EventId,
    ) {
        if !self.asked.contains_key(&key) {
            Arc::make_mut(&mut self.asked).insert(key, problem.is_none());
        }
        let damage = match problem {
            None => return,
            // Without DATs every landblock is missing, and hundreds load at a time.
            Some(Unresolved::Missing(_)) if key.file == DatFile::Cell => return,
            Some(_) if self.reported.contains(&key) => return,
            Some(Unresolved::Damaged(damage)) => Some(damage.to_string().into()),
            Some(_) => None,
        };
        Arc::make_mut(&mut self.reported).insert(key);
        journal.emit(cause, EventKind::Unresolved { file: key.file, record: key.id, damage });
    }
}
