//! The meshes that stand in for what the content lacks.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::image::Image;
use super::mesh::MeshBuilder;
use crate::gpu::Vertex;

/// Metres across one repeat of the grid's texture: a terrain cell.
pub(crate) const GRID_SQUARE: f32 = 24.0;

/// Each stands on its origin and faces +y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Figure,
    Beast,
    Mound,
    Slab,
    Ring,
    Crystal,
    Chest,
    Dart,
    Gem,
    Floor,
}

impl Shape {
    pub(super) fn build(self) -> MeshBuilder {
        let mut mesh = MeshBuilder::default();
        let upright = Affine3A::IDENTITY;
        let forward_from =
            |at| Affine3A::from_translation(at) * Affine3A::from_rotation_x(-FRAC_PI_2);
        let spike = |radius, length| [vec2(0.0, 0.0), vec2(radius, 0.0), vec2(0.0, length)];
        match self {
            Self::Figure => {
                let body = [(0.0, 0.0), (0.34, 0.0), (0.34, 0.06), (0.2, 0.2), (0.16, 0.8)];
                let shoulders = [(0.27, 1.3), (0.2, 1.42), (0.0, 1.48)];
                let outline: Vec<_> = body.into_iter().chain(shoulders).map(Vec2::from).collect();
                lathe(&mut mesh, upright, 14, &outline);
                lathe(&mut mesh, upright, 14, &arc(vec2(0.0, 1.62), Vec2::splat(0.18), PI));
                lathe(&mut mesh, forward_from(vec3(0.0, 0.12, 1.62)), 6, &spike(0.08, 0.22));
            }
            Self::Beast => {
                lathe(&mut mesh, upright, 12, &arc(vec2(0.0, 0.6), vec2(0.45, 0.6), PI));
                lathe(&mut mesh, forward_from(vec3(0.0, 0.25, 0.85)), 6, &spike(0.2, 0.5));
                for x in [-0.2, 0.2] {
                    let horn = Affine3A::from_translation(vec3(x, 0.05, 1.05));
                    lathe(&mut mesh, horn, 6, &spike(0.1, 0.4));
                }
            }
            Self::Mound => {
                let stretched = Affine3A::from_scale(vec3(0.5, 1.0, 1.0));
                lathe(&mut mesh, stretched, 10, &arc(vec2(0.0, 0.12), vec2(0.85, 0.18), PI));
            }
            Self::Slab => cuboid(&mut mesh, vec3(1.7, 0.2, 2.5)),
            Self::Chest => cuboid(&mut mesh, vec3(1.0, 0.65, 0.65)),
            Self::Ring => {
                let tube = arc(vec2(1.1, 0.0), Vec2::splat(0.16), TAU);
                lathe(&mut mesh, forward_from(vec3(0.0, 0.0, 1.3)), 24, &tube);
            }
            Self::Crystal => {
                lathe(&mut mesh, upright, 6, &[vec2(0.0, 0.0), vec2(0.55, 0.9), vec2(0.0, 2.4)]);
            }
            Self::Dart => lathe(&mut mesh, forward_from(Vec3::ZERO), 6, &spike(0.12, 0.7)),
            Self::Gem => {
                lathe(&mut mesh, upright, 4, &[vec2(0.0, 0.0), vec2(0.18, 0.2), vec2(0.0, 0.4)]);
            }
            Self::Floor => floor(&mut mesh),
        }
        mesh
    }
}

/// Points of an ellipse, counter-clockwise from its lowest.
fn arc(centre: Vec2, radii: Vec2, angle: f32) -> Vec<Vec2> {
    let point = |step: u8| Vec2::from_angle(angle * f32::from(step) / 8.0 - FRAC_PI_2);
    (0..=8).map(|step| centre + radii * point(step)).collect()
}

/// Spins an outline of (radius, height), bottom first, about z.
fn lathe(mesh: &mut MeshBuilder, place: Affine3A, sides: u8, outline: &[Vec2]) {
    let point = |at: Vec2, side: u8| {
        let around = Vec2::from_angle(TAU * (f32::from(side) + 0.5) / f32::from(sides));
        place.transform_point3((around * at.x).extend(at.y))
    };
    for edge in outline.windows(2) {
        for side in 0..sides {
            let corners = [(0, side), (0, side + 1), (1, side + 1), (1, side)];
            let [a, b, c, d] = corners.map(|(end, side)| point(edge[end], side));
            let normal = (c - a).cross(d - b).normalize_or_zero();
            let vertex = |position| Vertex { position, normal, uv: Vec2::ZERO };
            mesh.fan(0, false, &[a, b, c, d].map(vertex));
        }
    }
}

fn cuboid(mesh: &mut MeshBuilder, size: Vec3) {
    let corner = 0.5_f32.sqrt();
    let outline = [vec2(0.0, 0.0), vec2(corner, 0.0), vec2(corner, 1.0), vec2(0.0, 1.0)];
    lathe(mesh, Affine3A::from_scale(size), 4, &outline);
}

/// Level squares that grow with distance, so that texture coordinates stay exact nearby.
fn floor(mesh: &mut MeshBuilder) {
    let edges = [-128.0, -32.0, -8.0, -2.0, 0.0, 2.0, 8.0, 32.0, 128.0];
    for x in edges.windows(2) {
        for y in edges.windows(2) {
            let corners = [vec2(x[0], y[0]), vec2(x[1], y[0]), vec2(x[1], y[1]), vec2(x[0], y[1])];
            let vertex =
                |uv: Vec2| Vertex { position: (uv * GRID_SQUARE).extend(0.0), normal: Vec3::Z, uv };
            mesh.fan(0, true, &corners.map(vertex));
        }
    }
}

/// One terrain cell, with a line every 3 m and a bright one at its edge.
pub(super) fn grid() -> Image {
    const SIDE: u32 = 512;
    Image::from_fn(SIDE, SIDE, |x, y| {
        let on_line = |every: u32| (x + 1) % every < 2 || (y + 1) % every < 2;
        if on_line(SIDE) {
            [200, 214, 226, 255]
        } else if on_line(SIDE / 8) {
            [126, 140, 152, 255]
        } else {
            [78, 88, 98, 255]
        }
    })
}
