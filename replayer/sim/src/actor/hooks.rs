//! What each of the 27 hook types does.

use acreplay_content::{HookKind, RecordId};
use glam::Vec2;

use super::look::{Property, Ramp};
use super::{Actor, Context, Step};
use crate::{EmitterId, EventId, EventKind, Subsystem};

impl Actor {
    /// `script` is the script or the animation that holds the hook.
    pub(super) fn execute(
        &mut self,
        hook: HookKind,
        script: RecordId,
        step: &mut Step<'_>,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        step.hooks += 1;
        let (owner, now) = (self.owner, context.now());
        let event =
            context.journal.emit(cause, EventKind::Hook { owner, script, hook: hook.name() });
        let ramp = |property, part: Option<u32>, from, to, seconds| {
            Some(Ramp {
                property,
                part: part.map(|part| part as usize),
                from,
                to,
                seconds,
                since: now,
            })
        };
        let mut sound = |wave, sound_type, volume, heard| {
            context
                .journal
                .emit(event, EventKind::Sound { owner, wave, sound_type, volume, heard });
        };
        let mut timed = None;
        match hook {
            // These concern collisions and combat, which are not simulated.
            HookKind::NoOp
            | HookKind::AnimationDone
            | HookKind::Attack { .. }
            | HookKind::Ethereal { .. } => {}

            HookKind::Sound { wave } => sound(Some(wave), None, 1.0, true),
            HookKind::SoundTable { sound_type } => sound(None, Some(sound_type), 1.0, true),
            HookKind::SoundTweaked { wave, probability, volume, .. } => {
                sound(Some(wave), None, volume, self.chances.unit() < probability);
            }

            HookKind::Transparent { start, end, seconds } => {
                timed = ramp(Property::Translucency, None, start, end, seconds);
            }
            HookKind::TransparentPart { part, start, end, seconds } => {
                timed = ramp(Property::Translucency, Some(part), start, end, seconds);
            }
            HookKind::Luminous { start, end, seconds } => {
                timed = ramp(Property::Luminosity, None, start, end, seconds);
            }
            HookKind::LuminousPart { part, start, end, seconds } => {
                timed = ramp(Property::Luminosity, Some(part), start, end, seconds);
            }
            HookKind::Diffuse { start, end, seconds } => {
                timed = ramp(Property::Diffuse, None, start, end, seconds);
            }
            HookKind::DiffusePart { part, start, end, seconds } => {
                timed = ramp(Property::Diffuse, Some(part), start, end, seconds);
            }
            HookKind::Scale { end, seconds } => {
                timed = ramp(Property::Scale, None, self.look.scale, end, seconds);
            }

            HookKind::ReplaceObject { part, model } => {
                context.library.mention(model, context.journal, event);
                self.look.replace(part.into(), model);
            }
            HookKind::NoDraw { no_draw } => self.look.hidden_by = no_draw.then_some(event),
            HookKind::SetLight { on } => self.look.lights_on = on,
            HookKind::SetOmega { omega } => self.look.set_omega(omega, now),
            HookKind::TextureVelocity { u, v } => {
                let meshes = self.model.meshes().iter();
                context.shared.scrolling.extend(meshes.map(|mesh| (*mesh, Vec2::new(u, v))));
            }
            HookKind::TextureVelocityPart { part, u, v } => {
                let mesh = self.model.meshes().get(part as usize);
                context.shared.scrolling.extend(mesh.map(|mesh| (*mesh, Vec2::new(u, v))));
            }

            HookKind::CreateParticle(hook) => {
                self.create_emitter(&hook, false, step, context, event)
            }
            HookKind::CreateBlockingParticle(hook) => {
                self.create_emitter(&hook, true, step, context, event);
            }
            HookKind::StopParticle { emitter_id } => {
                self.stop_emitter(EmitterId(emitter_id), context, event);
            }
            HookKind::DestroyParticle { emitter_id } => {
                self.destroy_emitter(EmitterId(emitter_id), context, event);
            }

            HookKind::CallPES { script, pause } => self.call_pes(script, pause, context, event),
            HookKind::DefaultScript => self.play_default(context, event),
            HookKind::DefaultScriptPart { part } => context.shared.part_scripts.push((part, event)),
        }
        if let Some(ramp) = timed.filter(|_| self.has_room_for_timed_hook(context, event)) {
            context.journal.fold(Subsystem::Scripts, [ramp.from, ramp.to, ramp.seconds]);
            self.look.start(ramp, self.model.meshes().len());
        }
    }
}
