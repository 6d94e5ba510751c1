//! The shapes that every model is put together from.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};
use libm::{cosf, sinf};

use super::mesh::{Corner, Mesh};
use super::noise::chance;

/// The level direction `turns` of the way round, counter-clockwise from south.
pub(super) fn around(turns: f32) -> Vec3 {
    vec3(sinf(turns * TAU), -cosf(turns * TAU), 0.0)
}

impl Mesh {
    /// A flat polygon. Its texture starts at the first corner and runs toward the second.
    pub(super) fn flat(&mut self, points: &[Vec3]) {
        let right = (points[1] - points[0]).normalize();
        let normal = right.cross(points[2] - points[0]).normalize();
        let (up, tile) = (normal.cross(right), self.tile.unwrap_or(1.0));
        let corner = |&position: &Vec3| {
            let offset = (position - points[0]) / tile;
            Corner { position, normal, uv: vec2(offset.dot(right), 1.0 - offset.dot(up)) }
        };
        self.polygon(&points.iter().map(corner).collect::<Vec<_>>());
    }

    /// A grid of quads. `corner` is given 0..1 rightward and 0..1 upward, as seen from the front.
    pub(super) fn sheet(&mut self, columns: u32, rows: u32, corner: impl Fn(f32, f32) -> Corner) {
        let at = |column, row| corner(column as f32 / columns as f32, row as f32 / rows as f32);
        for (x, y) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            self.polygon(&[at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)]);
        }
    }

    /// A rectangle that shows its whole texture once. `right` and `up` reach from centre to edge.
    pub(super) fn picture(&mut self, centre: Vec3, right: Vec3, up: Vec3) {
        self.card(centre, right, up, |_| right.cross(up));
    }

    /// A picture that is lit as if it had other normals.
    pub(super) fn card(
        &mut self,
        centre: Vec3,
        right: Vec3,
        up: Vec3,
        normal: impl Fn(Vec3) -> Vec3,
    ) {
        self.sheet(1, 1, |s, t| {
            let position = centre + right * (2.0 * s - 1.0) + up * (2.0 * t - 1.0);
            Corner { position, normal: normal(position), uv: vec2(s, 1.0 - t) }
        });
    }

    /// The four sides of a box.
    pub(super) fn walls(&mut self, low: Vec3, high: Vec3) {
        let plan = outline(low, high);
        for side in 0..4 {
            let (from, to) = (plan[side], plan[(side + 1) % 4]);
            self.flat(&[from, to, to.with_z(high.z), from.with_z(high.z)]);
        }
    }

    pub(super) fn block(&mut self, low: Vec3, high: Vec3) {
        self.walls(low, high);
        let mut plan = outline(low, high);
        self.flat(&plan.map(|corner| corner.with_z(high.z)));
        plan.reverse();
        self.flat(&plan);
    }

    /// A square bar.
    pub(super) fn beam(&mut self, from: Vec3, to: Vec3, thickness: f32) {
        let turn = Quat::from_rotation_arc(Vec3::Z, (to - from).normalize());
        let half = Vec2::splat(thickness / 2.0);
        self.placed(Mat4::from_rotation_translation(turn, from), |mesh| {
            mesh.block(-half.extend(0.0), half.extend(from.distance(to)));
        });
    }

    /// Spins a profile of radii and heights, listed upward, about z. Gentle bends shade smoothly.
    /// A texture that does not repeat has its middle at the front.
    pub(super) fn lathe(&mut self, sides: u32, profile: &[(f32, f32)]) {
        let profile: Vec<Vec2> = profile.iter().map(|&point| point.into()).collect();
        let steps: Vec<Vec2> = profile.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let girth = TAU * profile.iter().fold(0.0, |widest: f32, point| widest.max(point.x));
        let (foot, top) = (profile[0].y, profile[profile.len() - 1].y);
        let (tile, mut climbed) = (self.tile, 0.0);
        for (index, step) in steps.iter().enumerate() {
            let along = step.normalize();
            self.sheet(sides, 1, |s, t| {
                let neighbour = steps.get((index + 2 * t as usize).wrapping_sub(1));
                let bend =
                    neighbour.map(|next| next.normalize()).filter(|next| next.dot(along) > 0.6);
                let tangent = along + bend.unwrap_or_default();
                let point = profile[index + t as usize];
                let uv = match tile {
                    Some(tile) => vec2(
                        s * (girth / tile).round().max(1.0),
                        -(climbed + t * step.length()) / tile,
                    ),
                    None => vec2(s, (top - point.y) / (top - foot)),
                };
                let normal = (around(s) * tangent.y).with_z(-tangent.x);
                Corner { position: (around(s) * point.x).with_z(point.y), normal, uv }
            });
            climbed += step.length();
        }
    }

    /// An ellipsoid whose radius strays by up to `roughness` of itself.
    pub(super) fn blob(&mut self, centre: Vec3, radii: Vec3, sides: u32, roughness: f32) {
        let rows = sides.div_ceil(2);
        let seed = (centre + radii).element_sum().to_bits();
        let repeats = self.tile.map_or(Vec2::ONE, |tile| (vec2(TAU, PI) * radii.x / tile).ceil());
        self.sheet(sides, rows, |s, t| {
            let level = if t == 0.0 || t == 1.0 { 0.0 } else { sinf(t * PI) };
            let out = (around(s) * level).with_z(-cosf(t * PI));
            let column = if level == 0.0 { 0 } else { (s * sides as f32 + 0.5) as u32 % sides };
            let bump = 2.0 * chance(column as i32, (t * 64.0) as i32, seed) - 1.0;
            let position = centre + out * radii * (1.0 + roughness * bump);
            Corner { position, normal: out / radii, uv: vec2(s, 1.0 - t) * repeats }
        });
    }
}

/// The bottom corners of a box, counter-clockwise from above.
fn outline(low: Vec3, high: Vec3) -> [Vec3; 4] {
    [low, low.with_x(high.x), high.with_z(low.z), low.with_y(high.y)]
}
