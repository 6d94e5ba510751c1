//! Trees, rocks and the like, which the terrain scatters by hashing its coordinates.

use acreplay_content::terrain::{BLOCK_SIZE, CELL_SIZE, CELLS_PER_SIDE, global_cell};
use acreplay_content::{Building, Frame, GfxObj, LandBlock, RecordId, Region, Scene, SceneItem};
use glam::{Vec2, Vec3};

use super::layout::Surveyor;
use crate::StaticKind;
use crate::actor::{Fetch, Model};
use crate::place::{facing, heading};
use crate::random::unit;

/// A terrain vertex, in cells from the corner of the world.
#[derive(Clone, Copy)]
struct Vertex(u32, u32);

impl Vertex {
    /// The term that all three hashes share.
    fn base(self) -> u32 {
        self.1.wrapping_mul(1_813_693_831).wrapping_sub(self.0.wrapping_mul(1_109_124_029))
    }

    fn product(self, factor: u32) -> u32 {
        (self.0 * self.1).wrapping_mul(factor)
    }

    fn scene(self, count: usize) -> usize {
        let hash = self.base().wrapping_add(self.product(712_977_289)).wrapping_add(2_139_937_281);
        (unit(hash) * count as f64) as usize
    }

    fn quarter_turns(self) -> u32 {
        self.base().wrapping_sub(self.product(1_870_387_557)).wrapping_sub(402_451_965) >> 30
    }

    fn draw(self, item: u32, salt: u32) -> f32 {
        let step = self.product(1_360_117_743).wrapping_add(1_888_038_839);
        unit(self.base().wrapping_sub(item.wrapping_add(salt).wrapping_mul(step))) as f32
    }
}

fn scenes_at<'a>(
    terrain: &LandBlock,
    region: &'a Region,
    x: usize,
    y: usize,
) -> Option<&'a [RecordId]> {
    let word = terrain.word(x, y);
    let terrain_type = region.terrain.terrain_types.get(usize::from(word.terrain_type))?;
    let scene_type = *terrain_type.scene_type_indices.get(usize::from(word.scene_slot))?;
    Some(&region.scene.as_ref()?.get(scene_type as usize)?.scenes)
}

pub(super) fn scatter(
    terrain: &LandBlock,
    region: &Region,
    buildings: &[Building],
    surveyor: &mut Surveyor<'_>,
) {
    let cell_of = |point: Vec2| (point / CELL_SIZE).floor();
    for (x, y) in (0..=CELLS_PER_SIDE).flat_map(|x| (0..=CELLS_PER_SIDE).map(move |y| (x, y))) {
        let (gx, gy) = global_cell(terrain.id, x, y);
        let vertex = Vertex(gx, gy);
        let scenes = scenes_at(terrain, region, x, y).unwrap_or_default();
        let scene = scenes.get(vertex.scene(scenes.len()));
        let Some(scene) = scene.and_then(|id| surveyor.fetch::<Scene>(*id)) else { continue };
        for (index, item) in (0..).zip(&scene.items) {
            let draw = |salt| vertex.draw(index, salt);
            let chosen = draw(23_399) < item.frequency && item.server_object == 0;
            if !chosen {
                continue;
            }
            let at = Vec2::new(x as f32, y as f32) * CELL_SIZE + offset(item, vertex, draw);
            let ground = terrain.ground(&region.height_table, at.x, at.y);
            let fits = at.to_array().iter().all(|metres| (0.0..BLOCK_SIZE).contains(metres))
                && (item.min_slope..=item.max_slope).contains(&ground.normal.z)
                && !on_road(terrain, at, region.road_width)
                && buildings.iter().all(|it| cell_of(it.frame.origin.truncate()) != cell_of(at));
            if fits {
                let rotation = match item.align_to_slope {
                    0 if item.max_rotation > 0.0 => heading(draw(63_127) * item.max_rotation),
                    0 => item.base.rotation,
                    _ => facing(-ground.normal),
                };
                let ratio = if item.max_scale == item.min_scale {
                    1.0
                } else {
                    item.max_scale / item.min_scale
                };
                let scale = item.min_scale * libm::powf(ratio, draw(32_593));
                let frame = Frame { origin: at.extend(ground.height), rotation };
                if is_within_block(item.model, frame, surveyor) {
                    surveyor.place(item.model, StaticKind::Scenery, frame, scale);
                }
            }
        }
    }
}

/// Whether a model's shape, at its own size, clears the edges of the block.
fn is_within_block(model: RecordId, frame: Frame, surveyor: &mut Surveyor<'_>) -> bool {
    let clears = |centre: Vec3, radius: f32| {
        let at = (frame.origin + frame.rotation * centre).truncate();
        at.to_array().iter().all(|metres| (radius..BLOCK_SIZE - radius).contains(metres))
    };
    let model = Model::load(model, surveyor);
    let mut solids = model.meshes().iter().filter_map(|id| {
        Some(surveyor.fetch::<GfxObj>(*id)?.physics.as_ref()?.tree.nodes.first()?.sphere)
    });
    let sphere = match (model.setup(), solids.next()) {
        (None, solid) => solid,
        (Some(setup), None) if !setup.cylinders.is_empty() => {
            return setup.cylinders.iter().all(|it| clears(it.base, it.radius));
        }
        (Some(setup), None) if setup.spheres.is_empty() => None,
        (Some(setup), _) => Some(setup.sorting_sphere),
    };
    sphere.is_none_or(|sphere| clears(sphere.centre, sphere.radius))
}

fn offset(item: &SceneItem, vertex: Vertex, draw: impl Fn(u32) -> f32) -> Vec2 {
    let shift =
        Vec2::new(draw(45_773) * item.displace_x.max(0.0), draw(72_719) * item.displace_y.max(0.0));
    (0..vertex.quarter_turns()).fold(item.base.origin.truncate() + shift, |offset, _| offset.perp())
}

/// A road runs between the road corners of a cell, and fills a cell that has four.
fn on_road(terrain: &LandBlock, at: Vec2, road_width: f32) -> bool {
    let (x, y) = ((at.x / CELL_SIZE) as usize, (at.y / CELL_SIZE) as usize);
    let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)];
    let road = corners.map(|(x, y)| {
        (terrain.word(x, y).road != 0).then(|| Vec2::new(x as f32, y as f32) * CELL_SIZE)
    });
    let count = road.iter().flatten().count();
    let near = |from: usize, to: usize| {
        road[from].zip(road[to % 4]).is_some_and(|(from, to)| {
            let along = (at - from).dot(to - from) / (to - from).length_squared().max(1.0);
            at.distance(from.lerp(to, along.clamp(0.0, 1.0))) < road_width
        })
    };
    // Three corners make a bend along two edges, not a short cut.
    count == 4
        || (0..4).any(|it| near(it, it) || near(it, it + 1) || (count == 2 && near(it, it + 2)))
}
