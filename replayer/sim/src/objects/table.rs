//! The retained spawns, indexed by landblock, parent and container.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use acreplay_content::{RecordId, ScriptType};
use acreplay_protocol::{
    Appearance, Attachment, CellId, DataId, Guid, LandblockId, ObjectDescription, ObjectStamps,
    PhysicsState, Weenie,
};

use super::pursuit::Pursuit;
use super::track::Track;
use crate::actor::Intent;
use crate::{EventId, FrameNumber, NoEntity, ObjectKind};

/// The longest chain of objects holding objects.
pub(super) const MAX_PARENTS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub(crate) guid: Guid,
    pub(crate) name: Arc<str>,
    pub(crate) kind: ObjectKind,
    pub(crate) body: Body,
    pub(crate) appearance: Arc<Appearance>,
    pub(crate) state: PhysicsState,
    pub(crate) stamps: ObjectStamps,
    pub(crate) placement: Option<u32>,
    pub(crate) intent: Intent,
    pub(crate) pursuit: Option<Pursuit>,
    /// The speed of its latest run.
    pub(crate) run_rate: f32,
    /// `None` when it has no position of its own.
    pub(crate) track: Option<Track>,
    pub(crate) parent: Option<Attachment>,
    /// Only [`ObjectTable::set_container`] changes it.
    pub(crate) container: Option<Guid>,
    pub(crate) wielder: Option<Guid>,
    /// Its own, or that of whatever holds it. Only [`ObjectTable::set_cell`] changes it.
    pub(crate) cell: Option<CellId>,
    pub(crate) forgotten_at: Option<FrameNumber>,
    /// The latest decision on its render entity, and the reason if that was against one.
    pub(crate) withheld: Option<NoEntity>,
    pub(crate) entity_event: EventId,
    /// What last hid it or showed it.
    pub(crate) state_event: EventId,
}

/// What a description fixes for the life of an object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub(crate) setup: Option<RecordId>,
    pub(crate) motion_table: Option<RecordId>,
    pub(crate) script_table: Option<RecordId>,
    pub(crate) default_script: Option<(ScriptType, f32)>,
    pub(crate) scale: f32,
    pub(crate) translucency: f32,
}

impl Body {
    pub(super) fn of(description: &ObjectDescription) -> Self {
        let fields = &description.physics.fields;
        let record = |id: Option<DataId>| RecordId(id?.0).some();
        let intensity = fields.default_script_intensity.unwrap_or(0.0);
        Self {
            setup: record(fields.setup),
            motion_table: record(fields.motion_table),
            script_table: record(fields.script_table),
            default_script: fields.default_script.map(|it| (ScriptType(it), intensity)),
            scale: fields.scale.filter(|scale| scale.is_finite()).unwrap_or(1.0),
            translucency: fields.translucency.unwrap_or(0.0),
        }
    }
}

impl Object {
    /// Nowhere, as yet.
    pub(super) fn new(description: &ObjectDescription, created: EventId) -> Self {
        let mut object = Self {
            guid: description.guid,
            name: Arc::default(),
            kind: ObjectKind::Item,
            body: Body::of(description),
            appearance: Arc::new(description.appearance.clone()),
            state: description.physics.state,
            stamps: description.physics.stamps,
            placement: description.physics.fields.placement,
            intent: Intent::default(),
            pursuit: None,
            run_rate: 1.0,
            track: None,
            parent: None,
            container: None,
            wielder: None,
            cell: None,
            forgotten_at: None,
            withheld: None,
            entity_event: created,
            state_event: created,
        };
        object.describe(&description.weenie);
        object
    }

    pub(super) fn describe(&mut self, weenie: &Weenie) {
        const CREATURE: u32 = 0x10;
        const CONTAINER: u32 = 0x200;
        let marked = |bit: u32| weenie.description & bit != 0;
        self.kind = match weenie.item_type {
            _ if marked(Weenie::PLAYER) => ObjectKind::Player,
            _ if marked(Weenie::PORTAL) => ObjectKind::Portal,
            _ if marked(Weenie::LIFESTONE) => ObjectKind::Lifestone,
            _ if marked(Weenie::DOOR) => ObjectKind::Door,
            _ if marked(Weenie::CORPSE) => ObjectKind::Corpse,
            _ if self.state.contains(PhysicsState::MISSILE) => ObjectKind::Missile,
            CREATURE if marked(Weenie::ATTACKABLE) => ObjectKind::Creature,
            CREATURE => ObjectKind::Npc,
            CONTAINER => ObjectKind::Container,
            _ => ObjectKind::Item,
        };
        self.name = weenie.name.as_str().into();
        self.wielder = weenie.fields.wielder.filter(|guid| guid.0 != 0);
    }

    pub(crate) fn has_world_mesh(&self) -> bool {
        self.cell.is_some() && self.body.setup.is_some()
    }

    pub(crate) fn is_hidden(&self) -> bool {
        self.state.contains(PhysicsState::HIDDEN) || self.state.contains(PhysicsState::NO_DRAW)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ObjectTable {
    /// Shared with snapshots until they change.
    objects: BTreeMap<Guid, Arc<Object>>,
    by_block: BTreeSet<(LandblockId, Guid)>,
    by_parent: BTreeSet<(Guid, Guid)>,
    by_container: BTreeSet<(Guid, Guid)>,
    with_world_mesh: usize,
    /// Those that may have changed since they were last taken.
    changed: Vec<Guid>,
}

fn filed_under<K: Ord + Copy>(index: &BTreeSet<(K, Guid)>, key: K) -> impl Iterator<Item = Guid> {
    index.range((key, Guid(0))..=(key, Guid(u32::MAX))).map(|(_, guid)| *guid)
}

impl ObjectTable {
    pub(crate) fn len(&self) -> usize {
        self.objects.len()
    }

    pub(crate) fn with_world_mesh(&self) -> usize {
        self.with_world_mesh
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Object> {
        self.objects.values().map(|object| &**object)
    }

    pub(crate) fn get(&self, guid: Guid) -> Option<&Object> {
        self.objects.get(&guid).map(|object| &**object)
    }

    pub(super) fn get_mut(&mut self, guid: Guid) -> Option<&mut Object> {
        if self.changed.last() != Some(&guid) {
            self.changed.push(guid);
        }
        self.objects.get_mut(&guid).map(Arc::make_mut)
    }

    pub(crate) fn take_changed(&mut self) -> Vec<Guid> {
        std::mem::take(&mut self.changed)
    }

    pub(crate) fn in_block(&self, block: LandblockId) -> impl Iterator<Item = Guid> {
        filed_under(&self.by_block, block)
    }

    pub(crate) fn children(&self, parent: Guid) -> impl Iterator<Item = Guid> {
        filed_under(&self.by_parent, parent)
    }

    pub(super) fn contents(&self, container: Guid) -> impl Iterator<Item = Guid> {
        filed_under(&self.by_container, container)
    }

    /// The object, its parent, and so on up. One more than the longest chain allowed, at most.
    pub(crate) fn lineage(&self, guid: Guid) -> impl Iterator<Item = &Object> {
        std::iter::successors(self.get(guid), |child| self.get(child.parent?.guid))
            .take(MAX_PARENTS + 1)
    }

    /// The object and all that it holds, parents first.
    pub(super) fn family(&self, guid: Guid) -> Vec<Guid> {
        let mut family = vec![guid];
        let mut next = 0;
        while let Some(&parent) = family.get(next) {
            family.extend(self.children(parent));
            next += 1;
        }
        family
    }

    pub(super) fn insert(&mut self, object: Object) {
        self.changed.push(object.guid);
        self.objects.insert(object.guid, Arc::new(object));
    }

    /// Its children stay filed under its guid, in case it is created anew.
    pub(super) fn remove(&mut self, guid: Guid) {
        self.set_cell(guid, None);
        self.set_parent(guid, None);
        self.set_container(guid, None);
        self.objects.remove(&guid);
    }

    pub(super) fn set_parent(&mut self, guid: Guid, parent: Option<Attachment>) {
        let Some(object) = self.get_mut(guid) else { return };
        if let Some(old) = std::mem::replace(&mut object.parent, parent) {
            self.by_parent.remove(&(old.guid, guid));
        }
        self.by_parent.extend(parent.map(|new| (new.guid, guid)));
    }

    pub(super) fn set_container(&mut self, guid: Guid, container: Option<Guid>) {
        let Some(object) = self.get_mut(guid) else { return };
        if let Some(old) = std::mem::replace(&mut object.container, container) {
            self.by_container.remove(&(old, guid));
        }
        self.by_container.extend(container.map(|new| (new, guid)));
    }

    /// Where the wire last put the object, or the object at the top of its chain of parents.
    pub(super) fn cell_by_parents(&self, guid: Guid) -> Option<CellId> {
        let top = self.lineage(guid).last().filter(|top| top.parent.is_none())?;
        Some(top.track.as_ref()?.wire.cell)
    }

    pub(super) fn set_cell(&mut self, guid: Guid, cell: Option<CellId>) {
        if self.get(guid).is_some_and(|object| object.cell == cell) {
            return;
        }
        let Some(object) = self.get_mut(guid) else { return };
        let had_mesh = object.has_world_mesh();
        let old = std::mem::replace(&mut object.cell, cell);
        let has_mesh = object.has_world_mesh();
        self.with_world_mesh = self.with_world_mesh + usize::from(has_mesh) - usize::from(had_mesh);
        if let Some(old) = old {
            self.by_block.remove(&(old.landblock(), guid));
        }
        self.by_block.extend(cell.map(|cell| (cell.landblock(), guid)));
    }
}
