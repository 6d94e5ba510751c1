//! An actor's emitters, by their ids.

use acreplay_content::{CreateParticle, DegradeInfo, GfxObj, ParticleEmitterInfo, RecordKey};

use super::emitter::{Emitter, Spec};
use super::{Actor, Context, Step};
use crate::random::Random;
use crate::{EmitterEnd, EmitterId, EventId, EventKind, Fingerprint, Limit, NoEmitter, Stop};

const FIRST_AUTOMATIC_ID: u32 = 0xFFFF_0000;
const DEFAULT_DRAW_DISTANCE: f32 = 100.0;

impl Actor {
    pub(super) fn create_emitter(
        &mut self,
        hook: &CreateParticle,
        blocking: bool,
        step: &Step<'_>,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        if let Err(reason) = self.try_create_emitter(hook, blocking, step, context, cause) {
            let (owner, info) = (self.owner, hook.emitter_info);
            context
                .journal
                .emit(cause, EventKind::EmitterRefused { owner, info, blocking, reason });
        }
    }

    fn try_create_emitter(
        &mut self,
        hook: &CreateParticle,
        blocking: bool,
        step: &Step<'_>,
        context: &mut Context<'_>,
        cause: EventId,
    ) -> Result<(), NoEmitter> {
        let (owner, now) = (self.owner, context.now());
        if let Some(index) = self.emitter_index(EmitterId(hook.emitter_id)) {
            if blocking {
                return Err(NoEmitter::Blocked);
            }
            self.emitters.remove(index).end(EmitterEnd::Replaced, context, cause);
        }
        let info = context.get::<ParticleEmitterInfo>(hook.emitter_info, cause);
        let info = info.ok_or(NoEmitter::Unresolved)?;
        let mesh = info.hardware_gfxobj.some().ok_or(NoEmitter::NoMesh)?;
        let counts = [
            (self.emitters.len(), Limit::OwnerEmitters),
            (context.shared.emitters, Limit::Emitters),
        ];
        if let Some((_, limit)) = counts.into_iter().find(|(count, limit)| *count >= limit.cap()) {
            context.journal.limit(cause, Some(owner), limit);
            return Err(NoEmitter::Limit);
        }

        let id =
            if hook.emitter_id == 0 { self.automatic_id() } else { EmitterId(hook.emitter_id) };
        let hash = context.library.content.hash(RecordKey::portal(info.id));
        let fingerprint = Fingerprint::from_hash(hash.unwrap_or_default());
        let kind =
            EventKind::EmitterCreated { owner, emitter: id, info: info.id, blocking, fingerprint };
        let created = context.journal.emit(cause, kind);
        let degrade = context
            .get::<GfxObj>(mesh, created)
            .and_then(|mesh| context.get::<DegradeInfo>(mesh.degrade_info, created));
        let spec = Spec {
            owner,
            id,
            created,
            info,
            part: hook.part,
            offset: hook.offset.origin,
            random: self.emitter_stream(hook, context),
            draw_distance: draw_distance(degrade.as_deref()),
        };
        let parent = self.part_place(hook.part, step.place, now);
        self.emitters.push(Emitter::start(spec, parent, step.distance, context));
        Ok(())
    }

    /// An automatic id moves when another emitter comes first, so the stream does not depend on it.
    fn emitter_stream(&self, hook: &CreateParticle, context: &Context<'_>) -> Random {
        let [x, y, z] = hook.offset.origin.to_array().map(f32::to_bits);
        let identity = [hook.emitter_info.0, hook.emitter_id, hook.part as u32, x, y, z];
        let root = Random::of(context.seed, self.owner).branch(context.now().0);
        let mut stream = identity.into_iter().map(u64::from).fold(root, Random::branch);
        while self.emitters.iter().any(|twin| twin.spec.random == stream) {
            stream = stream.branch(0);
        }
        stream
    }

    fn automatic_id(&mut self) -> EmitterId {
        loop {
            let id = EmitterId(FIRST_AUTOMATIC_ID + u32::from(self.automatic_emitters));
            self.automatic_emitters = self.automatic_emitters.wrapping_add(1);
            if self.emitter_index(id).is_none() {
                return id;
            }
        }
    }

    fn emitter_index(&self, id: EmitterId) -> Option<usize> {
        self.emitters.iter().position(|emitter| emitter.spec.id == id)
    }

    pub(super) fn stop_emitter(
        &mut self,
        id: EmitterId,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        if let Some(index) = self.emitter_index(id) {
            self.emitters[index].stop(Stop::Hook, context, cause);
        }
    }

    pub(super) fn destroy_emitter(
        &mut self,
        id: EmitterId,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        if let Some(index) = self.emitter_index(id) {
            self.emitters.remove(index).end(EmitterEnd::Destroyed, context, cause);
        }
    }

    pub(super) fn update_emitters(&mut self, step: &Step<'_>, context: &mut Context<'_>) {
        let now = context.now();
        let mut emitters = std::mem::take(&mut self.emitters);
        emitters.retain_mut(|emitter| {
            let part = emitter.spec.part;
            emitter.update(|| self.part_place(part, step.place, now), step.distance, context)
        });
        self.emitters = emitters;
    }
}

/// The reach of the first of up to two levels, or else of the last but one.
fn draw_distance(degrade: Option<&DegradeInfo>) -> f32 {
    let level = degrade.and_then(|it| it.levels.get(it.levels.len().saturating_sub(2)));
    level.map_or(DEFAULT_DRAW_DISTANCE, |level| level.max)
}
