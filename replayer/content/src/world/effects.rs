//! The particles that effects are made of, and the scripts that objects run by themselves.

use glam::{Vec2, Vec3, vec3};

use super::catalog::Catalog;
use super::materials::Material;
use super::names;
use super::scripts::Emitter;
use crate::{DegradeMode, ParticleType, RecordId};

const REACH: f32 = 150.0;

/// Each is about a metre across.
pub(super) struct Sprites {
    pub blue: RecordId,
    pub green: RecordId,
    pub fire: RecordId,
    pub violet: RecordId,
    pub gold_spark: RecordId,
    pub blue_spark: RecordId,
    pub flame: RecordId,
    pub smoke: RecordId,
    pub gloom: RecordId,
    /// These two lie level.
    pub gold_sigil: RecordId,
    pub violet_sigil: RecordId,
    pub shard: RecordId,
}

pub(super) fn add(catalog: &mut Catalog) -> Sprites {
    let [blue, green, fire, violet, gold_spark, blue_spark, flame, smoke, gloom, halo] = [
        Material::BlueOrb,
        Material::GreenOrb,
        Material::FireOrb,
        Material::VioletOrb,
        Material::GoldSpark,
        Material::BlueSpark,
        Material::Flame,
        Material::Smoke,
        Material::Gloom,
        Material::WarmHalo,
    ]
    .map(|material| catalog.sprite(material, Vec2::ONE, DegradeMode::FaceCamera, REACH));
    let [gold_sigil, violet_sigil] = [Material::GoldSigil, Material::VioletSigil].map(|material| {
        catalog.degrading(DegradeMode::Plain, REACH, &[], move |mesh| {
            mesh.with(material).two_sided().picture(Vec3::ZERO, Vec3::X / 2.0, Vec3::Y / 2.0);
        })
    });
    let shard = catalog.degrading(DegradeMode::Plain, REACH, &[], |mesh| {
        mesh.with(Material::Cinder).blob(Vec3::ZERO, vec3(0.5, 0.3, 0.4), 4, 0.3);
    });
    let vortex = catalog.sprite(Material::Vortex, Vec2::ONE, DegradeMode::Plain, REACH);

    for (id, top, size) in [(names::TORCH_FIRE, 0.55, 0.4), (names::BRAZIER_FIRE, 1.35, 1.0)] {
        let top = Vec3::Z * top;
        let rise = |speed: f32| [Vec3::Z * speed * size, vec3(0.1, 0.0, 1.0) * size, Vec3::ZERO];
        let tongues = Emitter::every(0.06, flame, 0.7).spread(Vec3::Z, 0.0, 0.2 * size);
        let tongues = tongues.moving(ParticleType::ParabolicGVGA, rise(1.0));
        let sparks = Emitter::every(0.3, gold_spark, 1.5).spread(Vec3::Z, 0.0, 0.4 * size);
        let sparks = sparks.moving(ParticleType::ParabolicLVGA, rise(1.2));
        let glow = Emitter::every(0.5, halo, 1.5).starting_with(1).following();
        let fumes = Emitter::every(0.5, smoke, 2.5).drifting(vec3(0.1, 0.05, 0.7));
        catalog
            .script(id)
            .emit(top + Vec3::Z * size, fumes.scale(0.4 * size, 1.6 * size).fade(0.35, 0.0))
            .emit(top, glow.scale(3.6 * size, 4.0 * size).fade(0.35, 0.0))
            .emit(top, tongues.starting_with(2).scale(1.2 * size, 0.1))
            .emit(top, sparks.scale(0.13, 0.1))
            .finish();
    }

    let eye = Vec3::Z * 1.7;
    let spin = [Vec3::ZERO, Vec3::ZERO, Vec3::Y * 1.8];
    let swirl = Emitter::every(0.8, vortex, 3.0).moving(ParticleType::ParabolicLVLALR, spin);
    let orbit = [Vec3::Z * 0.9, Vec3::splat(2.6), vec3(1.4, 1.4, 0.0)];
    let motes = Emitter::every(0.08, violet, 3.2).moving(ParticleType::Swarm, orbit);
    let inward = [Vec3::X * 1.2, Vec3::ZERO, Vec3::ONE];
    let drawn_in = Emitter::every(0.07, blue_spark, 1.4).moving(ParticleType::Implode, inward);
    catalog
        .script(names::PORTAL_SWIRL)
        .emit(eye, swirl.starting_with(1).scale(3.6, 2.6).fade(0.55, 0.0))
        .emit(Vec3::Z * 0.2, motes.scale(0.3, 0.12))
        .emit(eye, drawn_in.spread(Vec3::Y, 1.2, 1.8).scale(0.25, 0.12).fade(1.0, 0.3))
        .finish();

    let wake = Emitter::trail(0.15, flame, 0.5).spread(Vec3::ZERO, 0.0, 0.1);
    let fall = [Vec3::Y * -1.0, Vec3::Z * -3.0, Vec3::ZERO];
    let cinders = Emitter::trail(0.2, gold_spark, 0.9).moving(ParticleType::ParabolicLVLA, fall);
    catalog
        .script(names::BOLT_TRAIL)
        .emit(
            Vec3::ZERO,
            Emitter::every(0.1, fire, 0.3).starting_with(1).following().scale(1.3, 1.0),
        )
        .emit(Vec3::ZERO, wake.scale(1.1, 0.1))
        .emit(Vec3::ZERO, cinders.spread(Vec3::Y, 0.1, 0.35).scale(0.3, 0.1))
        .finish();

    Sprites {
        blue,
        green,
        fire,
        violet,
        gold_spark,
        blue_spark,
        flame,
        smoke,
        gloom,
        gold_sigil,
        violet_sigil,
        shard,
    }
}
