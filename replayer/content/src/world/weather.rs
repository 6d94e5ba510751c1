//! Sky objects that are there for their scripts: mist, the storm, its sounds, and the aurora's glow.
//!
//! The numbers are tuned to a trace of the retail client: a rainy day starts 15 emitters, its storm
//! 47 more, and a dusk of 409.6 s with 289.6 s of storm has about 372 CallPES. No script here that
//! makes an emitter runs twice, so lightning flashes by the births of emitters that last.

use glam::{Vec2, Vec3, vec2, vec3};

use super::catalog::Catalog;
use super::materials::Material;
use super::mesh::setup;
use super::names;
use super::noise::{chance, mix};
use super::scripts::{Emitter, Script};
use super::shapes::around;
use crate::{DegradeMode, HookKind, ParticleType, PhysicsScript, RecordId, Setup, SkyObject};

/// The world has no audio, so these name no record. Replays log them.
const RAIN_WAVE: RecordId = RecordId(0x0A00_F000);
const WIND_WAVE: RecordId = RecordId(0x0A00_F001);
const THUNDER_WAVE: RecordId = RecordId(0x0A00_F002);

const SKY_REACH: f32 = 16_000.0;
const WIND: Vec3 = vec3(9.0, -4.0, 0.0);

pub(super) struct Weather {
    pub all_day: [SkyObject; 3],
    pub storm: [SkyObject; 4],
    pub aurora: SkyObject,
}

pub(super) fn add(catalog: &mut Catalog) -> Weather {
    let mut sprite = |material, size, mode| catalog.sprite(material, size, mode, SKY_REACH);
    let scud = sprite(Material::Scud, vec2(620.0, 170.0), DegradeMode::TurnAboutZ);
    let shower = sprite(Material::Shower, vec2(260.0, 520.0), DegradeMode::TurnAboutZ);
    let bolt = sprite(Material::Lightning, vec2(520.0, 760.0), DegradeMode::TurnAboutZ);
    let flash = sprite(Material::ColdHalo, vec2(1700.0, 800.0), DegradeMode::FaceCamera);
    let shimmer = sprite(Material::GreenOrb, Vec2::splat(2600.0), DegradeMode::FaceCamera);

    // Particles cannot fade in, so these start faint and small.
    let cloud = |sprite, lifespan: f64| {
        let emitter = Emitter::every(lifespan / 1.3, sprite, lifespan).starting_with(1);
        emitter.drifting(WIND).spread(Vec3::Z, 0.0, 200.0).scale(0.6, 2.0).fade(0.55, 0.0)
    };
    let mist = ring(catalog.script(names::MIST), 15, 1250.0, 230.0, |share| {
        cloud(scud, mix(50.0, 90.0, share).into()).fade(0.4, 0.0)
    });
    let mist = mist.finish();
    let squall = ring(catalog.script(names::SQUALL), 15, 1100.0, 330.0, |share| {
        cloud(scud, mix(30.0, 55.0, share).into())
    });
    let squall =
        ring(squall, 12, 1300.0, 170.0, |share| cloud(shower, mix(25.0, 45.0, share).into()));
    let squall = squall.finish();
    let lightning = ring(catalog.script(names::LIGHTNING), 12, 1400.0, 290.0, |share| {
        let emitter = Emitter::every(mix(6.0, 15.0, share).into(), bolt, 0.55);
        emitter.starting_with((share < 0.5).into()).spread(Vec3::Z, 0.0, 250.0).scale(1.0, 1.0)
    });
    let lightning = ring(lightning, 8, 1500.0, 480.0, |share| {
        Emitter::every(mix(3.0, 8.0, share).into(), flash, 0.4).spread(Vec3::Z, 0.0, 400.0)
    });
    let lightning = lightning.finish();

    let mut aurora = catalog.script(names::AURORA);
    for (east, lifespan) in [(-2200.0, 33.0), (0.0, 19.0), (2200.0, 26.0)] {
        let sway = [Vec3::ZERO, Vec3::splat(0.1), vec3(500.0, 300.0, 200.0)];
        let glow =
            Emitter::every(lifespan / 2.0, shimmer, lifespan).moving(ParticleType::Swarm, sway);
        aurora = aurora.emit(vec3(east, 3000.0, 1100.0), glow.scale(0.3, 2.0).fade(0.06, 0.0));
    }
    let aurora = aurora.finish();

    let rain = rain_sound(catalog, names::RAIN_SOUND, 0.35);
    let quiet_rain = rain_sound(catalog, names::QUIET_RAIN_SOUND, 0.1);
    let wind = catalog
        .script(names::WIND)
        .at(0.0, sound(WIND_WAVE, 1.0, 0.3))
        .at(4.7, HookKind::CallPES { script: names::WIND, pause: 0.0 })
        .finish();
    let thunder = catalog
        .script(names::THUNDER)
        .at(1.5, sound(THUNDER_WAVE, 1.0, 1.0))
        .at(5.0, sound(THUNDER_WAVE, 0.5, 0.6))
        .at(8.5, sound(THUNDER_WAVE, 0.2, 0.4))
        .at(12.0, HookKind::CallPES { script: names::THUNDER, pause: 6.0 })
        .finish();

    let mut runner = |pes, properties| {
        let model =
            catalog.add(move |id| Setup { default_script: pes, ..setup(id, &[], 0.0, 0.0) });
        SkyObject { model, pes, properties, ..SkyObject::default() }
    };
    let heard = SkyObject::WEATHER | SkyObject::AFTER_LANDSCAPE | SkyObject::FOLLOWS_HEIGHT;
    Weather {
        all_day: [runner(mist, 0), runner(rain, heard), runner(quiet_rain, heard)],
        storm: [
            runner(squall, 0),
            runner(lightning, 0),
            runner(wind, heard),
            runner(thunder, heard),
        ],
        aurora: runner(aurora, 0),
    }
}

/// `count` emitters round the horizon. Each is made from its own number in 0..1.
fn ring(
    script: Script<'_>,
    count: i32,
    radius: f32,
    height: f32,
    emitter: impl Fn(f32) -> Emitter,
) -> Script<'_> {
    (0..count).fold(script, |script, index| {
        let place = around((index as f32 + 0.3) / count as f32) * radius;
        let height = height * mix(0.85, 1.2, chance(index, count, 1));
        script.emit(place.with_z(height), emitter((index as f32 * 0.618).fract()))
    })
}

fn sound(wave: RecordId, probability: f32, volume: f32) -> HookKind {
    HookKind::SoundTweaked { wave, probability, priority: 0.5, volume }
}

/// Two scripts that call each other every 2.8 s, as Dereth's do.
fn rain_sound(catalog: &mut Catalog, first: RecordId, volume: f32) -> RecordId {
    let second = catalog.reserve::<PhysicsScript>();
    for (id, script) in [(first, second), (second, first)] {
        let call = HookKind::CallPES { script, pause: 0.0 };
        catalog.script(id).at(0.0, sound(RAIN_WAVE, 1.0, volume)).at(2.8, call).finish();
    }
    first
}
