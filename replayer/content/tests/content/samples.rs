//! The sample DATs, which ACE's loader and DatReaderWriter both read to their exact length.

use std::collections::BTreeSet;
use std::sync::Arc;

use acreplay_content::*;
use acreplay_testkit::{seeded, shared};
use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::container::{dat, patched};

fn open(name: &str) -> Option<Dats> {
    Some(Dats::open(&shared(&format!("dats/{name}"))?).unwrap())
}

fn get<T: RecordType>(name: &str, id: u32) -> Option<Arc<T>> {
    Some(Content::new(open(name)?).get(RecordId(id)).unwrap())
}

/// Every record of both sets, less all but one of the many landblocks.
fn records() -> Option<Vec<(RecordKey, Kind, Vec<u8>)>> {
    let mut records = Vec::new();
    for dats in [open("every-record")?, open("disputed")?] {
        for dat in dats.files() {
            for id in dat.ids().unwrap() {
                let key = RecordKey { file: dat.role().id_space(), id };
                let kind = Kind::of(key).unwrap();
                if kind != Kind::LandBlock || id.block() == (0xA9, 0xB4) {
                    records.push((key, kind, dat.read(id).unwrap().unwrap()));
                }
            }
        }
    }
    Some(records)
}

#[test]
fn every_record_decodes_to_its_exact_length() {
    let Some(dats) = open("every-record") else { return };
    let report = dats.verify(9, |_, _| {});
    assert_eq!(report.failures, []);
    // 89 records of 19 types, and each file's iteration record.
    assert_eq!((report.decoded, report.skipped), (89 + 2, 0));
    assert_eq!(report.types.len(), 19 + 1);
}

#[test]
fn every_record_encodes_to_the_bytes_it_came_from() {
    let Some(records) = records() else { return };
    for (key, kind, bytes) in &records {
        assert_eq!(&kind.decode(*key, bytes).unwrap().encode().unwrap(), bytes, "{key}");
    }
    let kinds: BTreeSet<_> = records.iter().map(|(_, kind, _)| *kind).collect();
    assert_eq!(Vec::from_iter(kinds), Kind::ALL);
}

#[test]
fn the_writer_reproduces_the_files_that_other_readers_accept() {
    let Some(dats) = open("every-record") else { return };
    for sample in dats.files() {
        let record = |id: RecordId| (id.0, sample.read(id).unwrap().unwrap());
        let written = dat(sample.role(), sample.ids().unwrap().into_iter().map(record));
        let path = shared("dats/every-record").unwrap().join(sample.name());
        // The sample cell file has the portal's engine version, where the writer puts retail's.
        assert!(patched(&written, 0x174, 110) == std::fs::read(path).unwrap(), "{}", sample.name());
    }
}

#[test]
fn the_region_has_dereths_measures_and_calendar() {
    let Some(region) = get::<Region>("every-record", 0x1300_0000) else { return };
    assert_eq!((region.number, region.version), (1, 3));
    assert_eq!((region.blocks_long, region.blocks_wide, region.cell_size), (255, 255, 24.0));
    assert_eq!((region.cells_per_block_side, region.vertices_per_cell), (8, 1));
    assert_eq!([region.max_object_height, region.sky_height, region.road_width], [200., 1000., 5.]);
    assert_eq!(region.height_table[200], 400.0);
    assert_eq!((region.zero_time_of_year, region.zero_year), (3600.0, 10));
    assert_eq!((region.day_length, region.days_per_year), (7620.0, 360));
    assert_eq!(region.year_suffix, "P.Y.");
    let merge = &region.terrain.tex_merge;
    assert_eq!((merge.base_size, merge.textures[0].tiling), (1024, 2));
    assert_eq!([&merge.corners, &merge.sides].map(|maps| maps[0].corner_mask), [8, 9]);
    assert_eq!(region.misc.as_ref().unwrap().autotest_map_size, 4);
}

#[test]
fn the_sky_has_dereths_morning_keyframe() {
    let Some(region) = get::<Region>("every-record", 0x1300_0000) else { return };
    let sky = region.sky.as_ref().unwrap();
    assert_eq!((sky.tick_size, sky.light_tick_size, sky.day_groups[0].chance), (0.8, 15.0, 5.0));
    let key = &sky.day_groups[0].keyframes[0];
    assert_eq!((key.dir_heading, key.dir_pitch), (90.0, 20.0));
    assert_eq!((key.dir_color, key.dir_bright), (Color::rgb(0xFA_D797), 0.7));
    assert_eq!((key.amb_color, key.amb_bright), (Color::rgb(0xE6_E6FF), 0.35));
    assert_eq!((key.fog_min, key.fog_max, key.fog_color), (150.0, 2400.0, Color::rgb(0xC3_C8DC)));
}

#[test]
fn the_long_script_has_nearly_every_hook_and_calls_itself() {
    let Some(script) = get::<PhysicsScript>("every-record", 0x3300_0001) else { return };
    let kinds: Vec<_> = script.hooks.iter().map(|timed| timed.hook.kind).collect();
    assert!(kinds.iter().map(HookKind::number).eq((1..=25).filter(|number| *number != 5)));
    assert!(kinds.contains(&HookKind::CallPES { script: script.id, pause: 30.0 }));
    // Thunder has a probability of 0.2 to 0.5, so that is the float that comes first.
    let wave = RecordId(0x0A00_0001);
    let thunder = HookKind::SoundTweaked { wave, probability: 0.2, priority: 0.0, volume: 1.0 };
    assert!(kinds.contains(&thunder));
}

#[test]
fn the_disputed_hooks_read_as_the_client_reads_them() {
    let blocking = CreateParticle {
        emitter_info: RecordId(0x3200_0001),
        part: -1,
        offset: Frame { origin: Vec3::new(1.0, 2.0, 3.0), rotation: Quat::IDENTITY },
        emitter_id: 7,
    };
    for (id, expected) in [
        (0x3300_0002, HookKind::CreateBlockingParticle(blocking)),
        (0x3300_0003, HookKind::ReplaceObject { part: 3, model: RecordId(0x0100_1234) }),
        (0x3300_0004, HookKind::NoOp),
        // This one is compressed.
        (0x3300_0005, HookKind::CallPES { script: RecordId(0x3300_0001), pause: 30.0 }),
    ] {
        let Some(script) = get::<PhysicsScript>("disputed", id) else { return };
        assert_eq!(script.hooks, [TimedHook { seconds: 0.0, hook: expected.into() }]);
    }
}

#[test]
fn the_motion_table_is_keyed_by_style_and_motion() {
    let Some(table) = get::<MotionTable>("every-record", 0x0900_0001) else { return };
    assert_eq!(table.style_defaults[&MotionTable::NON_COMBAT], MotionTable::READY);
    let ready = MotionTable::motion_key(table.default_style, MotionTable::READY);
    assert_eq!(ready, 0x003D_0003);
    assert_eq!(table.cycles[&ready].animations[0].high_frame, -1);
    assert!(table.links[&ready].contains_key(&MotionTable::WALK));
}

#[test]
fn references_lead_from_a_landblock_to_its_palettes_and_sounds() {
    let Some(dats) = open("every-record") else { return };
    let content = Content::new(dats);
    let mut reached = BTreeSet::new();
    let mut waiting = vec![RecordKey::cell(RecordId::land_block(0xA9, 0xB4))];
    while let Some(key) = waiting.pop() {
        if reached.insert(key) {
            waiting.extend(content.record(key).iter().flat_map(Record::references));
        }
    }
    let portal = [0x01, 0x02, 0x04, 0x05, 0x06, 0x08, 0x0A, 0x0D, 0x11, 0x32, 0x33]
        .map(|top| RecordKey::portal(RecordId(top << 24 | 1)));
    let cell = [0x0100, 0xFFFE, 0xFFFF].map(|low| RecordKey::cell(RecordId(0xA9B4_0000 | low)));
    assert_eq!(Vec::from_iter(reached), [&portal[..], &cell].concat());
}

#[test]
fn a_record_cut_anywhere_or_lengthened_is_an_error() {
    let Some(records) = records() else { return };
    for (key, kind, bytes) in records {
        // The long palette is the same four bytes over and over.
        let step = if kind == Kind::Palette { 401 } else { 1 };
        for length in (0..bytes.len()).step_by(step) {
            let damage = kind.decode(key, &bytes[..length]).unwrap_err();
            assert!(damage.id == key.id && damage.offset <= length as u64, "{damage}");
        }
        let damage = kind.decode(key, &[&bytes[..], &[0; 4]].concat()).unwrap_err();
        assert_eq!(damage.offset, bytes.len() as u64);
    }
}

#[test]
fn a_mutated_record_is_an_error_or_encodes_again() {
    let Some(records) = records() else { return };
    let byte = prop_oneof![Just(0u8), Just(0xFF), Just(0xCD), any::<u8>()];
    let edits = prop::collection::vec((any::<Index>(), byte), 1..5);
    proptest!(seeded(3000), |(which in any::<Index>(), edits in edits)| {
        let (key, kind, mut bytes) = which.get(&records).clone();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Ok(record) = kind.decode(key, &bytes) {
            let encoded = record.encode().unwrap();
            prop_assert_eq!(kind.decode(key, &encoded).unwrap().encode().unwrap(), encoded);
        }
    });
}
