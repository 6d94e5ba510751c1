//! The Region: Dereth's measures and calendar, with this world's sky and ground.

use std::iter;

use super::catalog::Catalog;
use super::landscape::Cover;
use super::materials::{Material, TERRAIN_SIZE};
use super::plants::Plants;
use super::sky;
use crate::terrain::{CELL_SIZE, CELLS_PER_SIDE};
use crate::{
    AlphaMap, Color, Hour, RecordId, Region, SceneType, Season, TerrainDesc, TerrainTex,
    TerrainType, TexMerge,
};

const HOURS: &str = "Darktide Foredawn Dawnsong Morntide Midsong Warmtide Evensong Gloaming";
const WEEKDAYS: &str = "Starday Earthday Moonsday Elderday Tisday Freeday";
const MONTHS: &str = "Morningthaw Solclaim Seedsow Leafdawning Verdantine Thistledown Harvestgain \
    Leafcull Frostfell Snowreap Coldeve Wintersebb";

/// Each kind of ground with its name, its texture and how often that repeats in a cell.
const COVERS: [(Cover, &str, Material, u32); 8] = [
    (Cover::Rock, "BarrenRock", Material::Rock, 1),
    (Cover::Grass, "Grassland", Material::Grass, 3),
    (Cover::Meadow, "PatchyGrassland", Material::Meadow, 3),
    (Cover::Sand, "SandYellow", Material::Sand, 3),
    (Cover::Snow, "Snow", Material::Snow, 1),
    (Cover::Shallows, "WaterShallowSea", Material::Shallows, 1),
    (Cover::DeepSea, "WaterDeepSea", Material::DeepSea, 1),
    (Cover::Forest, "ForestFloor", Material::ForestFloor, 3),
];
const TERRAIN_TYPES: u32 = 32;
const ROAD: u32 = 32;
const SCENE_SLOTS: usize = 32;

/// The metres that each height byte stands for.
pub(super) fn height_table() -> Vec<f32> {
    let runs = [(1, 0.0), (200, 2.0), (40, 4.0), (10, 8.0), (4, 10.0), (1, 20.0)];
    let steps = runs.into_iter().flat_map(|(count, step)| iter::repeat_n(step, count));
    let climb = |height: &mut f32, step| {
        *height += step;
        Some(*height)
    };
    steps.scan(0.0, climb).collect()
}

pub(super) fn add(catalog: &mut Catalog, plants: &Plants) {
    let sky = sky::add(catalog);
    let scenes = plants.scenes;
    catalog.put(RecordId::REGION, move |id| Region {
        id,
        number: 1,
        version: 3,
        name: "Built-in world".to_owned(),
        blocks_long: 255,
        blocks_wide: 255,
        cell_size: CELL_SIZE,
        cells_per_block_side: CELLS_PER_SIDE as i32,
        vertices_per_cell: 1,
        max_object_height: 200.0,
        sky_height: 1000.0,
        road_width: 5.0,
        height_table: height_table(),
        zero_time_of_year: 3600.0,
        zero_year: 10,
        day_length: Region::DERETH_DAY as f32,
        days_per_year: 360,
        year_suffix: "P.Y.".to_owned(),
        hours: hours(),
        weekdays: WEEKDAYS.split(' ').map(str::to_owned).collect(),
        seasons: iter::zip((0..).step_by(30), MONTHS.split(' '))
            .map(|(first_day, name)| Season { first_day, name: name.to_owned() })
            .collect(),
        sky: Some(sky.description()),
        sound: None,
        scene: Some(scene_types(&scenes)),
        terrain: terrain(&scenes),
        misc: None,
    });
}

fn hours() -> Vec<Hour> {
    let names = HOURS.split(' ').flat_map(|name| [name.to_owned(), format!("{name}-and-Half")]);
    let hour = |(index, name)| {
        let begin = index as f32 / 16.0;
        Hour { begin, night: !(0.25..0.875).contains(&begin), name }
    };
    names.enumerate().map(hour).collect()
}

/// The first type has no scenes, and the rest have one each.
fn scene_types(scenes: &[(Cover, RecordId)]) -> Vec<SceneType> {
    let lists = iter::once(Vec::new()).chain(scenes.iter().map(|&(_, scene)| vec![scene]));
    lists.map(|scenes| SceneType { ambient_table_index: u32::MAX, scenes }).collect()
}

/// Scene slot 0 is bare ground, and the others hold whatever grows on that terrain.
fn terrain(scenes: &[(Cover, RecordId)]) -> TerrainDesc {
    let terrain_type = |number| {
        let cover = COVERS.iter().find(|cover| cover.0 as u32 == number);
        let scene = scenes.iter().position(|scene| scene.0 as u32 == number);
        let mut scene_type_indices = vec![scene.map_or(0, |index| index as u32 + 1); SCENE_SLOTS];
        scene_type_indices[0] = 0;
        let name = cover.map_or("Unused", |cover| cover.1).to_owned();
        TerrainType { name, color: Color::rgb(0x80_8080), scene_type_indices }
    };
    let layers =
        COVERS.iter().map(|&(cover, _, material, tiling)| (cover as u32, material, tiling));
    let texture = |(terrain_type, material, tiling): (u32, Material, u32)| TerrainTex {
        terrain_type,
        surface_texture: material.texture(),
        tiling,
        ..TerrainTex::default()
    };
    let map =
        |corner_mask, mask: Material| AlphaMap { corner_mask, surface_texture: mask.texture() };
    TerrainDesc {
        terrain_types: (0..TERRAIN_TYPES).map(terrain_type).collect(),
        tex_merge: TexMerge {
            base_size: TERRAIN_SIZE,
            corners: vec![map(8, Material::CornerMask)],
            sides: vec![map(9, Material::SideMask)],
            roads: vec![
                map(9, Material::StraightRoadMask),
                map(10, Material::DiagonalRoadMask),
                map(8, Material::RoadEndMask),
            ],
            textures: layers.chain([(ROAD, Material::Road, 4)]).map(texture).collect(),
        },
    }
}
