//! Effects that the server asks for, and the table that finds them by type and intensity.

use std::collections::BTreeMap;

use glam::{Vec3, vec3};

use super::catalog::Catalog;
use super::effects::Sprites;
use super::names;
use super::scripts::Emitter;
use crate::{
    CreateParticle, HookKind, ParticleType, PhysicsScriptTable, RecordId, ScriptChoice, ScriptType,
};

/// Each type's scripts, weakest first, with the highest intensity that each serves.
const TABLE: [(&str, f32, RecordId); 12] = [
    ("Launch", 1.0, names::LAUNCH),
    ("Explode", 1.0, names::EXPLOSION),
    ("ProjectileCollision", 1.0, names::EXPLOSION),
    ("AttribUpYellow", 0.5, names::BUFF),
    ("AttribUpYellow", 1.0, names::GREAT_BUFF),
    ("LevelUp", 1.0, names::GREAT_BUFF),
    ("HealthUpRed", 1.0, names::HEAL),
    ("SkillDownBlack", 1.0, names::CURSE),
    ("PortalEntry", 1.0, names::PORTAL_ENTRY),
    ("PortalExit", 1.0, names::PORTAL_EXIT),
    ("Create", 1.0, names::CREATE),
    ("Destroy", 1.0, names::DESTROY),
];

const FEET: Vec3 = vec3(0.0, 0.0, 0.08);
const HEART: Vec3 = vec3(0.0, 0.0, 1.2);

pub(super) fn add(catalog: &mut Catalog, sprites: &Sprites) {
    enchantments(catalog, sprites);
    attacks(catalog, sprites);
    comings_and_goings(catalog, sprites);
    catalog.put(names::SPELLS, |id| {
        let mut scripts = BTreeMap::<_, Vec<_>>::new();
        for (name, threshold, script) in TABLE {
            let script_type = ScriptType::named(name).unwrap_or_default();
            scripts.entry(script_type).or_default().push(ScriptChoice { threshold, script });
        }
        PhysicsScriptTable { id, scripts }
    });
}

/// Particles that climb round the object for `seconds`.
fn helix(sprite: RecordId, radius: f32, climb: f32, seconds: f64) -> Emitter {
    let path = [Vec3::Z * climb, Vec3::splat(6.5), vec3(radius, radius, 0.0)];
    let emitter = Emitter::every(0.02, sprite, 1.7).moving(ParticleType::Swarm, path);
    emitter.lasting(seconds).following().scale(0.4, 0.15)
}

/// A ring of light that turns as it climbs.
fn sigil(sprite: RecordId, climb: f32) -> Emitter {
    let motion = [Vec3::Z * climb, Vec3::ZERO, Vec3::Z * 1.5];
    Emitter::burst(1, sprite, 2.2).moving(ParticleType::ParabolicGVGAGR, motion).following()
}

/// Particles thrown every way at once.
fn scatter(count: i32, sprite: RecordId, lifespan: f64, speed: f32, lift: f32) -> Emitter {
    let motion = [Vec3::X * speed, Vec3::Z * lift, Vec3::ONE];
    Emitter::burst(count, sprite, lifespan).moving(ParticleType::Explode, motion)
}

/// Particles that fall together from `radius` away.
fn gather(count: i32, sprite: RecordId, radius: f32) -> Emitter {
    let motion = [Vec3::X * 2.0, Vec3::ZERO, Vec3::ONE];
    let emitter = Emitter::burst(count, sprite, 0.9).moving(ParticleType::Implode, motion);
    emitter.spread(Vec3::ZERO, 0.6 * radius, radius).following().fade(0.5, 1.0)
}

fn luminous(start: f32, end: f32, seconds: f32) -> HookKind {
    HookKind::Luminous { start, end, seconds }
}

fn transparent(start: f32, end: f32, seconds: f32) -> HookKind {
    HookKind::Transparent { start, end, seconds }
}

fn enchantments(catalog: &mut Catalog, sprites: &Sprites) {
    let Sprites { gold_spark, gold_sigil, fire, green, gloom, violet, .. } = *sprites;
    catalog.script(names::BUFF).emit(FEET, helix(gold_spark, 0.7, 1.4, 1.0)).finish();
    catalog
        .script(names::GREAT_BUFF)
        .at(0.0, luminous(0.6, 0.0, 2.0))
        .emit(FEET, sigil(gold_sigil, 0.0).scale(3.0, 3.6))
        .emit(FEET, sigil(gold_sigil, 1.3).scale(2.4, 1.2))
        .emit(FEET, helix(gold_spark, 0.9, 1.6, 1.6))
        .emit(FEET, helix(fire, -0.7, 1.3, 1.6))
        .finish();

    // A second heal while one is showing adds nothing: its emitter is blocked.
    let emitter_id = 1;
    let rise = [Vec3::Z * 1.5, Vec3::ZERO, Vec3::ZERO];
    let motes = Emitter::every(0.02, green, 1.4).moving(ParticleType::LocalVelocity, rise);
    let mut heal = catalog.script(names::HEAL);
    let motes = heal.emitter(FEET, motes.spread(Vec3::Z, 0.35, 0.75).scale(0.4, 0.12));
    heal.at(0.0, HookKind::CreateBlockingParticle(CreateParticle { emitter_id, ..motes }))
        .at(1.5, HookKind::StopParticle { emitter_id })
        .finish();

    let pall = Emitter::every(0.06, gloom, 1.5).lasting(1.4).spread(Vec3::Z, 0.2, 0.6);
    catalog
        .script(names::CURSE)
        .at(0.0, HookKind::Diffuse { start: 0.3, end: 1.0, seconds: 2.5 })
        .emit(HEART * 2.0, pall.drifting(Vec3::NEG_Z * 1.5).scale(1.2, 0.1).fade(1.0, 1.0))
        .emit(HEART * 2.2, helix(violet, 0.8, -1.6, 1.4))
        .finish();
}

fn attacks(catalog: &mut Catalog, sprites: &Sprites) {
    let Sprites { fire, flame, gold_spark, smoke, shard, violet_sigil, gold_sigil, .. } = *sprites;
    let hands = vec3(0.0, 0.8, 1.35);
    catalog
        .script(names::LAUNCH)
        .emit(FEET, sigil(violet_sigil, 0.0).scale(2.4, 3.0))
        .emit(hands, gather(24, gold_spark, 1.1).scale(0.25, 0.15))
        .emit(hands, Emitter::burst(1, fire, 0.9).following().scale(0.1, 1.1).fade(0.5, 1.0))
        .finish();

    let tumble = [Vec3::Z * 6.0, Vec3::Z * -11.0, vec3(7.0, 4.0, 2.0)];
    let debris = Emitter::burst(9, shard, 1.2).moving(ParticleType::ParabolicLVGAGR, tumble);
    catalog
        .script(names::EXPLOSION)
        .at(0.0, luminous(1.0, 0.0, 0.8))
        .emit(HEART, scatter(9, smoke, 2.0, 0.9, 0.4).scale(0.8, 2.8).fade(0.7, 0.0))
        .emit(HEART, debris.spread(Vec3::Z, 0.3, 1.1).scale(0.22, 0.15).fade(1.0, 1.0))
        .emit(FEET, Emitter::burst(1, gold_sigil, 0.8).scale(1.0, 8.0))
        .emit(HEART, Emitter::burst(1, fire, 0.45).scale(3.0, 5.5))
        .emit(HEART, scatter(20, flame, 0.9, 2.6, 0.8).scale(1.8, 0.1))
        .emit(HEART, scatter(40, gold_spark, 1.2, 5.5, -2.5).scale(0.35, 0.1))
        .finish();
}

fn comings_and_goings(catalog: &mut Catalog, sprites: &Sprites) {
    let Sprites { blue, blue_spark, violet, violet_sigil, smoke, .. } = *sprites;
    catalog
        .script(names::PORTAL_ENTRY)
        .at(0.0, transparent(0.0, 1.0, 1.2))
        .emit(FEET, sigil(violet_sigil, 1.2).scale(2.4, 0.6))
        .emit(FEET, helix(violet, 0.7, 1.8, 1.2))
        .emit(HEART, gather(30, blue_spark, 2.0).scale(0.3, 0.15))
        .finish();
    catalog
        .script(names::PORTAL_EXIT)
        .at(0.0, transparent(1.0, 0.0, 1.0))
        .emit(FEET, sigil(violet_sigil, 0.0).scale(1.0, 3.6))
        .emit(HEART, scatter(36, violet, 1.3, 1.7, -0.3).scale(0.45, 0.1))
        .finish();
    catalog
        .script(names::CREATE)
        .at(0.0, HookKind::Scale { end: 0.2, seconds: 0.0 })
        .at(0.0, HookKind::Scale { end: 1.0, seconds: 0.9 })
        .at(0.0, transparent(1.0, 0.0, 0.9))
        .emit(HEART, gather(36, blue, 2.2).scale(0.5, 0.2))
        .emit(FEET, helix(blue_spark, 1.0, 1.5, 0.8))
        .finish();
    catalog
        .script(names::DESTROY)
        .at(0.0, transparent(0.0, 1.0, 1.2))
        .emit(HEART, scatter(12, smoke, 1.8, 0.8, 0.3).scale(0.7, 2.0))
        .emit(HEART, scatter(30, blue_spark, 1.5, 2.0, -1.0).scale(0.35, 0.1))
        .at(1.2, HookKind::NoDraw { no_draw: true })
        .finish();
}
