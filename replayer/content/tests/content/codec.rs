//! Encodings that the sample DATs do not reach, against bytes worked out from the format.

use acreplay_content::*;
use acreplay_testkit::seeded;
use proptest::prelude::*;

const MESH: RecordId = RecordId(0x0100_0001);
const SCRIPT: RecordId = RecordId(0x3300_0001);

/// Encodes a record, and checks that it decodes to itself.
#[track_caller]
fn round_trip(record: impl Into<Record>) -> Vec<u8> {
    let record = record.into();
    let bytes = record.encode().unwrap();
    assert!(record.kind().decode(record.key(), &bytes).unwrap() == record);
    bytes
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn script(kinds: &[HookKind]) -> PhysicsScript {
    let timed = |kind: &HookKind| TimedHook { seconds: 0.0, hook: (*kind).into() };
    PhysicsScript { id: SCRIPT, hooks: kinds.iter().map(timed).collect() }
}

fn region(name: &str) -> Region {
    let (name, height_table) = (name.to_owned(), vec![0.0; 256]);
    Region { id: RecordId::REGION, name, height_table, ..Region::default() }
}

#[test]
fn each_hook_has_its_name_and_payload_size() {
    let table = "NoOp 0,Sound 4,SoundTable 4,Attack 28,AnimationDone 0,ReplaceObject 4,Ethereal 4,\
        TransparentPart 16,Luminous 12,LuminousPart 16,Diffuse 12,DiffusePart 16,Scale 8,\
        CreateParticle 40,DestroyParticle 4,StopParticle 4,NoDraw 4,DefaultScript 0,\
        DefaultScriptPart 4,CallPES 8,Transparent 12,SoundTweaked 16,SetOmega 12,TextureVelocity 8,\
        TextureVelocityPart 12,SetLight 4,CreateBlockingParticle 40";
    for (number, row) in (0..).zip(table.split(',')) {
        let (name, size) = row.split_once(' ').unwrap();
        let mut bytes = words(&[SCRIPT.0, 1, 0, 0, number, -1i32 as u32]);
        bytes.resize(bytes.len() + size.parse::<usize>().unwrap(), 0);
        let script = PhysicsScript::decode(SCRIPT, &bytes).unwrap();
        let hook = script.hooks[0].hook;
        assert_eq!((hook.kind.name(), hook.direction), (name, Direction::Backward));
        assert_eq!(round_trip(script), bytes);
    }
}

#[test]
fn three_emitters_take_176_bytes_as_in_the_retail_aurora() {
    let hook = HookKind::CreateParticle(CreateParticle::default());
    assert_eq!(round_trip(script(&[hook; 3])).len(), 176);
}

#[test]
fn a_replaced_part_has_a_short_or_a_long_id() {
    for (model, expected) in [
        (0x0100_7FFF, &[3, 0xFF, 0x7F, 0][..]),
        (0x0100_8000, &[3, 0x00, 0x80, 0x00, 0x80, 0, 0, 0]),
        (0x0112_3456, &[3, 0x12, 0x80, 0x56, 0x34, 0, 0, 0]),
    ] {
        let hook = HookKind::ReplaceObject { part: 3, model: RecordId(model) };
        assert_eq!(&round_trip(script(&[hook]))[24..], expected);
    }
}

#[test]
fn a_varint_takes_one_two_or_four_bytes() {
    for (count, expected) in [
        (0x7F, &[0x7F][..]),
        (0x80, &[0x80, 0x80]),
        (0x3FFF, &[0xBF, 0xFF]),
        (0x4000, &[0xC0, 0x00, 0x00, 0x40]),
        (0x1_0203, &[0xC0, 0x01, 0x03, 0x02]),
    ] {
        let surfaces = vec![RecordId::NONE; count];
        let bytes = round_trip(GfxObj { id: MESH, surfaces, ..GfxObj::default() });
        assert_eq!(&bytes[8..bytes.len() - 4 * count - 20], expected);
    }
}

#[test]
fn text_is_windows_1252_with_an_escape_for_great_lengths() {
    assert_eq!(round_trip(region("é’s"))[12..20], [3, 0, 0xE9, 0x92, b's', 0, 0, 0]);
    let long = round_trip(region(&"a".repeat(0xFFFF)));
    assert_eq!(long[12..19], [0xFF, 0xFF, 0xFF, 0xFF, 0, 0, b'a']);
}

#[test]
fn an_iteration_record_may_have_gaps() {
    let bytes = words(&[5, -3i32 as u32, 1, -2i32 as u32, 7]);
    let record = Iteration::decode(RecordId::ITERATION, &bytes).unwrap();
    assert_eq!(record.runs[1], IterationRun { run: -2, first: 7 });
    // A patch that stands alone is one number.
    let single = Iteration::decode(RecordId::ITERATION, &words(&[4, -3i32 as u32, 1, 9])).unwrap();
    assert_eq!(single.runs[1].run, 9);
    assert_eq!(round_trip(Iteration::complete(2072)), words(&[2072, -2072i32 as u32, 1]));
    assert_eq!(Kind::of(RecordKey::cell(RecordId::ITERATION)), Some(Kind::Iteration));
}

#[test]
fn uninitialised_fill_is_tolerated() {
    let id = RecordId(0x3200_0001);
    let bytes = [words(&[id.0]), vec![0xCD; 172]].concat();
    let info = ParticleEmitterInfo::decode(id, &bytes).unwrap();
    assert_eq!(info.particle_type, ParticleType::Other(0xCDCD_CDCD));
}

#[test]
fn a_very_deep_tree_does_not_exhaust_the_stack() {
    let mut nodes = vec![BspNode { tag: BspTag(*b"BPnn"), ..BspNode::default() }; 20_000];
    nodes.push(BspNode::default());
    let physics = Some(Faces { polygons: Vec::new(), tree: Bsp { nodes } });
    let bytes = round_trip(GfxObj { id: MESH, physics, ..GfxObj::default() });
    // Inner nodes have a tag, a plane and a sphere; the leaf and the rest of the mesh follow.
    assert_eq!(bytes.len(), 20_000 * (4 + 16 + 16) + 32 + 30);
}

#[test]
fn a_bad_record_names_the_place_and_the_cause() {
    let mut palette_shift = round_trip(region(""));
    let kind_at = palette_shift.len() - 24;
    palette_shift[kind_at] = 1;
    let table = 0x3400_0001;
    for (id, bytes, offset, cause) in [
        (SCRIPT.0, words(&[SCRIPT.0, 1, 0, 0, 27, 0]), 16, "hooks[0].hook: unknown hook type 27"),
        (SCRIPT.0, words(&[SCRIPT.0, u32::MAX]), 8, "hooks: a count of 4294967295 is over"),
        (
            SCRIPT.0,
            words(&[SCRIPT.0, 900, 0]),
            8,
            "hooks: a count of 900 cannot fit in the 4 bytes",
        ),
        (SCRIPT.0, words(&[SCRIPT.0, 1, 0, 0, 19, 0, 5]), 28, "hooks[0].hook.CallPES.pause: the"),
        (SCRIPT.0, words(&[7, 0]), 0, "the record calls itself 0x00000007"),
        (table, words(&[table, 2, 4, 0, 4, 0]), 24, "scripts: the key ScriptType(4) occurs twice"),
        (
            0x0600_0001,
            words(&[0x0600_0001, 0, 1, 1, 0x15, u32::MAX]),
            24,
            "data: the record is short",
        ),
        (0xFFFF_0001, words(&[1, 7, 1]), 8, "4 bytes are left after the last field"),
        (0x1300_0000, palette_shift, kind_at as u64, "terrain: surface kind 1 has no known layout"),
    ] {
        let key = RecordKey::portal(RecordId(id));
        let damage = Kind::of(key).unwrap().decode(key, &bytes).unwrap_err();
        assert!(damage.offset == offset && damage.cause.starts_with(cause), "{damage}");
    }
}

#[test]
fn fields_that_disagree_are_not_written() {
    let placements = [(0, Pose::default())].into();
    let childless = Bsp { nodes: vec![BspNode { tag: BspTag::PORT, ..BspNode::default() }] };
    let drawing = Some(Faces { polygons: Vec::new(), tree: childless });
    let cases: [(Record, _); 4] = [
        (Setup { parts: vec![MESH], placements, ..Setup::default() }.into(), "0 items where 1"),
        (GfxObj { drawing, ..GfxObj::default() }.into(), "a child is missing"),
        (EnvCell::default().into(), "is not in 0x0D000000..=0x0D00FFFF"),
        (region("日").into(), "Windows-1252"),
    ];
    for (record, cause) in cases {
        let damage = record.encode().unwrap_err();
        assert!(damage.cause.contains(cause), "{damage}");
    }
}

#[test]
fn a_table_gives_the_first_script_whose_threshold_reaches_the_intensity() {
    let choice = |threshold, id| ScriptChoice { threshold, script: RecordId(id) };
    let choices = vec![choice(0.0, 0x18F), choice(0.5, 0x190), choice(1.0, 0x191)];
    let swap = ScriptType(0x4B);
    let table = PhysicsScriptTable { id: RecordId::NONE, scripts: [(swap, choices)].into() };
    let chosen = [0.0, 0.1, 0.5, 1.0, 1.1].map(|intensity| Some(table.script(swap, intensity)?.0));
    assert_eq!(chosen, [Some(0x18F), Some(0x190), Some(0x190), Some(0x191), None]);
    assert_eq!(table.script(ScriptType(4), 0.0), None);
}

#[test]
fn script_types_have_names() {
    let names = [0x04, 0x52, 0x8A, 0xAD, 0xAE].map(|number| ScriptType(number).to_string());
    assert_eq!(names, ["Launch", "PortalEntry", "LevelUp", "DirtyFightingDamageOverTime", "0xAE"]);
    assert_eq!(ScriptType::named("fizzle"), Some(ScriptType(0x51)));
}

#[test]
fn ids_print_in_upper_case_and_parse_in_either() {
    let id = RecordId(0x0300_07DB);
    assert_eq!(serde_json::to_string(&id).unwrap(), r#""0x030007DB""#);
    for text in ["0x030007DB", "0X030007db", "30007db", " 0x30007DB "] {
        assert_eq!(text.parse(), Ok(id));
    }
    for text in ["", "0x", "0x1FFFFFFFF", "-1", "aurora"] {
        assert!(text.parse::<RecordId>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_indoor_cell_round_trips(
        surfaces in prop::collection::vec(any::<u16>(), 0..9),
        visible_cells in prop::collection::vec(any::<u16>(), 0..9),
        statics in 0..3usize,
        sees_outside: bool,
        restricting_object: Option<u32>,
    ) {
        // An EnvCell has no padding.
        let size = 48 + 2 * (surfaces.len() + visible_cells.len())
            + if statics > 0 { 4 + 32 * statics } else { 0 }
            + restricting_object.map_or(0, |_| 4);
        let cell = EnvCell {
            id: RecordId(0x0102_0100),
            surfaces: surfaces.iter().map(|low| RecordId(0x0800_0000).with_cell(*low)).collect(),
            environment: RecordId(0x0D00_0001),
            statics: vec![Static::default(); statics],
            sees_outside, visible_cells, restricting_object,
            ..EnvCell::default()
        };
        prop_assert_eq!(round_trip(cell).len(), size);
    }

    #[test]
    fn noise_never_panics(noise in prop::collection::vec(prop_oneof![0..3u32, any::<u32>()], 0..60)) {
        let key = RecordKey::portal(MESH);
        let bytes = words(&[&[MESH.0], &noise[..]].concat());
        for kind in Kind::ALL {
            if let Err(damage) = kind.decode(key, &bytes) {
                prop_assert!(damage.offset <= bytes.len() as u64);
            }
        }
    }
}
