//! A landblock's triangles, and the textures that all landblocks share.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use acreplay_content::terrain::CELLS_PER_SIDE;
use acreplay_content::{LandBlock, RecordId, Region};
use glam::{Vec2, Vec3};

use super::image::Image;
use super::merge::{self, Overlay};
use super::sources::Reader;
use super::texture::Recipe;
use crate::gpu::{Geometry, Gpu, Technique, TerrainVertex, Vertex, texture_bytes};

const WATER: RangeInclusive<u8> = 16..=20;
/// A cell's corners in steps east and north: south-west, south-east, north-east, north-west.
const CORNERS: [(usize, usize); 4] = [(0, 0), (1, 0), (1, 1), (0, 1)];
/// The most textures, and the most masks, of a Region that are used. Retail has 33 and 8.
const LAYER_LIMIT: usize = 64;
/// Larger terrain textures are scaled down to this.
const SIDE_LIMIT: u32 = 1024;

/// Every block has all its cells at every distance, so neighbours share their edges exactly.
pub(crate) struct Land {
    pub(crate) geometry: Geometry,
    pub(crate) textures: wgpu::BindGroup,
    pub(crate) runs: [(Technique, Range<u32>); 2],
    /// Textures that it needs and the content lacks.
    pub(crate) unresolved: Vec<RecordId>,
}

pub(super) struct Terrain {
    region: Arc<Region>,
    grounds: Layers,
    masks: Layers,
    binding: wgpu::BindGroup,
}

impl Terrain {
    pub(super) fn new(gpu: &Gpu, reader: &Reader, region: Arc<Region>) -> Self {
        let merge = &region.terrain.tex_merge;
        let grounds = merge.textures.iter().map(|texture| texture.surface_texture);
        let masks = [&merge.corners, &merge.sides, &merge.roads].into_iter().flatten();
        let grounds = Layers::new(gpu, reader, grounds);
        let masks = Layers::new(gpu, reader, masks.map(|map| map.surface_texture));
        Self { binding: gpu.bind_terrain(&grounds.view, &masks.view), region, grounds, masks }
    }

    pub(super) fn bytes(&self) -> u64 {
        texture_bytes(&self.grounds.view) + texture_bytes(&self.masks.view)
    }

    pub(super) fn land(&mut self, gpu: &Gpu, reader: &mut Reader, block: &LandBlock) -> Land {
        let region = Arc::clone(&self.region);
        let normals = normals(block, &region.height_table);
        let (mut vertices, mut plain, mut layered) = (Vec::new(), Vec::new(), Vec::new());
        let mut unresolved = Vec::new();
        for (x, y) in cells() {
            let words = CORNERS.map(|(dx, dy)| block.word(x + dx, y + dy));
            let (base, overlays) = merge::layers(&region.terrain.tex_merge, words);
            let mut layers = [self.ground_word(gpu, reader, base, &mut unresolved), 0, 0, 0, 0, 0];
            for (word, &Overlay { terrain_type, mask, quarter_turns }) in
                layers[1..].iter_mut().zip(&overlays)
            {
                *word = self.ground_word(gpu, reader, terrain_type, &mut unresolved)
                    | self.masks.layer(gpu, reader, mask, &mut unresolved) << 16
                    | quarter_turns << 24;
            }
            let first = vertices.len();
            let steps = block.split(x, y).triangles().into_iter().flatten();
            let indices = if overlays.is_empty() { &mut plain } else { &mut layered };
            indices.extend(steps.map(|(dx, dy)| (first + dx * 2 + dy) as u32));
            vertices.extend([(0, 0), (0, 1), (1, 0), (1, 1)].map(|(dx, dy)| {
                let vertex = Vertex {
                    position: block.vertex(&region.height_table, x + dx, y + dy),
                    normal: normals[LandBlock::vertex_index(x + dx, y + dy)],
                    uv: Vec2::new(dx as f32, 1.0 - dy as f32),
                };
                TerrainVertex { vertex, layers }
            }));
        }
        let (middle, end) = (plain.len() as u32, (plain.len() + layered.len()) as u32);
        Land {
            geometry: Geometry::new(gpu, &vertices, &[plain, layered].concat()),
            textures: self.binding.clone(),
            runs: [(Technique::PlainTerrain, 0..middle), (Technique::LayeredTerrain, middle..end)],
            unresolved,
        }
    }

    /// The tiling, texture and water bit of a layer, packed as the terrain shader reads them.
    fn ground_word(
        &mut self,
        gpu: &Gpu,
        reader: &mut Reader,
        terrain_type: u8,
        unresolved: &mut Vec<RecordId>,
    ) -> u32 {
        let textures = &self.region.terrain.tex_merge.textures;
        let found = (textures.iter().enumerate())
            .find(|(_, texture)| texture.terrain_type == u32::from(terrain_type));
        let (number, tiling) = found.map_or((usize::MAX, 1), |(at, texture)| (at, texture.tiling));
        tiling.clamp(1, 255)
            | self.grounds.layer(gpu, reader, number, unresolved) << 8
            | u32::from(WATER.contains(&terrain_type)) << 26
    }
}

fn cells() -> impl Iterator<Item = (usize, usize)> {
    (0..CELLS_PER_SIDE).flat_map(|x| (0..CELLS_PER_SIDE).map(move |y| (x, y)))
}

/// Each is the sum over the adjoining triangles of this block only, as in the retail client.
fn normals(block: &LandBlock, heights: &[f32]) -> [Vec3; 81] {
    let mut sums = [Vec3::ZERO; 81];
    for (x, y) in cells() {
        for triangle in block.split(x, y).triangles() {
            let [a, b, c] = triangle.map(|(dx, dy)| block.vertex(heights, x + dx, y + dy));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            for (dx, dy) in triangle {
                sums[LandBlock::vertex_index(x + dx, y + dy)] += normal;
            }
        }
    }
    sums.map(|sum| sum.normalize_or(Vec3::Z))
}

/// A texture array whose layers are decoded when a block first needs them. It has the size of the
/// first image listed, whichever is needed first, and ends with a placeholder.
struct Layers {
    view: wgpu::TextureView,
    textures: Vec<RecordId>,
    /// For each layer that has been filled, the hash of its records and the one it lacks, if any.
    filled: Vec<Option<(u64, Option<RecordId>)>>,
}

impl Layers {
    fn new(gpu: &Gpu, reader: &Reader, textures: impl Iterator<Item = RecordId>) -> Self {
        let textures: Vec<_> = textures.take(LAYER_LIMIT).chain([RecordId::NONE]).collect();
        let first = textures.iter().find_map(|&id| image(&mut reader.aside(), id).ok());
        let Image { width, height, .. } = first.unwrap_or_else(Image::unresolved);
        let layers = Some(textures.len() as u32);
        let view = gpu.texture(width.min(SIDE_LIMIT), height.min(SIDE_LIMIT), layers, u32::MAX);
        Self { view, filled: vec![None; textures.len()], textures }
    }

    fn layer(
        &mut self,
        gpu: &Gpu,
        reader: &mut Reader,
        number: usize,
        unresolved: &mut Vec<RecordId>,
    ) -> u32 {
        let number = number.min(self.textures.len() - 1);
        let &mut (hash, missing) = self.filled[number].get_or_insert_with(|| {
            let mut reader = reader.aside();
            let image = image(&mut reader, self.textures[number]);
            let missing = image.as_ref().err().and_then(|id| id.some());
            let (image, size) =
                (image.unwrap_or_else(|_| Image::unresolved()), self.view.texture());
            gpu.upload(&self.view, number as u32, image.resized(size.width(), size.height()));
            (reader.hash, missing)
        });
        reader.include(hash);
        unresolved.extend(missing.filter(|id| !unresolved.contains(id)));
        number as u32
    }
}

fn image(reader: &mut Reader, texture: RecordId) -> Result<Image, RecordId> {
    Recipe { texture, ..Recipe::default() }.image(reader).map(|(image, _)| image)
}
