//! Puts the camera in the scene.

use acreplay_content::Frame;
use acreplay_content::terrain::BLOCK_SIZE;
use acreplay_sim::{ObjectKind, Owner, Part, Scene};
use glam::{Affine3A, Vec3};

use super::models::{placement, transform};
use super::visibility::Visibility;
use crate::assets::{Assets, Mesh};
use crate::camera::{Obstacles, Rig};
use crate::{Camera, Pose};

/// Metres from the player up to the top camera.
const TOP_OUTDOORS: f32 = 90.0;
const TOP_INDOORS: f32 = 45.0;

/// The pose, with its landblock named, and the object that it looks out of, if any.
pub(super) fn choose(
    assets: &mut Assets,
    scene: &Scene,
    visibility: &Visibility,
    camera: Camera,
) -> (Pose, Option<Owner>) {
    if let Camera::Fixed(pose) = camera {
        return (Pose { landblock: pose.landblock.or(Some(scene.origin)), ..pose }, None);
    }
    let in_room = scene.viewer.is_some_and(|viewer| visibility.room(viewer.cell).is_some());
    if camera == Camera::Top {
        let height = if scene.viewer.is_some_and(|it| it.cell.is_indoors()) {
            TOP_INDOORS
        } else {
            TOP_OUTDOORS
        };
        let above = (subject(assets, scene).origin + Vec3::Z * height)
            .map(|it| (it * 100.0).round() / 100.0);
        return (Pose { landblock: Some(scene.origin), ..Pose::new(above, 0.0, -90.0) }, None);
    }
    let rig = Rig::new(camera, subject(assets, scene), in_room);
    let mut obstacles = rig.obstacles();
    gather(assets, scene, visibility, &mut obstacles);
    // Cellars lie under the terrain.
    let ground = |at| ground_height(assets, scene, at).filter(|_| visibility.outdoors && !in_room);
    let (pose, first_person) = rig.pose(&obstacles, ground);
    let player = scene.viewer.and_then(|viewer| viewer.guid).map(Owner::Object);
    (Pose { landblock: Some(scene.origin), ..pose }, player.filter(|_| first_person))
}

/// What the camera trails: the player, else the first object, else the middle of the block.
pub(super) fn subject(assets: &Assets, scene: &Scene) -> Frame {
    let frames = scene.viewer.iter().map(|viewer| viewer.frame);
    let mut frames = frames.chain(scene.entities.iter().map(|entity| entity.frame));
    frames.find(|frame| frame.origin.length() < 1e5).unwrap_or_else(|| {
        let middle = Vec3::new(BLOCK_SIZE / 2.0, BLOCK_SIZE / 2.0, 0.0);
        Frame::at(middle.with_z(ground_height(assets, scene, middle).unwrap_or_default()))
    })
}

fn ground_height(assets: &Assets, scene: &Scene, at: Vec3) -> Option<f32> {
    let heights = &assets.region.as_ref()?.height_table;
    scene.blocks.iter().find_map(|block| {
        let Vec3 { x, y, .. } = at - scene.corner_of(block.id);
        let within = [x, y].iter().all(|metres| (0.0..=BLOCK_SIZE).contains(metres));
        let height = block.terrain.as_ref().filter(|_| within)?.ground(heights, x, y).height;
        height.is_finite().then_some(height)
    })
}

fn gather(assets: &mut Assets, scene: &Scene, visibility: &Visibility, obstacles: &mut Obstacles) {
    let reach = obstacles.reach;
    let mut add = |mesh: &Mesh, transform: Affine3A| {
        if mesh.bounds.placed(&transform).gap(reach.centre) < reach.radius {
            obstacles.add(&mesh.triangles, &transform);
        }
    };
    let mut parts: Vec<(Vec3, &Part)> = Vec::new();
    for (_, corner, layout) in visibility.layouts() {
        for room in layout.cells.iter().filter(|room| visibility.sees_room(room)) {
            if reach.gap(corner + room.position.origin) < LARGEST_OBSTACLE
                && let Ok(Some(mesh)) = assets.room(room)
            {
                add(&mesh, placement(corner, room.position, Vec3::ONE));
            }
        }
        let statics = (layout.statics.iter())
            .filter(|model| reach.gap(corner + model.frame.origin) < LARGEST_OBSTACLE)
            .filter(|model| visibility.sees_static(model));
        parts.extend(
            statics.flat_map(|model| model.parts.iter().flatten()).map(|part| (corner, part)),
        );
    }
    let fixed = (scene.entities.iter())
        .filter(|entity| matches!(entity.kind, ObjectKind::Door | ObjectKind::Static));
    parts.extend(
        fixed.flat_map(|entity| entity.parts.iter().flatten()).map(|part| (Vec3::ZERO, part)),
    );
    for (corner, part) in parts {
        if let Some(model) = assets.model(part.mesh)
            && let Some(mesh) = &model.mesh
        {
            add(mesh, transform(corner, part));
        }
    }
}

/// Metres from a model's origin beyond which the camera does not look for its walls.
const LARGEST_OBSTACLE: f32 = 100.0;
