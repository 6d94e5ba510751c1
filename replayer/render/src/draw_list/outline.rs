//! Convex polygons on the screen, which is the square from -1 to 1.

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles, vec2};

/// A polygon is cut off this close to the eye.
const NEAREST: f32 = 0.0002;
/// An outline with less area than this is empty.
const LEAST_AREA: f32 = 1e-7;

/// Counter-clockwise, and never empty.
#[derive(Clone)]
pub(super) struct Outline(Vec<Vec2>);

/// The part of a convex polygon where `inside` is not negative.
fn cut<T: Copy>(corners: &[T], inside: impl Fn(T) -> f32, lerp: impl Fn(T, T, f32) -> T) -> Vec<T> {
    let mut kept = Vec::new();
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (a, b) = (inside(from), inside(to));
        kept.extend((a >= 0.0).then_some(from));
        kept.extend((a * b < 0.0).then(|| lerp(from, to, a / (a - b))));
    }
    kept
}

impl Outline {
    pub(super) fn screen() -> Self {
        Self(vec![vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)])
    }

    fn new(mut corners: Vec<Vec2>) -> Option<Self> {
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let area = edges.map(|(from, to)| from.perp_dot(*to)).sum::<f32>() / 2.0;
        if area < 0.0 {
            corners.reverse();
        }
        (area.abs() > LEAST_AREA).then_some(Self(corners))
    }

    /// What a polygon of the world covers of the screen.
    pub(super) fn of(corners: &[Vec3], to_clip: Mat4) -> Option<Self> {
        let mut corners = Vec::from_iter(corners.iter().map(|corner| to_clip * corner.extend(1.0)));
        corners = cut(&corners, |it: Vec4| it.w - NEAREST, Vec4::lerp);
        // Cutting before the division keeps its precision for a polygon that passes the eye.
        for side in [Vec4::X, Vec4::NEG_X, Vec4::Y, Vec4::NEG_Y] {
            corners = cut(&corners, |it: Vec4| it.w + it.dot(side), Vec4::lerp);
        }
        Self::new(corners.iter().map(|corner| corner.xy() / corner.w).collect())
    }

    pub(super) fn within(&self, other: &Self) -> Option<Self> {
        let edges = other.0.iter().zip(other.0.iter().cycle().skip(1));
        let edges =
            edges.filter(|(from, to)| from.distance_squared(**to) > LEAST_AREA * LEAST_AREA);
        Self::new(edges.fold(self.0.clone(), |corners, (&from, &to)| {
            cut(&corners, |it: Vec2| (to - from).perp_dot(it - from), Vec2::lerp)
        }))
    }
}
