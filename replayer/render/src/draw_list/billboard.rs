//! Levels of detail, and meshes that turn to the camera.

use acreplay_content::{DegradeInfo, DegradeLevel, DegradeMode};
use glam::{Mat3, Quat, Vec3};

/// Within this many metres, everything has its full detail.
const FULL_DETAIL: f32 = 50.0;

/// The first level whose threshold is beyond the distance, else the last. So a marker, whose first
/// threshold is 0, is never drawn. `distance` is in units of the mesh's own height.
pub(super) fn level(info: &DegradeInfo, distance: f32) -> Option<&DegradeLevel> {
    let beyond = (distance - FULL_DETAIL).max(0.0);
    info.levels.iter().find(|level| beyond < level.max).or(info.levels.last())
}

/// The rotation with which a mesh that faces `front` is drawn.
pub(super) fn turned(mode: DegradeMode, rotation: Quat, front: Vec3, to_eye: Vec3) -> Quat {
    let axis = match mode {
        DegradeMode::FaceCamera => {
            let upright = |front| basis(front, Vec3::Z).or(basis(front, Vec3::Y));
            return (upright(to_eye).zip(upright(front)))
                .map_or(rotation, |(to, from)| to * from.inverse());
        }
        DegradeMode::TurnAboutX => Vec3::X,
        DegradeMode::TurnAboutY => Vec3::Y,
        DegradeMode::TurnAboutZ => Vec3::Z,
        _ => return rotation,
    };
    (basis(axis, rotation.inverse() * to_eye).zip(basis(axis, front)))
        .map_or(rotation, |(to, from)| rotation * to * from.inverse())
}

/// Turns x onto `first`, and y as near to `second` as it can. `None` if the two are parallel.
fn basis(first: Vec3, second: Vec3) -> Option<Quat> {
    let x = first.try_normalize()?;
    let across = x.cross(second.try_normalize()?);
    let z = (across.length() > 1e-4).then(|| across.normalize())?;
    Some(Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)))
}
