//! The built-in world, checked as any other content would be.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use acreplay_content::world::{BuiltIn, NAMES, id_named};
use acreplay_content::{
    Content, DatFile, DayGroup, Environment, HookKind, Kind, LandBlock, PhysicsScript, PixelFormat,
    Record, RecordId, RecordKey, Region, Setup, Source, Surface,
};

static CONTENT: LazyLock<Content> = LazyLock::new(|| Content::new(BuiltIn::with_land()));
static RECORDS: LazyLock<BTreeMap<RecordKey, Record>> = LazyLock::new(|| {
    BuiltIn::with_land().keys().map(|key| (key, CONTENT.record(key).unwrap())).collect()
});

fn day_groups() -> Vec<DayGroup> {
    CONTENT.get::<Region>(RecordId::REGION).unwrap().sky.clone().unwrap().day_groups
}

#[test]
fn every_record_decodes_and_all_that_it_names_exists() {
    for (key, record) in RECORDS.iter() {
        assert_eq!(record.key(), *key);
        // Sounds are of no described type, and the world has none.
        for named in record.references().into_iter().filter(|named| Kind::of(*named).is_some()) {
            assert!(RECORDS.contains_key(&named), "{key} names {named}");
        }
    }
}

#[test]
fn no_retail_id_can_name_a_portal_record_but_the_region() {
    for key in BuiltIn::sky_only().keys().filter(|key| key.id != RecordId::REGION) {
        assert_eq!(key.file, DatFile::Portal);
        assert!((0xF000..=0xFFFF).contains(&(key.id.0 & 0xFF_FFFF)), "{key}");
    }
    let town = RecordKey::cell(RecordId(0xA9B4_FFFF));
    assert_eq!(BuiltIn::sky_only().read(town), Ok(None));
    assert!(BuiltIn::with_land().read(town).unwrap().is_some());
}

#[test]
fn every_name_has_a_record_of_its_own() {
    for &(name, id) in NAMES {
        assert_eq!(id_named(&name.to_uppercase()), Some(id));
        assert!(RECORDS.contains_key(&RecordKey::portal(id)), "{name}");
    }
    assert_eq!(NAMES.iter().map(|(_, id)| id).collect::<BTreeSet<_>>().len(), NAMES.len());
    assert_eq!(id_named("dragon"), None);
}

#[test]
fn meshes_are_whole_and_finite() {
    for (key, record) in RECORDS.iter() {
        let Record::GfxObj(mesh) = record else { continue };
        for polygon in &mesh.drawing.as_ref().unwrap().polygons {
            let corners: Vec<_> = polygon.corners.iter().map(|key| &mesh.vertices[key]).collect();
            assert!(
                corners.iter().all(|at| at.position.is_finite() && at.uvs[0].is_finite()),
                "{key}"
            );
            assert!(corners.iter().all(|at| at.normal.is_normalized()), "{key}");
            assert!(
                corners.len() >= 3 && (polygon.front_surface as usize) < mesh.surfaces.len(),
                "{key}"
            );
        }
    }
}

#[test]
fn the_region_has_dereths_measures() {
    let region = CONTENT.get::<Region>(RecordId::REGION).unwrap();
    let heights = [0, 200, 240, 250, 254, 255].map(|index| region.height_table[index]);
    assert_eq!(heights, [0.0, 400.0, 560.0, 640.0, 680.0, 700.0]);
    assert_eq!((region.hours.len(), region.weekdays.len(), region.seasons.len()), (16, 6, 12));
    let groups = day_groups();
    let count = |name| groups.iter().filter(|group| group.name == name).count();
    assert_eq!(["Sunny", "Clear", "Cloudy", "Rainy"].map(count), [6, 3, 3, 8]);
    let known = [0, 8, 10, 11, 3, 7, 19].map(|index| groups[index].name.as_str());
    assert_eq!(known, ["Sunny", "Clear", "Clear", "Clear", "Rainy", "Rainy", "Rainy"]);
}

#[test]
fn both_rule_sets_find_the_same_sky_scripts() {
    for object in day_groups().iter().flat_map(|group| &group.objects) {
        let setup = CONTENT.get::<Setup>(object.model);
        assert_eq!(setup.map_or(RecordId::NONE, |setup| setup.default_script), object.pes);
    }
}

#[test]
fn neighbouring_blocks_meet() {
    let block = |x, y| CONTENT.get::<LandBlock>(RecordId::land_block(x, y)).unwrap();
    let vertex = |block: &LandBlock, x, y| (block.word(x, y), block.height[9 * x + y]);
    for (x, y) in (0x9F..0xB3).flat_map(|x| (0xAA..0xBE).map(move |y| (x, y))) {
        let (here, east, north) = (block(x, y), block(x + 1, y), block(x, y + 1));
        for along in 0..9 {
            assert_eq!(vertex(&here, 8, along), vertex(&east, 0, along));
            assert_eq!(vertex(&here, along, 8), vertex(&north, along, 0));
        }
    }
}

#[test]
fn every_doorway_leads_back() {
    let cell = |id| CONTENT.get::<acreplay_content::EnvCell>(id).unwrap();
    let cells = CONTENT.cells_of(RecordId(0x0190_FFFF));
    assert_eq!(cells.len(), 7);
    for id in cells {
        assert!(!cell(id).portals.is_empty());
        for portal in &cell(id).portals {
            let beyond = cell(id.with_cell(portal.other_cell));
            assert_eq!(
                id.with_cell(beyond.portals[usize::from(portal.other_portal)].other_cell),
                id
            );
        }
    }
}

#[test]
fn a_client_that_draws_portals_sees_through_them() {
    let mut portals = 0;
    for record in RECORDS.values() {
        let Record::EnvCell(cell) = record else { continue };
        let environment = CONTENT.get::<Environment>(cell.environment).unwrap();
        let room = &environment.rooms[&cell.room_key.into()];
        for polygon in &room.polygons {
            let surface = cell.surfaces[polygon.front_surface as usize];
            let is_invisible = CONTENT.get::<Surface>(surface).unwrap().translucency == 1.0;
            assert_eq!(is_invisible, room.portal_polygons.contains(&polygon.key), "{}", cell.id);
            portals += usize::from(is_invisible);
        }
    }
    assert!(portals >= 13, "seven joined rooms have twelve, and the inn has one");
}

#[test]
fn paletted_images_are_index16_as_nearly_all_of_retails_are() {
    let paletted: Vec<_> = (RECORDS.values())
        .filter_map(|record| match record {
            Record::RenderSurface(image) if !image.palette.is_none() => {
                Some((image.format, image.data.len()))
            }
            _ => None,
        })
        .collect();
    assert_eq!(paletted, [(PixelFormat::Index16, 64 * 64 * 2); 8]);
}

/// The emitters that a script starts in `seconds`, and its CallPES if every pause is `share` of
/// its bound.
fn run(mut script: RecordId, seconds: f64, share: f64) -> (u32, u32) {
    let (mut emitters, mut calls, mut start) = (0, 0, 0.0);
    while !script.is_none() {
        let hooks =
            CONTENT.get::<PhysicsScript>(std::mem::take(&mut script)).unwrap().hooks.clone();
        let began = start;
        for timed in hooks.iter().filter(|timed| began + timed.seconds < seconds) {
            match timed.hook.kind {
                HookKind::CreateParticle(_) => emitters += 1,
                HookKind::CallPES { script: next, pause } => {
                    (script, start) = (next, began + timed.seconds + share * f64::from(pause));
                    calls += 1;
                }
                _ => {}
            }
        }
    }
    (emitters, calls)
}

#[test]
fn a_stormy_dusk_has_the_counts_of_the_retail_trace_whatever_the_pauses() {
    let objects = &day_groups()[7].objects;
    let total = |stormy: bool, seconds, share| {
        let open = objects.iter().filter(|it| !it.pes.is_none() && (it.begin_time > 0.0) == stormy);
        let counts = open.map(|object| run(object.pes, seconds, share));
        counts.fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1))
    };
    for share in [0.0, 0.5, 1.0] {
        let (rain, storm) = (total(false, 409.6, share), total(true, 289.6, share));
        assert_eq!((rain.0, storm.0), (15, 47));
        assert!((rain.1 + storm.1).abs_diff(372) <= 372 * 3 / 100, "{rain:?} {storm:?}");
    }
}
