//! Shorthand for sprites, emitters and the scripts that start them.

use glam::{Vec2, Vec3};

use super::catalog::Catalog;
use super::materials::Material;
use super::mesh::{Mesh, mesh};
use crate::{
    CreateParticle, DegradeInfo, DegradeLevel, DegradeMode, EmitterType, Frame, GfxObj, HookKind,
    ParticleEmitterInfo, ParticleType, PhysicsScript, RecordId, TimedHook,
};

impl Catalog {
    /// A mesh that turns as `mode` says. Beyond `reach` metres it gives way to the `farther` meshes,
    /// each with a reach of its own, and after them to nothing.
    pub(super) fn degrading(
        &mut self,
        mode: DegradeMode,
        reach: f32,
        farther: &[(RecordId, f32)],
        build: impl Fn(&mut Mesh) + Send + Sync + 'static,
    ) -> RecordId {
        let nearest = self.reserve::<GfxObj>();
        let nothing = (RecordId::NONE, f32::MAX);
        let level = |&(gfxobj, max): &_| DegradeLevel { gfxobj, mode, min: 0.0, ideal: max, max };
        let levels: Vec<_> =
            [&[(nearest, reach)], farther, &[nothing]].concat().iter().map(level).collect();
        let degrade_info = self.add(move |id| DegradeInfo { id, levels: levels.clone() });
        let recipe = mesh(build);
        self.put(nearest, move |id| GfxObj { degrade_info, ..recipe(id) })
    }

    /// An upright picture of this width and height.
    pub(super) fn sprite(
        &mut self,
        material: Material,
        size: Vec2,
        mode: DegradeMode,
        reach: f32,
    ) -> RecordId {
        self.degrading(mode, reach, &[], move |mesh| {
            let (right, up) = (Vec3::X * size.x / 2.0, Vec3::Z * size.y / 2.0);
            mesh.with(material).two_sided().card(Vec3::ZERO, right, up, |_| Vec3::Z);
        })
    }

    pub(super) fn script(&mut self, id: RecordId) -> Script<'_> {
        Script { catalog: self, id, hooks: Vec::new() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Emitter(ParticleEmitterInfo);

impl Emitter {
    /// Endless births, one in `seconds`, of particles that stay put and fade over `lifespan`.
    pub(super) fn every(seconds: f64, sprite: RecordId, lifespan: f64) -> Self {
        Self(ParticleEmitterInfo {
            software_gfxobj: sprite,
            hardware_gfxobj: sprite,
            birthrate: seconds,
            max_particles: (1.2 * lifespan / seconds) as i32 + 2,
            lifespan,
            lifespan_rand: lifespan * 0.2,
            min_a: 0.6,
            max_a: 1.0,
            min_b: 0.8,
            max_b: 1.0,
            min_c: 0.8,
            max_c: 1.0,
            start_scale: 1.0,
            final_scale: 1.0,
            final_trans: 1.0,
            ..ParticleEmitterInfo::default()
        })
    }

    /// `count` particles at once, and no more.
    pub(super) fn burst(count: i32, sprite: RecordId, lifespan: f64) -> Self {
        let Self(info) = Self::every(1.0, sprite, lifespan).starting_with(count);
        Self(ParticleEmitterInfo { max_particles: count, total_particles: count, ..info })
    }

    /// One birth in every so many `metres` that the parent moves.
    pub(super) fn trail(metres: f64, sprite: RecordId, lifespan: f64) -> Self {
        let Self(info) = Self::every(1.0 / 30.0, sprite, lifespan);
        Self(ParticleEmitterInfo {
            emitter_type: EmitterType::ByDistance,
            birthrate: metres,
            ..info
        })
    }

    pub(super) fn starting_with(self, initial_particles: i32) -> Self {
        let max_particles = self.0.max_particles + initial_particles;
        Self(ParticleEmitterInfo { initial_particles, max_particles, ..self.0 })
    }

    pub(super) fn lasting(self, total_seconds: f64) -> Self {
        Self(ParticleEmitterInfo { total_seconds, ..self.0 })
    }

    /// What the three vectors mean depends on the type.
    pub(super) fn moving(self, particle_type: ParticleType, [a, b, c]: [Vec3; 3]) -> Self {
        Self(ParticleEmitterInfo { particle_type, a, b, c, ..self.0 })
    }

    pub(super) fn drifting(self, velocity: Vec3) -> Self {
        self.moving(ParticleType::GlobalVelocity, [velocity, Vec3::ZERO, Vec3::ZERO])
    }

    /// Born on a ring about `axis`, or on a shell if that is zero.
    pub(super) fn spread(self, axis: Vec3, min_offset: f32, max_offset: f32) -> Self {
        Self(ParticleEmitterInfo { offset_dir: axis, min_offset, max_offset, ..self.0 })
    }

    pub(super) fn scale(self, start_scale: f32, final_scale: f32) -> Self {
        let scale_rand = 0.2 * start_scale.min(final_scale);
        Self(ParticleEmitterInfo { start_scale, final_scale, scale_rand, ..self.0 })
    }

    /// From the first opacity to the last.
    pub(super) fn fade(self, first: f32, last: f32) -> Self {
        Self(ParticleEmitterInfo { start_trans: 1.0 - first, final_trans: 1.0 - last, ..self.0 })
    }

    pub(super) fn following(self) -> Self {
        Self(ParticleEmitterInfo { parent_local: true, ..self.0 })
    }
}

/// A script being written. Emitters start at the time of the hook before them, or at 0.
#[must_use]
pub(super) struct Script<'a> {
    catalog: &'a mut Catalog,
    id: RecordId,
    hooks: Vec<TimedHook>,
}

impl Script<'_> {
    pub(super) fn at(mut self, seconds: f64, kind: HookKind) -> Self {
        self.hooks.push(TimedHook { seconds, hook: kind.into() });
        self
    }

    /// Adds the emitter to the catalog, and says how to start it at `offset` from the object.
    pub(super) fn emitter(&mut self, offset: Vec3, Emitter(info): Emitter) -> CreateParticle {
        let emitter_info = self.catalog.add(move |id| ParticleEmitterInfo { id, ..info });
        CreateParticle { emitter_info, part: -1, offset: Frame::at(offset), emitter_id: 0 }
    }

    pub(super) fn emit(mut self, offset: Vec3, emitter: Emitter) -> Self {
        let create = self.emitter(offset, emitter);
        let seconds = self.hooks.last().map_or(0.0, |last| last.seconds);
        self.at(seconds, HookKind::CreateParticle(create))
    }

    pub(super) fn finish(self) -> RecordId {
        let Self { catalog, id, hooks } = self;
        catalog.put(id, move |id| PhysicsScript { id, hooks: hooks.clone() })
    }
}
