//! Projections, and what falls inside them.

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::camera::rh::view::look_to_mat4;
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::gpu::SHADOW_MAP_SIDE;
use crate::{Pose, Size};

const NEAR: f32 = 0.15;
/// The retail client's far plane for the sky.
const FAR: f32 = 16_000.0;
/// How far towards the sun, and away from it, things still cast and catch shadows.
const SHADOW_DEPTH: f32 = 300.0;

/// A sphere around something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
}

impl Bounds {
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| (point, point));
        let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(Self { centre: low.midpoint(high), radius: low.distance(high) / 2.0 })
    }

    pub(crate) fn placed(self, transform: &Affine3A) -> Self {
        let axes = transform.matrix3;
        let stretch = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
        Self { centre: transform.transform_point3(self.centre), radius: self.radius * stretch }
    }

    /// Metres from a point to the surface; negative inside.
    pub(crate) fn gap(self, point: Vec3) -> f32 {
        self.centre.distance(point) - self.radius
    }
}

pub(crate) struct Frustum {
    pub(crate) to_clip: Mat4,
    sides: [Vec4; 4],
}

impl Frustum {
    fn new(to_clip: Mat4) -> Self {
        let (x, y, w) = (to_clip.row(0), to_clip.row(1), to_clip.row(3));
        let sides = [w + x, w - x, w + y, w - y].map(|plane| plane / plane.xyz().length());
        Self { to_clip, sides }
    }

    /// False for bounds that are not a number.
    pub(crate) fn touches(&self, bounds: Bounds) -> bool {
        self.sides.iter().all(|side| side.dot(bounds.centre.extend(1.0)) >= -bounds.radius)
    }
}

pub(crate) struct View {
    pub(crate) eye: Vec3,
    pub(crate) frustum: Frustum,
    forward: Vec3,
    size: Vec2,
    /// The pixels that one metre covers, one metre away.
    pixels_per_metre: f32,
}

impl View {
    /// `corner` is where the pose's landblock lies in the scene.
    pub(crate) fn new(pose: &Pose, corner: Vec3, size: Size) -> Self {
        let size = Vec2::new(size.width() as f32, size.height() as f32);
        let (eye, rotation) = (corner + pose.position, pose.rotation());
        let forward = rotation * Vec3::Y;
        // Near and far change places, because depth runs backwards.
        let projection = perspective(pose.fov.to_radians(), size.x / size.y, FAR, NEAR);
        Self {
            eye,
            frustum: Frustum::new(projection * look_to_mat4(eye, forward, rotation * Vec3::Z)),
            forward,
            size,
            pixels_per_metre: projection.y_axis.y * size.y / 2.0,
        }
    }

    /// Whether it is in the picture, and at least half a pixel across.
    pub(crate) fn sees(&self, bounds: Bounds) -> bool {
        self.frustum.touches(bounds)
            && 4.0 * bounds.radius * self.pixels_per_metre >= bounds.centre.distance(self.eye)
    }

    /// A polygon that covers the whole picture.
    pub(crate) fn screen(&self) -> Vec<Vec3> {
        let (across, along) = self.forward.any_orthonormal_pair();
        let reach = self.size.length() / self.pixels_per_metre * 2.0;
        [across, along, -across, -along].map(|side| self.eye + self.forward + side * reach).into()
    }

    /// In pixels from the top left. `None` behind the camera.
    pub(crate) fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.frustum.to_clip * point.extend(1.0);
        (clip.w > NEAR).then(|| (clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5) * self.size)
    }

    /// The part of a line that is in the picture, in pixels from the top left.
    pub(crate) fn project_line(&self, ends: [Vec3; 2]) -> Option<[Vec2; 2]> {
        let inside = |point: Vec3| {
            let [x, y, _, w] = (self.frustum.to_clip * point.extend(1.0)).to_array();
            [w - 2.0 * NEAR, w + x, w - x, w + y, w - y]
        };
        let (mut first, mut last) = (0f32, 1f32);
        for (from, to) in inside(ends[0]).into_iter().zip(inside(ends[1])) {
            match (from >= 0.0, to >= 0.0) {
                (true, true) => {}
                (false, true) => first = first.max(from / (from - to)),
                (true, false) => last = last.min(from / (from - to)),
                (false, false) => return None,
            }
        }
        // Rounding may leave the end of a very long line far outside.
        let at =
            |share| Some(self.project(ends[0].lerp(ends[1], share))?.clamp(Vec2::ZERO, self.size));
        Some([at(first)?, at(last)?])
            .filter(|ends| first <= last && ends.iter().all(|it| it.is_finite()))
    }

    /// What the sun sees of the ground ahead, `reach` metres each way from a point. `None` unless
    /// it is above the horizon.
    pub(crate) fn shadow_frustum(&self, sun: Vec3, reach: f32) -> Option<Frustum> {
        let sun = sun.try_normalize().filter(|sun| sun.z > 0.0)?;
        let up = if sun.y.abs() < 0.9 { Vec3::Y } else { Vec3::Z };
        let to_sun = look_to_mat4(Vec3::ZERO, -sun, up);
        let centre = to_sun.transform_point3(self.eye + self.forward * reach * 0.7);
        let texel = 2.0 * reach / SHADOW_MAP_SIDE as f32;
        // Moving by whole texels keeps the edges of shadows still as the camera moves.
        let Vec3 { x, y, z } = (centre / texel).round() * texel;
        let depth = SHADOW_DEPTH;
        let projection =
            orthographic(x - reach, x + reach, y - reach, y + reach, depth - z, -depth - z);
        Some(Frustum::new(projection * to_sun))
    }
}
