//! Where the markers of the overlays go.

use acreplay_content::terrain::BLOCK_SIZE;
use acreplay_sim::{Owner, SceneBlock, Tier};
use glam::{Vec2, Vec3};

use super::placeholders::looks;
use super::{DrawListBuilder, standpoint};
use crate::overlay::Marker;
use crate::{Overlay, Set};

const CELLS_PER_SIDE: u16 = 8;
const CELL_SIZE: f32 = BLOCK_SIZE / CELLS_PER_SIDE as f32;
/// Cells further from the camera get no marker.
const CELL_REACH: f32 = 80.0;
const EMITTER: [u8; 3] = [255, 120, 230];
const NEAR: [u8; 3] = [90, 230, 110];
const FAR: [u8; 3] = [90, 160, 255];
const CELL: [u8; 3] = [255, 220, 90];

#[derive(Default)]
struct Found {
    lines: Vec<([Vec3; 2], [u8; 3])>,
    dots: Vec<(Vec3, [u8; 3], String)>,
}

impl DrawListBuilder<'_> {
    pub(super) fn markers(&self, overlays: Set<Overlay>) -> Vec<Marker> {
        let mut found = Found::default();
        for (overlay, _) in overlays.choices().filter(|it| it.1) {
            match overlay {
                Overlay::Objects => self.mark_objects(&mut found),
                Overlay::Emitters => self.mark_emitters(&mut found),
                Overlay::Tiers => self.mark_tiers(&mut found),
                Overlay::Cells => self.mark_cells(&mut found),
            }
        }
        let distance = |at: Vec3| at.distance(self.view.eye);
        found.dots.sort_by(|a, b| distance(a.0).total_cmp(&distance(b.0)));
        let lines = found.lines.into_iter().filter_map(|(ends, color)| {
            Some(Marker::Line { ends: self.view.project_line(ends)?, color })
        });
        let dots = found.dots.into_iter().filter_map(|(at, color, name)| {
            Some(Marker::Dot { at: self.view.project_line([at; 2])?[0], color, name })
        });
        lines.chain(dots).collect()
    }

    fn mark_objects(&self, found: &mut Found) {
        let objects = self.scene.entities.iter().filter(|it| matches!(it.owner, Owner::Object(_)));
        found.dots.extend(objects.filter(|it| !it.held).map(|object| {
            let color = looks(object.kind).1;
            (object.frame.origin, [color.r, color.g, color.b], object.name.to_string())
        }));
    }

    /// One marker for the emitters of one owner in one place.
    fn mark_emitters(&self, found: &mut Found) {
        for same in self.scene.emitters.chunk_by(|a, b| a == b) {
            let ((owner, at), count) = (same[0], same.len());
            let plural = if count == 1 { "" } else { "s" };
            found.dots.push((at, EMITTER, format!("{owner}: {count} emitter{plural}")));
        }
    }

    /// On the land, or else level with the player.
    fn on_ground(&self, block: &SceneBlock, at: Vec2) -> Vec3 {
        let land = block.terrain.as_ref().zip(self.assets.region.as_ref());
        let height =
            land.map(|(land, region)| land.ground(&region.height_table, at.x, at.y).height);
        let height =
            height.unwrap_or_else(|| standpoint::subject(self.assets, self.scene).origin.z);
        self.scene.corner_of(block.id) + at.extend(height)
    }

    /// The lines that run north and east at these distances from a block's corner.
    fn mark_grid(&self, block: &SceneBlock, offsets: &[f32], color: [u8; 3], found: &mut Found) {
        for (&offset, step) in
            offsets.iter().flat_map(|it| (0..CELLS_PER_SIDE).map(move |n| (it, n)))
        {
            let along = [step, step + 1].map(|step| f32::from(step) * CELL_SIZE);
            let north = along.map(|metres| self.on_ground(block, Vec2::new(offset, metres)));
            let east = along.map(|metres| self.on_ground(block, Vec2::new(metres, offset)));
            found.lines.extend([(north, color), (east, color)]);
        }
    }

    fn mark_tiers(&self, found: &mut Found) {
        for block in &self.scene.blocks {
            let (color, tier) =
                if block.tier == Tier::Near { (NEAR, "near") } else { (FAR, "far") };
            // A little inside, so that neighbours of different tiers both show.
            self.mark_grid(block, &[1.0, BLOCK_SIZE - 1.0], color, found);
            let middle = self.on_ground(block, Vec2::splat(BLOCK_SIZE / 2.0));
            found.dots.push((middle, color, format!("{} {tier}", block.id)));
        }
    }

    fn mark_cells(&self, found: &mut Found) {
        let mut cells = Vec::new();
        for (_, corner, layout) in self.visibility.layouts() {
            cells.extend(layout.cells.iter().map(|it| (corner + it.position.origin, it.id.0)));
        }
        let own = self.scene.blocks.iter().find(|block| block.id == self.scene.origin);
        if let Some(block) = own.filter(|_| self.visibility.outdoors) {
            let offsets = Vec::from_iter((0..=CELLS_PER_SIDE).map(|it| f32::from(it) * CELL_SIZE));
            self.mark_grid(block, &offsets, CELL, found);
            cells.extend((0..CELLS_PER_SIDE * CELLS_PER_SIDE).map(|number| {
                let [x, y] = [number / CELLS_PER_SIDE, number % CELLS_PER_SIDE].map(f32::from);
                let middle = self.on_ground(block, (Vec2::new(x, y) + 0.5) * CELL_SIZE);
                (middle, block.id.cell(number + 1).0)
            }));
        }
        cells.retain(|(at, _)| at.truncate().distance(self.view.eye.truncate()) < CELL_REACH);
        found.dots.extend(cells.into_iter().map(|(at, id)| (at, CELL, format!("{id:#010X}"))));
    }
}
