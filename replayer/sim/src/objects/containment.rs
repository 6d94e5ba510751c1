//! Parents, containers and wielders.

use acreplay_protocol::{
    Attachment, EventBody, GameEvent, Guid, GuidProperty, ParentEvent, PickupEvent,
};

use super::table::MAX_PARENTS;
use super::updates::advance;
use super::{Applied, NotApplied};
use crate::{Change, EventId, Ignored, Owner, Simulation};

pub(super) fn concerns(property: &GuidProperty) -> bool {
    [GuidProperty::CONTAINER, GuidProperty::WIELDER].contains(&property.key)
}

impl Simulation {
    pub(super) fn check_parent(&self, child: Guid, parent: Guid) -> Applied {
        if self.player.is(child) {
            return Err(Ignored::IsPlayer.into());
        }
        let above: Vec<Guid> = self.objects.lineage(parent).map(|object| object.guid).collect();
        let depth_below =
            |guid| self.objects.lineage(guid).take_while(|it| it.guid != child).count();
        let below = self.objects.family(child).into_iter().skip(1).map(depth_below).max();
        if child == parent
            || above.contains(&child)
            || above.len() + below.unwrap_or(0) > MAX_PARENTS
        {
            return Err(Ignored::ParentLoop.into());
        }
        if above.is_empty() { Err(NotApplied::WaitingFor(parent)) } else { Ok(()) }
    }

    pub(super) fn update_parent(&mut self, message: &ParentEvent, cause: EventId) -> Applied {
        let &ParentEvent { parent, child, location, placement, .. } = message;
        self.instance(parent, message.parent_instance)?;
        self.check_parent(child, parent)?;
        let object = self.objects.get_mut(child).ok_or(NotApplied::WaitingFor(child))?;
        advance(&mut object.stamps.position, message.child_position_stamp)?;
        self.attach(child, Attachment { guid: parent, location }, Some(placement), cause);
        Ok(())
    }

    pub(super) fn attach(
        &mut self,
        child: Guid,
        to: Attachment,
        placement: Option<u32>,
        cause: EventId,
    ) {
        let Some(object) = self.objects.get_mut(child) else { return };
        object.track = None;
        self.objects.set_container(child, None);
        self.objects.set_parent(child, Some(to));
        self.set_placement(child, placement);
        let event = self.report(child, Change::Parent, cause);
        self.settle(child, event);
    }

    pub(super) fn set_placement(&mut self, guid: Guid, placement: Option<u32>) {
        if let Some(object) = self.objects.get_mut(guid).filter(|it| it.placement != placement) {
            object.placement = placement;
            self.direct(Owner::Object(guid), |actor, _| actor.placement = placement);
        }
    }

    pub(super) fn pick_up(&mut self, message: &PickupEvent, cause: EventId) -> Applied {
        let stamps = &mut self.instance(message.guid, message.instance)?.stamps;
        advance(&mut stamps.position, message.position_stamp)?;
        self.leave_world(message.guid, Change::Pickup, cause);
        Ok(())
    }

    /// The object stays known.
    pub(super) fn leave_world(&mut self, guid: Guid, change: Change, cause: EventId) {
        self.objects.set_parent(guid, None);
        self.set_track(guid, None);
        let event = self.report(guid, change, cause);
        self.settle(guid, event);
    }

    pub(super) fn update_guid_property(
        &mut self,
        property: &GuidProperty,
        cause: EventId,
    ) -> Applied {
        let value = Some(property.value).filter(|guid| guid.0 != 0);
        if property.key == GuidProperty::CONTAINER {
            self.set_container(property.guid, value, cause)
        } else {
            self.set_wielder(property.guid, value, cause)
        }
    }

    pub(super) fn update_inventory(&mut self, event: &GameEvent, cause: EventId) -> Applied {
        match &event.body {
            EventBody::PutInContainer(put) => {
                self.set_container(put.item, Some(put.container), cause)
            }
            EventBody::ItemDropped(item) => self.set_container(*item, None, cause),
            EventBody::InventoryRemove(item) => self.remove_from_inventory(*item, cause),
            EventBody::ContainerClosed(container) => {
                let holder = self.objects.get(*container).and_then(|it| it.container);
                if !self.player.is(holder.unwrap_or(*container)) {
                    self.lose_sight_of_contents(*container, cause);
                }
                Ok(())
            }
            EventBody::Wield(wield) => self.set_wielder(wield.item, Some(event.guid), cause),
            EventBody::ContainerContents(contents) => {
                for item in &contents.items {
                    // The list usually comes first, and each item's description then says the same.
                    let _ = self.set_container(item.guid, Some(contents.container), cause);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn set_container(&mut self, guid: Guid, container: Option<Guid>, cause: EventId) -> Applied {
        self.objects.get(guid).ok_or(Ignored::UnknownObject)?;
        self.objects.set_container(guid, container);
        if container.is_some() {
            self.leave_world(guid, Change::Contained, cause);
        } else {
            let event = self.report(guid, Change::Uncontained, cause);
            self.settle(guid, event);
        }
        Ok(())
    }

    fn set_wielder(&mut self, guid: Guid, wielder: Option<Guid>, cause: EventId) -> Applied {
        self.objects.get_mut(guid).ok_or(Ignored::UnknownObject)?.wielder = wielder;
        if wielder.is_some() {
            self.objects.set_container(guid, None);
        }
        let event = self.report(guid, Change::Wielder, cause);
        self.settle(guid, event);
        Ok(())
    }
}
