//! Render entities: which objects have one, and rebuilding them from the retained spawns.
//!
//! The server does not send again what it thinks the client still knows, so a block that reloads
//! stays empty unless the client rehydrates it.

use acreplay_protocol::{Guid, LandblockId, PhysicsState};

use super::Object;
use crate::actor::Actor;
use crate::{
    EventId, EventKind, NoEntity, Owner, Rehydration, Simulation, Skipped, Surroundings, Tier,
};

impl Simulation {
    /// The player, or something that the player holds.
    pub(super) fn is_with_player(&self, guid: Guid) -> bool {
        self.objects.lineage(guid).any(|object| self.player.is(object.guid))
    }

    /// Why an object should have no render entity now.
    fn withholding(&self, object: &Object) -> Option<NoEntity> {
        let Some(cell) = object.cell else {
            let contained = object.container.is_some();
            return Some(if contained { NoEntity::InContainer } else { NoEntity::NoPosition });
        };
        if object.body.setup.is_none() {
            return Some(NoEntity::NoSetup);
        }
        if self.streaming.tier(cell.landblock()) == Tier::Near || self.is_with_player(object.guid) {
            return None;
        }
        Some(match self.streaming.surroundings() {
            None | Some(Surroundings::Landscape) => NoEntity::BlockNotNear,
            Some(_) => NoEntity::Collapsed,
        })
    }

    /// Files an object, and all that it holds, under the cell that it is now in.
    pub(super) fn file(&mut self, guid: Guid) -> Vec<Guid> {
        let family = self.objects.family(guid);
        for &member in &family {
            self.objects.set_cell(member, self.objects.cell_by_parents(member));
        }
        family
    }

    /// Call when an object's position, parent or container has changed.
    pub(super) fn settle(&mut self, guid: Guid, cause: EventId) {
        for member in self.file(guid) {
            self.check_view(member, cause);
            self.review_entity(member, cause);
        }
    }

    fn review_entity(&mut self, guid: Guid, cause: EventId) {
        let Some(object) = self.objects.get(guid) else { return };
        let owner = Owner::Object(guid);
        match (self.withholding(object), self.schedule.get(owner).is_some()) {
            (None, true) => self.schedule.wake(owner, self.journal.now),
            (None, false) => self.build_entity(guid, cause),
            (Some(reason), true) => self.drop_entity(guid, reason, cause),
            (Some(reason), false) if object.withheld == Some(reason) => {}
            (Some(reason), false) => {
                let event = self.journal.emit(cause, EventKind::EntityWithheld { guid, reason });
                self.note_decision(guid, Some(reason), event);
            }
        }
    }

    fn note_decision(&mut self, guid: Guid, withheld: Option<NoEntity>, event: EventId) {
        if let Some(object) = self.objects.get_mut(guid) {
            (object.withheld, object.entity_event) = (withheld, event);
        }
    }

    fn build_entity(&mut self, guid: Guid, cause: EventId) {
        let Some(object) = self.objects.get(guid).cloned() else { return };
        let (body, context) = (object.body, &mut self.context());
        let mut actor =
            Actor::new(Owner::Object(guid), body.setup.unwrap_or_default(), context, cause);
        let placeholder = actor.model.is_unresolved();
        let event = context.journal.emit(cause, EventKind::EntityBuilt { guid, placeholder });
        actor.placement = object.placement;
        actor.script_table = body.script_table;
        actor.default_script = body.default_script;
        actor.look.scale = body.scale;
        actor.look.least_translucency = body.translucency;
        actor.look.lights_on = object.state.contains(PhysicsState::LIGHTING_ON);
        actor.wear(&object.appearance, context, event);
        actor.start(None, context, event);
        actor.set_motion_table(body.motion_table, context, event);
        actor.perform(&object.intent, context, event);
        self.schedule.add(actor, self.journal.now);
        self.note_decision(guid, None, event);
        self.objects.get_mut(guid).into_iter().for_each(|object| object.pursuit = None);
    }

    pub(super) fn drop_entity(&mut self, guid: Guid, reason: NoEntity, cause: EventId) {
        if self.schedule.get(Owner::Object(guid)).is_some() {
            let event = self.journal.emit(cause, EventKind::EntityDropped { guid, reason });
            self.dismiss(Owner::Object(guid), event);
            self.note_decision(guid, Some(reason), event);
        }
    }

    /// For a block that has left Near. Its spawns are kept.
    pub(crate) fn drop_entities(&mut self, block: LandblockId, cause: EventId) {
        for guid in self.objects.in_block(block).collect::<Vec<_>>() {
            self.review_entity(guid, cause);
        }
    }

    /// Counts the spawns outside a block from the table's totals, without going through them.
    pub(crate) fn spawns_outside(&self, block: LandblockId) -> Skipped {
        let inside = || self.objects.in_block(block).filter_map(|guid| self.objects.get(guid));
        let with_mesh =
            self.objects.with_world_mesh() - inside().filter(|it| it.has_world_mesh()).count();
        let player = self.player.guid.and_then(|guid| self.objects.get(guid));
        let elsewhere =
            |it: &Object| it.has_world_mesh() && it.cell.map(LandblockId::from) != Some(block);
        let player = usize::from(player.is_some_and(elsewhere));
        Skipped {
            no_world_mesh: self.objects.len() - inside().count() - with_mesh,
            player,
            other_landblock: with_mesh - player,
        }
    }

    /// For a block that has entered Near.
    pub(crate) fn rehydrate(&mut self, landblock: LandblockId, cause: EventId) {
        for guid in self.objects.in_block(landblock).collect::<Vec<_>>() {
            let decision = if !self.objects.get(guid).is_some_and(Object::has_world_mesh) {
                Rehydration::NoWorldMesh
            } else if self.player.is(guid) {
                Rehydration::Player
            } else if self.schedule.get(Owner::Object(guid)).is_some() {
                Rehydration::AlreadyPresent
            } else {
                Rehydration::Rehydrated
            };
            let event =
                self.journal.emit(cause, EventKind::Rehydration { guid, landblock, decision });
            if decision == Rehydration::Rehydrated {
                self.build_entity(guid, event);
            }
        }
    }
}
