//! Messages that change an object where it stands: state, appearance, sounds and scripts.

use std::sync::Arc;

use acreplay_content::{PhysicsScriptTable, RecordId, ScriptType};
use acreplay_protocol::{
    Appearance, Guid, ObjDescEvent, PhysicsState, PlayScriptId, PlayScriptType, SetState, Sound,
    Stamp,
};

use super::{Applied, NotApplied};
use crate::actor::{ScriptRequest, resolve};
use crate::journal::fingerprint;
use crate::{Change, EventId, EventKind, Ignored, NoScript, Owner, Simulation, Subsystem, Trigger};

/// Stores a stamp if it is newer.
pub(super) fn advance(stored: &mut Stamp, new: Stamp) -> Result<(), Ignored> {
    if !new.is_newer_than(*stored) {
        return Err(Ignored::StaleStamp);
    }
    *stored = new;
    Ok(())
}

impl From<&PlayScriptId> for ScriptRequest {
    fn from(message: &PlayScriptId) -> Self {
        Self::Id(RecordId(message.script.0))
    }
}

impl From<&PlayScriptType> for ScriptRequest {
    fn from(message: &PlayScriptType) -> Self {
        Self::Type(ScriptType(message.script_type), message.intensity)
    }
}

impl Simulation {
    pub(super) fn report(&mut self, guid: Guid, change: Change, cause: EventId) -> EventId {
        self.journal.emit(cause, EventKind::ObjectUpdated { guid, change, cell: None })
    }

    pub(super) fn update_state(&mut self, message: &SetState, cause: EventId) -> Applied {
        // A capture that began mid-play never creates the player, who teleports all the same.
        if self.player.is(message.guid) && self.objects.get(message.guid).is_none() {
            self.leave_portal_space(message.state, cause);
        }
        advance(
            &mut self.instance(message.guid, message.instance)?.stamps.state,
            message.state_stamp,
        )?;
        self.set_state(message.guid, message.state, cause);
        Ok(())
    }

    pub(super) fn set_state(&mut self, guid: Guid, state: PhysicsState, cause: EventId) {
        let Some(object) = self.objects.get_mut(guid) else { return };
        let was_hidden = object.is_hidden();
        let relit = (object.state.0 ^ state.0) & PhysicsState::LIGHTING_ON.0 != 0;
        let hiding = [object.state, state].map(|it| it.contains(PhysicsState::HIDDEN));
        let script_table = object.body.script_table;
        object.state = state;
        let change = match (was_hidden, object.is_hidden()) {
            (false, true) => Change::Hidden,
            (true, false) => Change::Shown,
            _ => Change::State,
        };
        let event = self.journal.emit(cause, EventKind::ObjectUpdated { guid, change, cell: None });
        if change != Change::State {
            object.state_event = event;
        }
        self.journal.fold_bits(Subsystem::Objects, state.0);
        if relit {
            let on = state.contains(PhysicsState::LIGHTING_ON);
            self.direct(Owner::Object(guid), |actor, _| actor.look.lights_on = on);
        }
        if hiding[0] != hiding[1] && self.settings.rules.hiding_plays_scripts() {
            self.play_if_listed(
                guid,
                script_table,
                if hiding[1] { "Hidden" } else { "UnHide" },
                event,
            );
        }
        if self.player.is(guid) {
            self.leave_portal_space(state, event);
        }
    }

    /// Most tables lack the type, which is no refusal.
    fn play_if_listed(
        &mut self,
        guid: Guid,
        table: Option<RecordId>,
        name: &str,
        cause: EventId,
    ) -> Option<()> {
        let script_type = ScriptType::named(name)?;
        self.library
            .get::<PhysicsScriptTable>(table?, &mut self.journal, cause)?
            .script(script_type, 1.0)?;
        let request = ScriptRequest::Type(script_type, 1.0);
        self.direct(Owner::Object(guid), |actor, context| {
            actor.play(request, Trigger::Request, context, cause)
        })
    }

    pub(super) fn update_appearance(&mut self, message: &ObjDescEvent, cause: EventId) -> Applied {
        let stamps = &mut self.instance(message.guid, message.instance)?.stamps;
        advance(&mut stamps.appearance, message.appearance_stamp)?;
        self.set_appearance(message.guid, &message.appearance, cause);
        Ok(())
    }

    pub(super) fn set_appearance(&mut self, guid: Guid, appearance: &Appearance, cause: EventId) {
        let Some(object) = self.objects.get_mut(guid) else { return };
        object.appearance = Arc::new(appearance.clone());
        let event = self.report(guid, Change::Appearance, cause);
        self.journal.fold_bits(Subsystem::Objects, fingerprint(appearance).0);
        self.direct(Owner::Object(guid), |actor, context| actor.wear(appearance, context, event));
    }

    pub(super) fn make_sound(&mut self, message: &Sound, cause: EventId) -> Applied {
        let &Sound { guid, sound_type, volume } = message;
        self.objects.get(guid).ok_or(NotApplied::WaitingFor(guid))?;
        let (owner, sound_type) = (Owner::Object(guid), Some(sound_type));
        self.journal
            .emit(cause, EventKind::Sound { owner, wave: None, sound_type, volume, heard: true });
        Ok(())
    }

    /// A server object uses only the table of its description, never its Setup's.
    pub(super) fn request_script(
        &mut self,
        guid: Guid,
        request: ScriptRequest,
        cause: EventId,
    ) -> Applied {
        let table = self.objects.get(guid).ok_or(NotApplied::WaitingFor(guid))?.body.script_table;
        let (owner, trigger) = (Owner::Object(guid), Trigger::Request);
        let played =
            self.direct(owner, |actor, context| actor.play(request, trigger, context, cause));
        if played.is_none()
            && let Some(script) =
                resolve(owner, table, request, trigger, &mut self.context(), cause)
        {
            let (script, reason) = (Some(script.id), NoScript::NoEntity);
            let kind =
                EventKind::ScriptRefused { owner, script, script_type: None, trigger, reason };
            self.journal.emit(cause, kind);
        }
        Ok(())
    }
}
