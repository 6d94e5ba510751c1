//! The objects that the server has told the client about, and the player among them.

mod applied;
mod containment;
mod entities;
mod ground;
mod held;
mod lifecycle;
mod movement;
mod player;
mod pursuit;
mod stand_in;
mod table;
mod track;
mod updates;
mod view;

use std::sync::Arc;

use acreplay_protocol::kinds::{action, plain};
use acreplay_protocol::{EventBody, Guid, Message, MessageKind, Sender};

pub(crate) use self::held::HeldMessages;
pub(crate) use self::player::Player;
pub use self::stand_in::StandIn;
pub(crate) use self::table::{Object, ObjectTable};
pub(crate) use self::track::Track;
pub(crate) use self::view::View;
use crate::{EventId, EventKind, Ignored, Simulation};

/// Why a message was not applied.
#[derive(Clone, Copy, Debug, derive_more::From)]
enum NotApplied {
    /// It is held, and tried again once this object has been created.
    WaitingFor(Guid),
    Ignored(Ignored),
}

type Applied = Result<(), NotApplied>;

/// The object that a message is about.
pub fn subject(message: &Message) -> Option<Guid> {
    Some(match message {
        Message::CreateObject(it) | Message::UpdateObject(it) => it.guid,
        Message::PlayerCreate(it) => it.guid,
        Message::DeleteObject(it) => it.guid,
        Message::InventoryRemove(it) => it.guid,
        Message::UpdatePosition(it) => it.guid,
        Message::PositionAndMovement(it) => it.guid,
        Message::MovementEvent(it) => it.guid,
        Message::VectorUpdate(it) => it.guid,
        Message::ParentEvent(it) => it.child,
        Message::PickupEvent(it) => it.guid,
        Message::SetState(it) => it.guid,
        Message::ObjDescEvent(it) => it.guid,
        Message::Sound(it) => it.guid,
        Message::PlayScriptId(it) => it.guid,
        Message::PlayScriptType(it) => it.guid,
        Message::GuidProperty(it) if containment::concerns(it) => it.guid,
        Message::GameEvent(event) => match &event.body {
            EventBody::PutInContainer(it) => it.item,
            EventBody::Wield(it) => it.item,
            EventBody::ContainerContents(it) => it.container,
            EventBody::ItemDropped(guid)
            | EventBody::InventoryRemove(guid)
            | EventBody::ContainerClosed(guid) => *guid,
            _ => return None,
        },
        _ => return None,
    })
}

impl Simulation {
    pub(crate) fn receive_message(&mut self, datagram: u64, sender: Sender, message: Message) {
        let guid = subject(&message);
        if guid.is_some() || self.acts_on(sender, &message) {
            let kind = EventKind::Message { sender, message: message.kind(), guid };
            let event = self.journal.root(Some(datagram), kind);
            self.apply_or_hold(Arc::new(message), event);
            while let Some((message, event)) = self.held.next_released() {
                self.apply_or_hold(message, event);
            }
        }
    }

    /// For a message that is about no object in particular.
    fn acts_on(&self, sender: Sender, message: &Message) -> bool {
        let in_world = self.player.guid.is_some() || self.player.track.is_some();
        match (sender, message.kind()) {
            (Sender::Server, plain::PlayerTeleport | plain::AdminEnvirons) => true,
            (Sender::Server, plain::LogOff | plain::CharacterList) => in_world,
            (Sender::Client, plain::EnterWorld) => in_world,
            (_, MessageKind::Event(_)) => self.player.guid.is_none() && !self.player.logged_off,
            (_, action::AutonomousPosition | action::MoveToState | action::Jump) => {
                !self.player.logged_off
            }
            _ => false,
        }
    }

    fn apply_or_hold(&mut self, message: Arc<Message>, cause: EventId) {
        let guid = subject(&message);
        match self.apply(&message, cause) {
            Ok(()) => self.applied.push(message),
            Err(NotApplied::Ignored(reason)) => {
                self.journal.emit(cause, EventKind::MessageIgnored { guid, reason });
            }
            Err(NotApplied::WaitingFor(waiting_for)) => {
                let kind =
                    EventKind::MessageHeld { guid: guid.unwrap_or(waiting_for), waiting_for };
                let event = self.journal.emit(cause, kind);
                self.held.hold(waiting_for, message, event, &mut self.journal);
            }
        }
    }

    fn apply(&mut self, message: &Message, cause: EventId) -> Applied {
        match message {
            Message::CreateObject(description) => self.create(description, false, cause),
            Message::UpdateObject(description) => self.create(description, true, cause),
            Message::DeleteObject(it) => self.delete(it, cause),
            Message::InventoryRemove(it) => self.remove_from_inventory(it.guid, cause),
            Message::UpdatePosition(it) => self.update_position(it.guid, &it.pack, cause),
            Message::PositionAndMovement(it) => self.update_position_and_movement(it, cause),
            Message::MovementEvent(it) => {
                self.update_movement(it.guid, it.instance, &it.update, cause)
            }
            Message::VectorUpdate(it) => self.update_vector(it, cause),
            Message::SetState(it) => self.update_state(it, cause),
            Message::ObjDescEvent(it) => self.update_appearance(it, cause),
            Message::ParentEvent(it) => self.update_parent(it, cause),
            Message::PickupEvent(it) => self.pick_up(it, cause),
            Message::GuidProperty(it) => self.update_guid_property(it, cause),
            Message::Sound(it) => self.make_sound(it, cause),
            Message::PlayScriptId(it) => self.request_script(it.guid, it.into(), cause),
            Message::PlayScriptType(it) => self.request_script(it.guid, it.into(), cause),
            Message::PlayerCreate(it) => self.name_player(it.guid, cause),
            Message::PlayerTeleport(it) => self.enter_portal_space(it.teleport_stamp, cause),
            Message::GameAction(action) => self.follow_client(&action.body, cause),
            Message::GameEvent(event) => {
                self.infer_player(event.guid, cause);
                self.update_inventory(event, cause)
            }
            Message::AdminEnvirons(it) => {
                let effect = self.sky.set_environs(it.change);
                self.journal.emit(cause, EventKind::Environs { value: it.change, effect });
                Ok(())
            }
            _ if matches!(
                message.kind(),
                plain::LogOff | plain::CharacterList | plain::EnterWorld
            ) =>
            {
                self.log_off(cause);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
