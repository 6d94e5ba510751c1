//! The free camera.

use acreplay_protocol::Guid;
use acreplay_render::Pose;
use acreplay_sim::Simulation;
use glam::{Vec2, Vec3};

/// Metres. A pose further out would not read back from its text.
const REACH: f32 = 50_000.0;
/// From an object's feet to the camera that is flown to it.
const VANTAGE: Vec3 = Vec3::new(0.0, -4.0, 2.0);
const VANTAGE_PITCH: f32 = -14.0;

/// So that a pose is short to print and to type back in.
fn rounded(number: f32) -> f32 {
    (number * 100.0).round() / 100.0 + 0.0
}

/// `step` is in metres to the right, ahead and straight up; `turn` in degrees right and down.
pub(crate) fn flown(mut pose: Pose, step: Vec3, turn: Vec2) -> Pose {
    pose.heading = rounded((pose.heading + turn.x).rem_euclid(360.0));
    pose.pitch = rounded((pose.pitch - turn.y).clamp(-90.0, 90.0));
    let position = pose.position + pose.rotation() * step.with_z(0.0) + Vec3::Z * step.z;
    pose.position = position.map(|metres| rounded(metres.clamp(-REACH, REACH)));
    pose
}

/// A pose that looks at an object, or at whatever holds it. `None` if it is not in the world.
pub(crate) fn looking_at(simulation: &Simulation, guid: Guid) -> Option<Pose> {
    let object = simulation.object(guid)?;
    let feet = simulation.shown_position(object.parent.unwrap_or(guid))?;
    let mut pose = Pose::new(Some(feet).filter(|it| it.is_finite())? + VANTAGE, 0.0, VANTAGE_PITCH);
    pose.landblock = Some(object.cell?.landblock());
    Some(flown(pose, Vec3::ZERO, Vec2::ZERO))
}
