//! Records, places and scenery of the end-of-retail files.
//!
//! The values are those that the tests of DatReaderWriter and Dereth publish.

use acreplay_content::{Content, DatRole, RecordId, RecordKey};
use acreplay_sim::StaticKind;
use glam::{Vec2, vec2};
use serde_json::Value;

/// Each field is a path into the record as `content show --json` prints it, and a value. In a path,
/// `#` is the number of items, `*` is any one item, and `+` joins the items of all.
type Fields = &'static [(&'static str, &'static str)];

const RECORDS: [(u32, Fields); 20] = [
    (
        0x1300_0000,
        &[
            ("version", "3"),
            ("height_table/1", "2"),
            ("height_table/200", "400"),
            ("day_length", "7620"),
            ("hours/#", "16"),
            ("weekdays/#", "6"),
            ("seasons/#", "12"),
            ("sky/day_groups/#", "20"),
            ("sky/day_groups/+objects/#", "232"),
            ("terrain/terrain_types/#", "32"),
            ("terrain/tex_merge/textures/#", "33"),
        ],
    ),
    (
        0x0100_05E8,
        &[("vertices/#", "4"), ("drawing/polygons/#", "1"), ("surfaces/0", "0x080001B8")],
    ),
    (0x0100_4C42, &[("vertices/#", "48")]),
    (0x0100_4C44, &[("vertices/#", "48")]),
    (
        0x0200_0108,
        &[("parts/#", "1"), ("parts/0", "0x010008AB"), ("height", "0.878"), ("placements/#", "1")],
    ),
    (
        0x0200_0229,
        &[
            ("lights/#", "1"),
            ("lights/*/intensity", "100"),
            ("lights/*/falloff", "5"),
            ("lights/*/color/r", "250"),
            ("lights/*/color/g", "200"),
            ("lights/*/color/b", "0"),
        ],
    ),
    (0x0200_0240, &[("parts/0", "0x01003769"), ("parts/4", "0x0100376D"), ("scales/#", "5")]),
    (0x0300_0002, &[("poses/#", "24"), ("root_motion/#", "24")]),
    (0x0300_0514, &[("part_count", "17"), ("poses/#", "44"), ("poses/0/hooks/#", "1")]),
    (
        0x0600_7364,
        &[("width", "512"), ("height", "512"), ("format", "Index16"), ("palette", "0x0400007E")],
    ),
    (0x0600_0164, &[("width", "20"), ("height", "20"), ("format", "R8G8B8")]),
    (0x0800_0219, &[("color/r", "111"), ("color/g", "57"), ("color/b", "22")]),
    (0x0900_0001, &[("cycles/*/animations/0/animation", "0x03000002")]),
    // 0x8000003D, NonCombat.
    (0x0900_0202, &[("default_style", "2147483709")]),
    (0x0D00_062E, &[("rooms/#", "1"), ("rooms/*/vertices/#", "8"), ("rooms/*/polygons/#", "6")]),
    (0x0F00_0001, &[("palettes/0", "0x040005F3"), ("palettes/3", "0x040005F2")]),
    (
        0x1100_0000,
        &[
            ("levels/#", "4"),
            ("levels/0/gfxobj", "0x01003769"),
            ("levels/0/min", "10"),
            ("levels/0/ideal", "25"),
            ("levels/0/max", "50"),
            ("levels/1/gfxobj", "0x0100376E"),
        ],
    ),
    (0x1200_0074, &[("items/#", "3"), ("items/0/model", "0x02000247")]),
    (0x3200_09C4, &[("particle_type", "Explode"), ("birthrate", "0.2")]),
    (0x3400_0004, &[("scripts/#", "139")]),
];

const PLACES: [(u32, Fields); 7] = [
    (
        0x9AB1_FFFF,
        &[("height/0", "120"), ("height/1", "139"), ("height/40", "93"), ("height/80", "110")],
    ),
    (
        0x1455_FFFE,
        &[
            ("cell_count", "5"),
            ("buildings/#", "1"),
            ("buildings/0/model", "0x010011A9"),
            ("buildings/0/frame/origin/0", "174.003"),
            ("buildings/0/frame/origin/1", "17.634"),
            ("buildings/0/doors/0/other_cell", "260"),
        ],
    ),
    (0x5262_FFFE, &[("cell_count", "74"), ("buildings/#", "0"), ("restrictions/cells/#", "1")]),
    (
        0x0002_0102,
        &[
            ("environment", "0x0D0002E6"),
            ("room_key", "2"),
            ("position/origin/1", "-40"),
            ("position/origin/2", "-12"),
            ("portals/0/other_cell", "260"),
            ("portals/0/flags", "2"),
            ("portals/1/flags", "3"),
            ("portals/2/flags", "1"),
        ],
    ),
    (
        0x7D64_010D,
        &[
            ("sees_outside", "true"),
            ("surfaces/#", "16"),
            ("visible_cells/#", "13"),
            ("statics/#", "4"),
            ("position/origin/0", "85.5"),
        ],
    ),
    (0x8602_01AD, &[("statics/#", "30"), ("statics/*/model", "0x02000C39")]),
    // The stairs down to a cellar in Holtburg.
    (0xA9B4_0146, &[]),
];

/// The three academies have this many cells each.
const ACADEMIES: ([u32; 3], usize) = ([0x7F03_FFFF, 0x8602_FFFF, 0x8C04_FFFF], 568);

/// A landblock, a model, a place, and whether the model stands there. One row tests the Region, a
/// Scene, a LandBlock and the hashes that scatter scenery.
const SCENERY: [(u32, u32, Vec2, bool); 6] = [
    (0xA9B3_FFFF, 0x0200_02D3, vec2(3.179, 6.491), true),
    (0x31F0_FFFF, 0x0100_369F, vec2(150.30, 184.03), true),
    (0x805E_FFFF, 0x0200_05C9, vec2(137.52, 140.28), true),
    (0x805E_FFFF, 0x0200_05C9, vec2(41.52, 164.28), true),
    (0x31F2_FFFF, 0x0100_36E6, vec2(182.25, 178.80), false),
    (0x1381_FFFF, 0x0200_05C9, vec2(38.22, 0.857), false),
];

/// Published numbers are rounded.
const ROUNDING: f64 = 0.005;

/// One published fact, held against the user's files.
pub(super) struct Trial {
    pub(super) file: DatRole,
    pub(super) subject: String,
    pub(super) outcome: Outcome,
}

#[derive(Debug, PartialEq)]
pub(super) enum Outcome {
    Agrees,
    /// Or unreadable, which is reported by itself.
    Missing,
    Differs(String),
}

pub(super) fn try_all(content: &Content) -> Vec<Trial> {
    let records = RECORDS.map(|(id, it)| (DatRole::Portal, RecordKey::portal(RecordId(id)), it));
    let places = PLACES.map(|(id, it)| (DatRole::Cell, RecordKey::cell(RecordId(id)), it));
    let fields = records.into_iter().chain(places).map(|(file, key, fields)| {
        let record = content.record(key).ok().and_then(|it| serde_json::to_value(it).ok());
        let outcome = record.map_or(Outcome::Missing, |record| compare(&record, fields));
        Trial { file, subject: key.to_string(), outcome }
    });
    let academies = ACADEMIES.0.map(RecordId).map(|block| {
        let outcome = match content.cells_of(block).len() {
            0 => Outcome::Missing,
            cells if cells == ACADEMIES.1 => Outcome::Agrees,
            cells => Outcome::Differs(format!("{cells} cells, and retail has {}", ACADEMIES.1)),
        };
        Trial { file: DatRole::Cell, subject: format!("the academy {block}"), outcome }
    });
    fields.chain(academies).chain(SCENERY.map(|row| scenery(content, row))).collect()
}

fn compare(record: &Value, fields: Fields) -> Outcome {
    let differences = fields.iter().filter_map(|(path, wanted)| {
        let found = follow(record, path);
        let agrees = |found: &String| match (found.parse::<f64>(), wanted.parse::<f64>()) {
            (Ok(found), Ok(wanted)) => (found - wanted).abs() <= ROUNDING,
            _ => found == wanted,
        };
        let first = found.first().map_or("absent", String::as_str);
        (!found.iter().any(agrees)).then(|| format!("{path} is {first}, and {wanted} in retail"))
    });
    match differences.collect::<Vec<_>>() {
        none if none.is_empty() => Outcome::Agrees,
        some => Outcome::Differs(some.join("; ")),
    }
}

/// Every value at a path, as text.
fn follow(value: &Value, path: &str) -> Vec<String> {
    fn items(value: &Value) -> impl Iterator<Item = &Value> {
        let keyed = value.as_object().into_iter().flat_map(|map| map.values());
        value.as_array().into_iter().flatten().chain(keyed)
    }
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match (step, step.strip_prefix('+')) {
        ("", _) => vec![value.as_str().map_or_else(|| value.to_string(), str::to_owned)],
        ("#", _) => vec![items(value).count().to_string()],
        ("*", _) => items(value).flat_map(|item| follow(item, rest)).collect(),
        (_, Some(list)) => {
            follow(&items(value).flat_map(|item| items(&item[list])).cloned().collect(), rest)
        }
        _ => value.pointer(&format!("/{step}")).map_or(Vec::new(), |inner| follow(inner, rest)),
    }
}

fn scenery(content: &Content, (block, model, at, stands): (u32, u32, Vec2, bool)) -> Trial {
    let (block, model) = (RecordId(block), RecordId(model));
    let (x, y) = block.block();
    let layout = acreplay_sim::layout_of(content, acreplay_protocol::LandblockId::new(x, y));
    let has_model = content.hash(RecordKey::portal(model)).is_some();
    let found = layout.filter(|_| has_model).map(|layout| {
        layout.statics.iter().any(|it| {
            (it.kind, it.model) == (StaticKind::Scenery, model)
                && it.frame.origin.truncate().distance(at) < 0.05
        })
    });
    let outcome = match found {
        None => Outcome::Missing,
        Some(found) if found == stands => Outcome::Agrees,
        Some(true) => Outcome::Differs("it is placed, and is not in retail".to_owned()),
        Some(false) => Outcome::Differs("it is not placed, and is in retail".to_owned()),
    };
    let subject = format!("scenery {model} at ({}, {}) in {block}", at.x, at.y);
    Trial { file: DatRole::Cell, subject, outcome }
}

#[cfg(test)]
mod tests {
    use acreplay_content::world::BuiltIn;
    use acreplay_content::{Kind, Record};

    use super::*;

    /// A path with a slip in it would blame every user's files.
    #[test]
    fn every_path_fits_a_record_of_its_type() {
        let (world, content) = (BuiltIn::with_land(), Content::new(BuiltIn::with_land()));
        let records = RECORDS.map(|(id, fields)| (RecordKey::portal(RecordId(id)), fields));
        let places = PLACES.map(|(id, fields)| (RecordKey::cell(RecordId(id)), fields));
        let mut unknown = Vec::new();
        for (key, fields) in records.into_iter().chain(places) {
            let alike = world.keys().filter(|it| Kind::of(*it) == Kind::of(key)).take(60);
            let mut alike: Vec<Record> = alike.map(|it| content.record(it).unwrap()).collect();
            let palettes = vec![RecordId::NONE];
            alike.push(acreplay_content::PaletteSet { id: key.id, palettes }.into());
            let alike = Vec::from_iter(alike.iter().map(|it| serde_json::to_value(it).unwrap()));
            for (path, _) in fields {
                let steps =
                    path.split('/').map(|it| if it.parse::<u8>().is_ok() { "*" } else { it });
                let path = Vec::from_iter(steps).join("/");
                // The built-in world has no restrictions.
                let path = path.replace("restrictions/cells", "restrictions");
                unknown.extend(alike.iter().all(|it| follow(it, &path).is_empty()).then_some(path));
            }
        }
        assert_eq!(unknown, [""; 0]);
    }

    #[test]
    fn scenery_is_looked_for_where_it_stands() {
        let content = Content::new(BuiltIn::with_land());
        let block = acreplay_protocol::LandblockId::new(0xB0, 0xB0);
        let layout = acreplay_sim::layout_of(&content, block).unwrap();
        let tree = layout.statics.iter().find(|it| it.kind == StaticKind::Scenery).unwrap();
        let agrees = |shift: f32, stands| {
            let at = tree.frame.origin.truncate() + shift;
            scenery(&content, (block.get(), tree.model.0, at, stands)).outcome == Outcome::Agrees
        };
        let answers =
            [agrees(0.0, true), agrees(0.1, true), agrees(0.0, false), agrees(0.1, false)];
        assert_eq!(answers, [true, false, false, true]);
    }
}
