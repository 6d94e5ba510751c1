//! The presets: cameras that trail the player and keep out of walls and the ground.

use acreplay_content::Frame;
use glam::{Affine3A, Quat, Vec3, vec3};

use super::{Bounds, Camera, Pose};

/// The height of the player's eyes, from where the camera swings out.
const PIVOT: f32 = 1.55;
/// The room kept between the camera and a wall.
const CLEARANCE: f32 = 0.3;
/// A camera pushed closer than this looks through the player's eyes instead.
const CLOSEST: f32 = 0.9;

/// The triangles near the player.
pub(crate) struct Obstacles {
    pub(crate) reach: Bounds,
    triangles: Vec<[Vec3; 3]>,
}

impl Obstacles {
    pub(crate) fn add(&mut self, triangles: &[[Vec3; 3]], transform: &Affine3A) {
        let place =
            |triangle: &[Vec3; 3]| triangle.map(|corner| transform.transform_point3(corner));
        self.triangles.extend(triangles.iter().map(place));
    }

    /// The fraction of `path` that can be travelled from `start`.
    fn free_share(&self, start: Vec3, path: Vec3) -> f32 {
        let crossing = |&[a, b, c]: &[Vec3; 3]| {
            let (ab, ac, from_a) = (b - a, c - a, start - a);
            let (p, q) = (path.cross(ac), from_a.cross(ab));
            let [u, v, share] = [from_a.dot(p), path.dot(q), ac.dot(q)].map(|n| n / ab.dot(p));
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && share >= 0.0).then_some(share)
        };
        self.triangles.iter().filter_map(crossing).fold(1.0, f32::min)
    }
}

pub(crate) struct Rig {
    feet: Vec3,
    heading: f32,
    /// Right of, ahead of and above the feet.
    offset: Vec3,
    pitch: f32,
    fov: f32,
    /// Rises over obstacles instead of moving in front of them.
    flies: bool,
}

impl Rig {
    pub(crate) fn new(camera: Camera, player: Frame, indoors: bool) -> Self {
        let (offset, pitch, fov) = match (camera, indoors) {
            (Camera::Ground, _) => (vec3(1.1, -3.2, 0.8), 0.0, 55.0),
            (Camera::Wide, false) => (vec3(0.0, -34.0, 15.0), -5.0, 60.0),
            (Camera::Wide, true) => (vec3(0.0, -9.0, 2.4), -5.0, 75.0),
            (_, false) => (vec3(0.8, -6.5, 2.3), 2.0, 55.0),
            (_, true) => (vec3(0.6, -4.2, 2.1), -6.0, 60.0),
        };
        let facing = (player.rotation * Vec3::Y).truncate().normalize_or(glam::Vec2::Y);
        let heading = facing.angle_to(glam::Vec2::Y).to_degrees().rem_euclid(360.0);
        let flies = camera == Camera::Wide && !indoors;
        Self { feet: player.origin, heading, offset, pitch, fov, flies }
    }

    /// An empty set, for the caller to fill with what lies within its reach.
    pub(crate) fn obstacles(&self) -> Obstacles {
        let reach = match self.flies {
            true => Bounds { centre: self.wanted(), radius: self.offset.z },
            false => Bounds { centre: self.feet, radius: self.offset.length() + 1.0 },
        };
        Obstacles { reach, triangles: Vec::new() }
    }

    fn turn(&self) -> Quat {
        Quat::from_rotation_z(-self.heading.to_radians())
    }

    fn wanted(&self) -> Vec3 {
        self.feet + self.turn() * self.offset
    }

    /// The pose, and whether it looks through the player's eyes. `ground` gives the height of the
    /// terrain under a point, where terrain is in the way.
    pub(crate) fn pose(
        &self,
        obstacles: &Obstacles,
        ground: impl Fn(Vec3) -> Option<f32>,
    ) -> (Pose, bool) {
        let above_ground =
            |at: Vec3| at.with_z(ground(at).map_or(at.z, |ground| at.z.max(ground + 0.6)));
        let pivot = self.feet + Vec3::Z * PIVOT;
        let wanted = above_ground(self.wanted());
        let eye = if self.flies {
            let drop = Vec3::NEG_Z * 100.0;
            let start = wanted - drop * 0.95;
            start + drop * (obstacles.free_share(start, drop) - 0.05)
        } else {
            self.swing_out(pivot, wanted, obstacles)
        };
        let first_person = eye.distance(pivot) < CLOSEST;
        let eye = above_ground(if first_person { pivot } else { eye });
        // A camera that was pushed in or up tilts to keep the player in the picture.
        let to_player = self.feet + Vec3::Z * 0.3 - eye;
        let dip = glam::Vec2::X.angle_to(glam::vec2(to_player.truncate().length(), to_player.z));
        let tilt = (dip.to_degrees() + self.fov * 0.42).max(-25.0);
        let pitch = if first_person { self.pitch } else { self.pitch.min(tilt) };
        // Rounded, so that the pose is short to print and to type back in.
        let round = |number: f32| (number * 1000.0).round() / 1000.0 + 0.0;
        let pose = Pose::new(eye.map(round), round(self.heading), round(pitch));
        (Pose { fov: self.fov, ..pose }, first_person)
    }

    fn swing_out(&self, pivot: Vec3, wanted: Vec3, obstacles: &Obstacles) -> Vec3 {
        let arm = wanted - pivot;
        let path = arm + arm.normalize_or_zero() * CLEARANCE;
        // Rays to the sides as well, for a wall that the middle one only grazes.
        let sides = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
        let shares = sides.map(|side| obstacles.free_share(pivot, path + self.turn() * side * 0.4));
        let length = shares.into_iter().fold(1.0, f32::min) * path.length() - CLEARANCE;
        pivot + arm.clamp_length_max(length.max(0.0))
    }
}
