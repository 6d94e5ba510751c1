//! Creating and removing objects.

use acreplay_protocol::{Attachment, DeleteObject, Guid, ObjectDescription, Stamp};

use super::table::Body;
use super::track::Track;
use super::{Applied, NotApplied, Object};
use crate::place::Place;
use crate::{Arrival, Change, EventId, EventKind, Ignored, Limit, NoEntity, Removal, Simulation};

fn container_in(description: &ObjectDescription) -> Option<Guid> {
    description.weenie.fields.container.filter(|guid| guid.0 != 0)
}

impl Simulation {
    /// The object, if a message for this instance of it can be applied now.
    pub(super) fn instance(
        &mut self,
        guid: Guid,
        instance: Stamp,
    ) -> Result<&mut Object, NotApplied> {
        let object = self.objects.get_mut(guid).ok_or(NotApplied::WaitingFor(guid))?;
        match object.stamps.instance {
            stored if instance.is_newer_than(stored) => Err(NotApplied::WaitingFor(guid)),
            stored if instance.is_older_than(stored) => Err(Ignored::OlderInstance.into()),
            _ => Ok(object),
        }
    }

    pub(super) fn create(
        &mut self,
        description: &ObjectDescription,
        anew: bool,
        cause: EventId,
    ) -> Applied {
        let (guid, physics) = (description.guid, &description.physics);
        let parent = physics.fields.parent.filter(|parent| parent.guid.0 != 0);
        if let Some(parent) = parent {
            self.check_parent(guid, parent.guid)?;
        }
        match self.objects.get(guid).map(|object| object.stamps.instance) {
            None if self.objects.len() >= Limit::Objects.cap() => {
                self.journal.limit(cause, None, Limit::Objects);
                return Ok(());
            }
            None => {}
            Some(stored) if anew || physics.stamps.instance.is_newer_than(stored) => {
                self.remove_object(guid, Removal::Replaced, cause);
            }
            Some(_) if self.is_guid_reused(description) => {
                self.remove_object(guid, Removal::Replaced, cause);
            }
            Some(stored) if physics.stamps.instance == stored => {
                self.describe_again(description, parent, cause);
                return Ok(());
            }
            Some(_) => return Err(Ignored::OlderInstance.into()),
        }
        self.spawn(description, parent, cause);
        self.held.release(guid);
        Ok(())
    }

    /// Whether a create is of another object than the one known by its guid. Servers recycle guids
    /// without raising the instance, and count on the client having forgotten the old object.
    fn is_guid_reused(&self, description: &ObjectDescription) -> bool {
        let Some(known) = self.objects.get(description.guid) else { return false };
        let is_gone = |guid: Guid| self.objects.get(guid).is_none() && !self.player.is(guid);
        let went_with_container =
            known.container.is_some_and(is_gone) && known.container != container_in(description);
        !self.settings.rules.forgets_unseen_objects()
            && known.stamps.instance == description.physics.stamps.instance
            && (went_with_container || known.body.setup != Body::of(description).setup)
    }

    fn spawn(
        &mut self,
        description: &ObjectDescription,
        parent: Option<Attachment>,
        cause: EventId,
    ) {
        let (guid, fields) = (description.guid, &description.physics.fields);
        let place = fields.position.map(Place::from);
        let kind = EventKind::ObjectCreated {
            guid,
            name: description.weenie.name.as_str().into(),
            setup: Body::of(description).setup,
            cell: place.map(|place| place.cell),
        };
        let event = self.journal.emit(cause, kind);
        self.objects.insert(Object::new(description, event));
        self.objects.set_parent(guid, parent);
        self.objects.set_container(guid, container_in(description));
        for child in fields.children.iter().flatten() {
            let known = self.objects.get(child.guid).is_some();
            if known && self.check_parent(child.guid, guid).is_ok() {
                self.objects.set_parent(child.guid, Some(Attachment { guid, ..*child }));
            }
        }
        match place.filter(|_| parent.is_none()) {
            Some(place) if self.player.is(guid) => {
                let before = self.player.track.as_ref().map(|track| track.wire.cell.landblock());
                let far = before != Some(place.cell.landblock());
                self.player.teleport = Some(description.physics.stamps.teleport);
                self.move_player(
                    place,
                    if far { Arrival::Teleport } else { Arrival::Server },
                    event,
                );
            }
            Some(place) => {
                let track = Track::new(place, self.ground(place.cell, event), self.journal.now);
                self.set_track(guid, Some(track));
                self.settle(guid, event);
            }
            None => self.settle(guid, event),
        }
        self.apply_described_vector(description);
        if fields.movement.as_ref().is_some_and(|initial| initial.movement.is_some()) {
            self.direct(crate::Owner::Object(guid), |actor, _| actor.forget_motion());
        }
        self.apply_described_movement(description, event);
    }

    /// The object is not created again. Each part of the description goes by its own stamp.
    fn describe_again(
        &mut self,
        description: &ObjectDescription,
        parent: Option<Attachment>,
        cause: EventId,
    ) {
        let (guid, physics) = (description.guid, &description.physics);
        let Some(object) = self.objects.get_mut(guid) else { return };
        object.describe(&description.weenie);
        let (new, stored) = (physics.stamps, &mut object.stamps);
        let [appearance, movement, state, vector] = [
            (new.appearance, &mut stored.appearance),
            (new.movement, &mut stored.movement),
            (new.state, &mut stored.state),
            (new.vector, &mut stored.vector),
        ]
        .map(|(new, stored)| super::updates::advance(stored, new).is_ok());
        self.objects.set_container(guid, container_in(description));
        let event = self.report(guid, Change::Description, cause);
        if appearance {
            self.set_appearance(guid, &description.appearance, event);
        }
        self.apply_described_position(description, parent, event);
        if movement {
            self.apply_described_movement(description, event);
        }
        if state {
            self.set_state(guid, physics.state, event);
        }
        if vector {
            self.apply_described_vector(description);
        }
        self.check_view(guid, event);
    }

    pub(super) fn delete(&mut self, message: &DeleteObject, cause: EventId) -> Applied {
        if self.player.is(message.guid) {
            return Err(Ignored::IsPlayer.into());
        }
        if !self.settings.rules.holds_deletes_of_unknown_objects() {
            self.objects.get(message.guid).ok_or(Ignored::UnknownObject)?;
        }
        self.instance(message.guid, message.instance)?;
        self.remove_object(message.guid, Removal::Deleted, cause);
        Ok(())
    }

    pub(super) fn remove_from_inventory(&mut self, guid: Guid, cause: EventId) -> Applied {
        if self.player.is(guid) {
            return Err(Ignored::IsPlayer.into());
        }
        self.objects.get(guid).ok_or(Ignored::UnknownObject)?;
        self.remove_object(guid, Removal::InventoryRemoved, cause);
        Ok(())
    }

    pub(super) fn remove_object(&mut self, guid: Guid, reason: Removal, cause: EventId) {
        let event = self.journal.emit(cause, EventKind::ObjectRemoved { guid, reason });
        self.drop_entity(guid, NoEntity::Removed, event);
        self.stop_forgetting(guid);
        self.objects.remove(guid);
        if matches!(reason, Removal::Replaced | Removal::LoggedOff) {
            return;
        }
        self.lose_sight_of_contents(guid, event);
        for child in self.objects.children(guid).collect::<Vec<_>>() {
            if reason == Removal::Forgotten {
                self.remove_object(child, reason, event);
            } else {
                self.leave_world(child, Change::Orphaned, event);
            }
        }
    }
}
