//! What one frame shows. Places are relative to the player's feet, and the ground is flat.

use std::time::Instant;

use glam::camera::rh::proj::directx::perspective;
use glam::camera::rh::view::look_to_mat4;
use glam::{EulerRot, Mat4, Quat, Vec3, Vec4};

use super::sky::{CLOUD_SPEED, Sky};
use crate::effects::Particle;
use crate::faults::Fault;
use crate::game::Game;
use crate::loader::{Asset, scenery_around};
use crate::models::Prism;
use crate::world::Pose;

/// Where the camera is and which way it looks, for a player who faces north.
const EYE: Vec3 = Vec3::new(0.8, -6.0, 2.4);
const GAZE: Vec3 = Vec3::new(0.0, 1.0, 0.02);
const FIELD_OF_VIEW: f32 = 0.9;
/// Metres. The shader's fog hides what is further away.
const SIGHT: f32 = 170.0;
/// Every item looks like a pot, and a smaller one fits in a hand.
const HELD_SCALE: f32 = 0.35;

// What the shader draws behind everything else.
const OUTDOORS: f32 = 0.0;
const INDOORS: f32 = 1.0;
const PORTAL_SPACE: f32 = 2.0;

/// As the shader takes it.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Globals {
    to_screen: Mat4,
    from_screen: Mat4,
    sky: Sky,
    eye_and_aspect: Vec4,
    /// Where the player is in the world, and which backdrop to draw.
    origin_and_backdrop: Vec4,
}

pub(crate) struct Scene {
    pub(super) globals: Globals,
    pub(super) prisms: Vec<Prism>,
    pub(super) particles: Vec<Particle>,
}

impl Scene {
    pub(crate) fn of(game: &Game<'_>, aspect: f32, now: Instant) -> Self {
        let player = game.world.player().and_then(|it| it.pose(now)).filter(|_| !game.is_loading());
        let Some((player, cell)) = player.zip(game.world.player_cell()) else {
            let nowhere = Pose { at: Vec3::ZERO, rotation: Quat::IDENTITY };
            let globals = globals(game, nowhere, PORTAL_SPACE, aspect, now);
            return Self { globals, prisms: Vec::new(), particles: Vec::new() };
        };
        let mut prisms = objects(game, player.at, now);
        if !cell.is_indoors() {
            let trees = scenery_around(cell.landblock()).flat_map(|asset| game.loader.get(asset));
            let placed = trees.map(|tree| Prism { at: tree.at - player.at.with_z(0.0), ..*tree });
            prisms.extend(placed.filter(|tree| tree.at.length() < SIGHT));
        }
        let mut particles: Vec<Particle> = game.effects.particles(now).collect();
        particles.iter_mut().for_each(|particle| particle.at -= player.at);
        let backdrop = if cell.is_indoors() { INDOORS } else { OUTDOORS };
        Self { globals: globals(game, player, backdrop, aspect, now), prisms, particles }
    }
}

fn globals(game: &Game<'_>, player: Pose, backdrop: f32, aspect: f32, now: Instant) -> Globals {
    let eye = player.rotation * EYE;
    let view = look_to_mat4(eye, player.rotation * GAZE.normalize(), Vec3::Z);
    let to_screen = perspective(FIELD_OF_VIEW, aspect, 0.5, 2.0 * SIGHT) * view;
    let cloud_speed = CLOUD_SPEED * if game.options.has(Fault::ChangedSky) { 1.1 } else { 1.0 };
    Globals {
        to_screen,
        from_screen: to_screen.inverse(),
        sky: Sky::new(game.clock.day_fraction(now), cloud_speed, backdrop == INDOORS),
        eye_and_aspect: eye.extend(aspect),
        origin_and_backdrop: player.at.extend(backdrop),
    }
}

fn objects(game: &Game<'_>, origin: Vec3, now: Instant) -> Vec<Prism> {
    let mut prisms = Vec::new();
    for object in game.world.objects.values().filter(|object| game.draws(object)) {
        let pose = game.world.pose_of(object, now).filter(|it| it.at.distance(origin) < SIGHT);
        let Some((pose, model)) = pose.zip(object.model) else { continue };
        let scale = object.scale * if object.holder.is_some() { HELD_SCALE } else { 1.0 };
        let (turn, ..) = pose.rotation.to_euler(EulerRot::ZYX);
        prisms.extend(game.loader.get(Asset::Model(model)).iter().map(|part| Prism {
            at: pose.at - origin + pose.rotation * part.at * scale,
            size: part.size * scale,
            colour: part.colour,
            turn,
        }));
    }
    prisms
}
