//! Trees, bushes and boulders, and the Scenes that scatter them.

use glam::{Vec3, vec3};

use super::catalog::Catalog;
use super::landscape::Cover;
use super::materials::Material;
use super::mesh::{Mesh, mesh};
use super::noise::chance;
use super::shapes::around;
use crate::{DegradeMode, RecordId, Scene, SceneItem};

/// Metres at which a tree gives way to a few triangles, and at which those go.
const DETAIL_REACH: f32 = 170.0;
const TREE_REACH: f32 = 1500.0;
const BUSH_REACH: f32 = 200.0;

pub(super) struct Plants {
    pub oak: RecordId,
    pub pine: RecordId,
    pub bush: RecordId,
    pub scenes: [(Cover, RecordId); 5],
}

pub(super) fn add(catalog: &mut Catalog) -> Plants {
    let mut tree = |near: fn(&mut Mesh), far: fn(&mut Mesh)| {
        let far = catalog.add(mesh(far));
        catalog.degrading(DegradeMode::Plain, DETAIL_REACH, &[(far, TREE_REACH)], near)
    };
    let (oak, pine) = (tree(oak, far_oak), tree(pine, far_pine));
    let bush = catalog.degrading(DegradeMode::Plain, BUSH_REACH, &[], |mesh| {
        crown(mesh, vec3(0.0, 0.0, 0.45), 0.85, 7);
    });
    let boulder = catalog.degrading(DegradeMode::Plain, 2.0 * BUSH_REACH, &[], |mesh| {
        mesh.with(Material::Rock).blob(Vec3::Z * 0.3, vec3(1.5, 1.1, 1.0), 6, 0.25);
    });
    let mut scene = |cover, items: &[(RecordId, f32)]| {
        let items: Vec<_> = items.iter().map(|&(model, share)| scattered(model, share)).collect();
        (cover, catalog.add(move |id| Scene { id, items: items.clone() }))
    };
    let scenes = [
        scene(Cover::Forest, &[(pine, 0.9), (oak, 0.6), (pine, 0.6), (bush, 0.2)]),
        scene(Cover::Grass, &[(oak, 0.12), (bush, 0.15), (boulder, 0.03), (pine, 0.04)]),
        scene(Cover::Meadow, &[(bush, 0.15), (oak, 0.03)]),
        scene(Cover::Sand, &[(boulder, 0.15)]),
        scene(Cover::Rock, &[(boulder, 0.1), (pine, 0.06)]),
    ];
    Plants { oak, pine, bush, scenes }
}

/// An item that stands near `frequency` of the terrain's vertices.
fn scattered(model: RecordId, frequency: f32) -> SceneItem {
    SceneItem {
        model,
        frequency,
        displace_x: 20.0,
        displace_y: 20.0,
        min_scale: 0.8,
        max_scale: 1.45,
        max_rotation: 360.0,
        min_slope: 0.7,
        max_slope: 1.0,
        ..SceneItem::default()
    }
}

/// A ball of leaves with sprigs standing out of it, all lit as one round mass.
fn crown(mesh: &mut Mesh, centre: Vec3, radius: f32, sprigs: i32) {
    mesh.with(Material::Leaves).blob(centre, vec3(1.0, 1.0, 0.85) * radius, 7, 0.14);
    mesh.with(Material::Sprig).two_sided();
    for sprig in 0..sprigs {
        let rise = 1.5 * sprig as f32 / sprigs as f32 - 0.5;
        let out = (around(sprig as f32 * 0.382) * (1.0 - rise * rise).sqrt()).with_z(rise);
        let (right, up) = out.any_orthonormal_pair();
        let up = (up + out * (2.0 * chance(sprig, 0, 1) - 1.0)).normalize();
        let (middle, half) = (centre + out * radius * 0.85, radius * 0.85);
        mesh.card(middle, right * half, up * half, |at| at - centre + Vec3::Z * radius * 0.4);
    }
}

fn oak(mesh: &mut Mesh) {
    mesh.with(Material::Bark).lathe(5, &[(0.75, -0.6), (0.4, 0.7), (0.3, 5.0)]);
    crown(mesh, vec3(0.0, 0.0, 7.4), 2.7, 8);
    for bough in [0.1, 0.45, 0.75] {
        crown(mesh, (around(bough) * 2.2).with_z(4.9 + bough), 2.0, 5);
    }
}

fn far_oak(mesh: &mut Mesh) {
    mesh.with(Material::Bark).lathe(3, &[(0.6, -0.6), (0.0, 6.0)]);
    mesh.with(Material::Leaves).blob(Vec3::Z * 6.4, vec3(4.3, 4.3, 3.8), 6, 0.15);
}

fn pine(mesh: &mut Mesh) {
    mesh.with(Material::Bark).lathe(4, &[(0.45, -0.6), (0.25, 3.0)]);
    mesh.with(Material::Needles).two_sided();
    for (tier, radius) in [3.3, 2.8, 2.2, 1.6, 1.0].into_iter().enumerate() {
        mesh.at(Vec3::Z * (2.0 + 2.2 * tier as f32), 23.0 * tier as f32, |mesh| {
            mesh.lathe(7, &[(radius, 0.0), (0.0, 2.4 + radius * 0.7)]);
        });
    }
}

fn far_pine(mesh: &mut Mesh) {
    mesh.with(Material::Needles).lathe(5, &[(3.3, 0.8), (0.0, 14.0)]);
}
