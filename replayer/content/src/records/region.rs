//! The Region: the world's measures, calendar, sky and terrain.

use serde::Serialize;

use crate::codec::{Codec, Layout, Step, fields, layout};
use crate::{Color, RecordId, SkyDesc};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Region {
    pub id: RecordId,
    pub number: u32,
    pub version: u32,
    pub name: String,
    pub blocks_long: i32,
    pub blocks_wide: i32,
    pub cell_size: f32,
    pub cells_per_block_side: i32,
    pub vertices_per_cell: i32,
    pub max_object_height: f32,
    pub sky_height: f32,
    pub road_width: f32,
    /// Metres for each height byte of a LandBlock: exactly 256 values.
    pub height_table: Vec<f32>,
    pub zero_time_of_year: f64,
    pub zero_year: u32,
    pub day_length: f32,
    pub days_per_year: u32,
    pub year_suffix: String,
    pub hours: Vec<Hour>,
    pub weekdays: Vec<String>,
    pub seasons: Vec<Season>,
    pub sky: Option<SkyDesc>,
    pub sound: Option<Vec<AmbientTable>>,
    pub scene: Option<Vec<SceneType>>,
    pub terrain: TerrainDesc,
    pub misc: Option<RegionMisc>,
}

impl Region {
    /// The retail `day_length`, in seconds.
    pub const DERETH_DAY: f64 = 7620.0;
}

impl Layout for Region {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        codec.own_id(&mut self.id)?;
        fields!(codec, self:
            number, version, name, blocks_long, blocks_wide, cell_size, cells_per_block_side,
            vertices_per_cell, max_object_height, sky_height, road_width
        );
        codec.items("height_table", 256, &mut self.height_table)?;
        fields!(codec, self:
            zero_time_of_year, zero_year, day_length, days_per_year, year_suffix, hours, weekdays,
            seasons
        );
        let [sound, scene, _, sky, misc] = codec.flags([
            (0x01, self.sound.is_some()),
            (0x02, self.scene.is_some()),
            // Set in retail, though these two select nothing.
            (0x0C, true),
            (0x10, self.sky.is_some()),
            (0x200, self.misc.is_some()),
        ])?;
        codec.optional("sky", sky, &mut self.sky, Layout::layout)?;
        codec.optional("sound", sound, &mut self.sound, Layout::layout)?;
        codec.optional("scene", scene, &mut self.scene, Layout::layout)?;
        fields!(codec, self: terrain);
        codec.optional("misc", misc, &mut self.misc, Layout::layout)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Hour {
    /// A fraction of the day.
    pub begin: f32,
    pub night: bool,
    pub name: String,
}
layout!(Hour: begin, night, name);

/// A month.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Season {
    pub first_day: u32,
    pub name: String,
}
layout!(Season: first_day, name);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct AmbientTable {
    pub sound_table: RecordId,
    pub sounds: Vec<AmbientSound>,
}
layout!(AmbientTable: sound_table, sounds);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct AmbientSound {
    pub sound_type: u32,
    pub volume: f32,
    /// 0 for a continuous sound.
    pub base_chance: f32,
    pub min_rate: f32,
    pub max_rate: f32,
}
layout!(AmbientSound: sound_type, volume, base_chance, min_rate, max_rate);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SceneType {
    pub ambient_table_index: u32,
    pub scenes: Vec<RecordId>,
}
layout!(SceneType: ambient_table_index, scenes);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TerrainDesc {
    pub terrain_types: Vec<TerrainType>,
    pub tex_merge: TexMerge,
}

impl Layout for TerrainDesc {
    fn layout(&mut self, codec: &mut Codec) -> Step {
        fields!(codec, self: terrain_types);
        let kind = codec.derived("surface_kind", 0u32)?;
        if kind != 0 {
            let cause = format!("surface kind {kind} has no known layout; only kind 0 has");
            return Err(codec.fault_behind(4, cause));
        }
        fields!(codec, self: tex_merge);
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TerrainType {
    pub name: String,
    pub color: Color,
    /// For each scene slot, an index into the Region's `scene`.
    pub scene_type_indices: Vec<u32>,
}
layout!(TerrainType: name, color, scene_type_indices);

/// The textures of the terrain, and the masks that blend them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TexMerge {
    pub base_size: u32,
    pub corners: Vec<AlphaMap>,
    pub sides: Vec<AlphaMap>,
    pub roads: Vec<AlphaMap>,
    pub textures: Vec<TerrainTex>,
}
layout!(TexMerge: base_size, corners, sides, roads, textures);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct AlphaMap {
    /// South-west 1, south-east 2, north-east 4, north-west 8.
    pub corner_mask: u32,
    pub surface_texture: RecordId,
}
layout!(AlphaMap: corner_mask, surface_texture);

/// The limits of brightness, saturation and hue have no effect in the client.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TerrainTex {
    pub terrain_type: u32,
    pub surface_texture: RecordId,
    /// Repeats per cell.
    pub tiling: u32,
    pub max_bright: u32,
    pub min_bright: u32,
    pub max_saturation: u32,
    pub min_saturation: u32,
    pub max_hue: u32,
    pub min_hue: u32,
    pub detail_tiling: u32,
    pub detail_texture: RecordId,
}
layout!(TerrainTex:
    terrain_type, surface_texture, tiling, max_bright, min_bright, max_saturation, min_saturation,
    max_hue, min_hue, detail_tiling, detail_texture
);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RegionMisc {
    pub version: u32,
    pub game_map: RecordId,
    pub autotest_map: RecordId,
    pub autotest_map_size: u32,
    pub clear_cell: RecordId,
    pub clear_monster: RecordId,
}
layout!(RegionMisc: version, game_map, autotest_map, autotest_map_size, clear_cell, clear_monster);
