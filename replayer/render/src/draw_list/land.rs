//! The terrain of the loaded blocks.

use acreplay_content::terrain::BLOCK_SIZE;
use glam::{Affine3A, Vec3};

use super::{DrawListBuilder, Layer};
use crate::camera::Bounds;
use crate::gpu::{Depth, Draw, Instance};
use crate::{Region, Shown};

/// Terrain is drawn this many metres low, so that a floor that lies on it shows.
const LOWERED: f32 = 0.01;

impl DrawListBuilder<'_> {
    pub(super) fn add_land(&mut self) {
        let Some(region) = self.assets.region.as_ref().filter(|_| self.portals.sees_outside) else {
            return;
        };
        let mut visible = Vec::new();
        for block in &self.scene.blocks {
            let Some(terrain) = &block.terrain else { continue };
            let corner = self.scene.corner_of(block.id);
            let height = |index: Option<&u8>| {
                region.height_table.get(usize::from(*index?)).map(|&metres| Vec3::Z * metres)
            };
            let low = height(terrain.height.iter().min());
            let high = height(terrain.height.iter().max());
            let far_corner = high.map(|high| high + Vec3::new(BLOCK_SIZE, BLOCK_SIZE, 0.0));
            let bounds = Bounds::around(low.into_iter().chain(far_corner).map(|at| at + corner));
            if let Some(bounds) = bounds.filter(|&bounds| self.view.frustum.touches(bounds)) {
                visible.push((bounds.gap(self.view.eye), block.id, corner, terrain));
            }
        }
        // Nearest first, so that hidden land is not shaded.
        visible.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, id, corner, terrain) in visible {
            let Some(land) = self.assets.land(terrain) else { continue };
            let shown = |region| Shown { landblock: Some(id), ..Shown::region(region) };
            let number = self.number(shown(Region::Terrain));
            self.number(shown(Region::Water));
            self.stats.unresolved.extend(&land.unresolved);
            for (technique, indices) in land.runs.iter().filter(|(_, run)| !run.is_empty()).cloned()
            {
                let (textures, geometry) = (land.textures.clone(), land.geometry.clone());
                let draw = Draw { technique, depth: Depth::World, textures, geometry, indices };
                let lowered = Affine3A::from_translation(corner - Vec3::Z * LOWERED);
                self.queue.layer(Layer::Outside).solid.push(draw, Instance::at(lowered, number));
            }
        }
    }
}
