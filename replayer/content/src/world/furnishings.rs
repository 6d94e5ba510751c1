//! Small fixtures of streets and rooms. None has a script.

use glam::{Mat4, Quat, Vec3, vec3};

use super::catalog::Catalog;
use super::houses::roof;
use super::materials::Material;
use super::mesh::{Mesh, frame, mesh, setup};
use super::props::{barrel, lamp};
use super::shapes::around;
use crate::{RecordId, Setup, Static};

pub(super) const FENCE_LENGTH: f32 = 7.5;

#[derive(Clone, Copy)]
pub(super) struct Furnishings {
    pub well: RecordId,
    pub fence: RecordId,
    pub street_lamp: RecordId,
    pub stall: RecordId,
    pub stores: RecordId,
    pub table: RecordId,
    pub pillar: RecordId,
    pub banner: RecordId,
    pub carpet: RecordId,
    pub crystals: RecordId,
}

pub(super) fn add(catalog: &mut Catalog) -> Furnishings {
    let mut lit = |build: fn(&mut Mesh), height, colour| {
        let part = catalog.add(mesh(build));
        let lights = [(0, lamp(height, colour, 9.0))];
        catalog.add(move |id| Setup {
            lights: lights.clone().into(),
            ..setup(id, &[part], height, 1.5)
        })
    };
    Furnishings {
        table: lit(table, 1.8, 0xFFC880),
        crystals: lit(crystals, 2.2, 0x4890FF),
        street_lamp: catalog.add(mesh(street_lamp)),
        well: catalog.add(mesh(well)),
        fence: catalog.add(mesh(fence)),
        stall: catalog.add(mesh(stall)),
        stores: catalog.add(mesh(stores)),
        pillar: catalog.add(mesh(|mesh| pillar(mesh, 7.0))),
        banner: catalog.add(mesh(|mesh| {
            mesh.with(Material::Banner).picture(Vec3::ZERO, Vec3::X * -0.7, Vec3::Z * 1.3);
            mesh.with(Material::Gold).beam(vec3(-0.85, 0.0, 1.3), vec3(0.85, 0.0, 1.3), 0.07);
        })),
        carpet: catalog.add(mesh(|mesh| {
            mesh.with(Material::Banner).picture(Vec3::Z * 0.03, Vec3::X * 1.3, Vec3::Y * 2.8);
        })),
    }
}

/// A model on the floor or the ground, facing a compass heading.
pub(super) fn standing(model: RecordId, x: f32, y: f32, heading: f32) -> Static {
    Static { model, frame: frame(vec3(x, y, 0.0), heading) }
}

pub(super) fn pillar(mesh: &mut Mesh, height: f32) {
    let shaft = (0..=3).map(|step| (0.48, 0.7 + (height - 1.4) * step as f32 / 3.0));
    let mut profile = vec![(0.75, 0.0), (0.75, 0.45)];
    profile.extend(shaft.chain([(0.75, height - 0.4), (0.75, height), (0.0, height)]));
    mesh.with(Material::Stone).lathe(8, &profile);
}

fn well(mesh: &mut Mesh) {
    mesh.with(Material::Stone).lathe(10, &[(1.3, 0.0), (1.3, 0.9), (1.0, 0.9), (1.0, 0.5)]);
    mesh.with(Material::DeepSea).lathe(10, &[(1.0, 0.5), (0.0, 0.55)]);
    mesh.with(Material::Beam).beam(vec3(-1.15, 0.0, 1.9), vec3(1.15, 0.0, 1.9), 0.12);
    for x in [-1.15, 1.15] {
        mesh.beam(vec3(x, 0.0, 0.9), vec3(x, 0.0, 3.0), 0.16);
    }
    mesh.beam(Vec3::Z * 1.4, Vec3::Z * 1.9, 0.03);
    mesh.with(Material::Planks).lathe(6, &[(0.0, 1.1), (0.15, 1.1), (0.2, 1.42)]);
    roof(mesh, vec3(1.2, 0.8, 2.55), 0.7, Material::Tiles, Material::Planks);
}

/// Runs along x, centred on its origin.
fn fence(mesh: &mut Mesh) {
    let end = FENCE_LENGTH / 2.0;
    mesh.with(Material::Planks);
    for post in 0..=3 {
        let x = FENCE_LENGTH * post as f32 / 3.0 - end;
        mesh.beam(vec3(x, 0.0, -0.3), vec3(x, 0.0, 1.15), 0.14);
    }
    for height in [0.45, 0.92] {
        mesh.beam(vec3(-end, 0.0, height), vec3(end, 0.0, height), 0.09);
    }
}

fn street_lamp(mesh: &mut Mesh) {
    mesh.with(Material::Iron).lathe(5, &[(0.16, 0.0), (0.06, 0.5), (0.045, 2.9), (0.2, 3.0)]);
    mesh.lathe(4, &[(0.0, 3.45), (0.36, 3.45), (0.0, 3.78)]);
    for heading in [45.0, 135.0, 225.0, 315.0] {
        mesh.at(Vec3::ZERO, heading, |mesh| {
            mesh.with(Material::Window).picture(
                vec3(0.0, 0.17, 3.22),
                Vec3::X * -0.17,
                Vec3::Z * 0.23,
            );
        });
    }
}

fn stall(mesh: &mut Mesh) {
    mesh.with(Material::Planks).block(vec3(-1.5, 0.3, 0.0), vec3(1.5, 1.0, 0.9));
    for (x, y) in [(-1.5, -1.0), (1.5, -1.0), (-1.5, 1.0), (1.5, 1.0)] {
        mesh.with(Material::Beam).beam(vec3(x, y, 0.0), vec3(x, y, 2.3), 0.1);
    }
    roof(mesh, vec3(1.5, 1.0, 2.3), 0.8, Material::Thatch, Material::Planks);
    mesh.with(Material::Banner).picture(vec3(0.0, 1.02, 0.48), Vec3::X * -0.6, Vec3::Z * 0.38);
    for (x, wares) in [(-0.9, Material::Leaves), (0.0, Material::Gold), (0.9, Material::Tiles)] {
        mesh.with(wares).blob(vec3(x, 0.65, 0.92), vec3(0.36, 0.26, 0.2), 6, 0.15);
    }
}

/// Barrels and crates.
fn stores(mesh: &mut Mesh) {
    for place in [vec3(-0.9, 0.1, 0.0), vec3(-0.2, 0.65, 0.0)] {
        mesh.at(place, 0.0, barrel);
    }
    for (place, heading, half) in
        [(vec3(0.7, 0.0, 0.5), 10.0, 0.5), (vec3(0.65, 0.0, 1.32), 40.0, 0.32)]
    {
        mesh.at(place, heading, |mesh| {
            mesh.with(Material::Planks).block(Vec3::splat(-half), Vec3::splat(half));
        });
    }
}

/// With benches and a lantern.
fn table(mesh: &mut Mesh) {
    for (y, half, top) in [(0.0, 0.5, 0.8), (-0.85, 0.17, 0.46), (0.85, 0.17, 0.46)] {
        mesh.with(Material::Planks)
            .block(vec3(-1.1, y - half, top - 0.07), vec3(1.1, y + half, top));
        for x in [-0.9, 0.8] {
            let half = half * 0.7;
            mesh.with(Material::Beam)
                .walls(vec3(x, y - half, 0.0), vec3(x + 0.1, y + half, top - 0.07));
        }
    }
    mesh.with(Material::Ember).lathe(5, &[(0.07, 0.8), (0.08, 1.0), (0.0, 1.06)]);
}

fn crystals(mesh: &mut Mesh) {
    mesh.with(Material::Rock).blob(Vec3::ZERO, vec3(1.1, 1.1, 0.4), 7, 0.2);
    for (index, size) in [1.0, 0.6, 0.75, 0.5, 0.65].into_iter().enumerate() {
        let out = around(index as f32 * 0.27) * (1.0 - size) * 1.4;
        let lean = Quat::from_rotation_arc(Vec3::Z, out.with_z(1.0).normalize());
        mesh.placed(Mat4::from_scale_rotation_translation(Vec3::splat(size), lean, out), |mesh| {
            mesh.with(Material::Crystal).lathe(5, &[(0.22, 0.0), (0.32, 1.6), (0.0, 2.2)]);
        });
    }
}
