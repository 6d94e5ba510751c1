//! Content, briefly.

use acreplay_content::*;
use glam::Vec3;

pub(crate) const FIGURE: RecordId = RecordId(0x0200_0001);
pub(crate) const TABLE: RecordId = RecordId(0x3400_0001);
pub(crate) const MESH: RecordId = RecordId(0x0100_0001);
pub(crate) const OTHER_MESH: RecordId = RecordId(0x0100_0002);
pub(crate) const INFO: RecordId = RecordId(0x3200_0001);
/// It has day group 7 of 20.
pub(crate) const DAY: i64 = 39757;

pub(crate) fn time_at(day: i64, fraction: f64) -> f64 {
    (day as f64 + fraction) * 7620.0 - 3600.0
}

/// Dereth's calendar, and heights of twice their byte.
pub(crate) fn region(day_groups: Vec<DayGroup>) -> Region {
    Region {
        id: RecordId::REGION,
        road_width: 5.0,
        height_table: (0..=255u8).map(|byte| f32::from(byte) * 2.0).collect(),
        zero_time_of_year: 3600.0,
        zero_year: 10,
        day_length: 7620.0,
        days_per_year: 360,
        sky: Some(SkyDesc { tick_size: 0.8, light_tick_size: 15.0, day_groups }),
        ..Region::default()
    }
}

pub(crate) fn sky(objects: Vec<SkyObject>, keyframes: Vec<SkyTimeOfDay>) -> Record {
    region(vec![DayGroup { objects, keyframes, ..DayGroup::default() }]).into()
}

pub(crate) fn keyframe(begin: f32, change: impl FnOnce(&mut SkyTimeOfDay)) -> SkyTimeOfDay {
    let mut keyframe =
        SkyTimeOfDay { begin, dir_bright: 1.0, fog_on: true, ..SkyTimeOfDay::default() };
    change(&mut keyframe);
    keyframe
}

pub(crate) fn mesh(id: RecordId) -> Record {
    GfxObj { id, ..GfxObj::default() }.into()
}

/// Two parts: one at its feet, and one 2 m up with a hand 1 m ahead of it.
pub(crate) fn setup(id: RecordId, change: impl FnOnce(&mut Setup)) -> Record {
    let rest = Pose { frames: vec![Frame::IDENTITY, Frame::at(Vec3::Z * 2.0)], hooks: Vec::new() };
    let mut setup = Setup {
        id,
        parts: vec![MESH, OTHER_MESH],
        placements: [(Setup::DEFAULT_PLACEMENT, rest)].into(),
        holding_locations: [(1, Location { part: 1, frame: Frame::at(Vec3::Y) })].into(),
        ..Setup::default()
    };
    change(&mut setup);
    setup.into()
}

pub(crate) fn figure() -> Record {
    setup(FIGURE, |_| {})
}

pub(crate) fn script_id(number: u32) -> RecordId {
    RecordId(0x3300_0000 + number)
}

pub(crate) fn script(number: u32, hooks: &[(f64, HookKind)]) -> Record {
    let hooks = hooks.iter().map(|&(seconds, kind)| TimedHook { seconds, hook: kind.into() });
    PhysicsScript { id: script_id(number), hooks: hooks.collect() }.into()
}

/// Script type 1, with a threshold and a script number for each entry.
pub(crate) fn table(entries: &[(f32, u32)]) -> Record {
    let choice = |&(threshold, number)| ScriptChoice { threshold, script: script_id(number) };
    let scripts = [(ScriptType(1), entries.iter().map(choice).collect())].into();
    PhysicsScriptTable { id: TABLE, scripts }.into()
}

pub(crate) fn call(number: u32, pause: f32) -> HookKind {
    HookKind::CallPES { script: script_id(number), pause }
}

pub(crate) fn particles(emitter_id: u32) -> CreateParticle {
    CreateParticle { emitter_info: INFO, part: -1, offset: Frame::IDENTITY, emitter_id }
}

pub(crate) fn emit(emitter_id: u32) -> HookKind {
    HookKind::CreateParticle(particles(emitter_id))
}

/// Persistent, with one particle at the start and no other for an hour. A, B and C are as given.
pub(crate) fn info(change: impl FnOnce(&mut ParticleEmitterInfo)) -> Record {
    let mut info = ParticleEmitterInfo {
        id: INFO,
        hardware_gfxobj: MESH,
        birthrate: 3600.0,
        max_particles: 100,
        initial_particles: 1,
        lifespan: 100.0,
        start_scale: 1.0,
        final_scale: 1.0,
        ..ParticleEmitterInfo::default()
    };
    [info.min_a, info.max_a, info.min_b, info.max_b, info.min_c, info.max_c] = [1.0; 6];
    change(&mut info);
    info.into()
}

/// A dungeon block with three cells, of which the first sees the second only.
pub(crate) fn dungeon_block() -> Vec<Record> {
    let id = RecordId(0x0125_FFFF);
    let cell = |number, visible_cells| {
        let environment = RecordId(0x0D00_0001);
        EnvCell { id: id.with_cell(number), environment, visible_cells, ..EnvCell::default() }
            .into()
    };
    vec![
        LandBlock { id, has_info: true, ..LandBlock::default() }.into(),
        LandBlockInfo { id: id.block_info(), cell_count: 3, ..LandBlockInfo::default() }.into(),
        cell(0x100, vec![0x101]),
        cell(0x101, vec![0x100, 0x102]),
        cell(0x102, vec![0x101]),
    ]
}
