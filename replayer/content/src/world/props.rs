//! Things that the server can put in the world or in a hand.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Mat4, Quat, Vec3, vec3};

use super::catalog::Catalog;
use super::materials::Material;
use super::mesh::{Mesh, mesh, pose, posed_setup, setup};
use super::motions::{FPS, Motions, animate, play};
use super::names;
use super::noise::ease;
use super::shapes::around;
use crate::{Color, Frame, Light, Pose, RecordId, Setup};

const OPEN: u32 = 0x4000_000B;
const CLOSED: u32 = 0x4000_000C;
const FIRELIGHT: u32 = 0xFFA050;

pub(super) fn add(catalog: &mut Catalog) {
    // What a Setup of one part has: its height and radius, its script, and its light's colour and reach.
    let none = RecordId::NONE;
    for (id, build, height, radius, default_script, light) in [
        (names::STAFF, staff as fn(&mut Mesh), 1.1, 0.9, none, None),
        (names::SWORD, sword, 0.9, 0.9, none, None),
        (names::BARREL, barrel, 1.0, 0.45, none, None),
        (names::TORCH, torch, 0.6, 0.1, names::TORCH_FIRE, Some((FIRELIGHT, 8.0))),
        (names::BRAZIER, brazier, 1.6, 0.6, names::BRAZIER_FIRE, Some((FIRELIGHT, 12.0))),
        (names::PORTAL, portal, 3.4, 1.7, names::PORTAL_SWIRL, Some((0xA868FF, 10.0))),
        (names::BOLT, bolt, 0.2, 0.2, names::BOLT_TRAIL, Some((FIRELIGHT, 7.0))),
    ] {
        let part = catalog.add(mesh(build));
        catalog.put(id, move |id| Setup {
            default_script,
            default_script_table: names::SPELLS,
            lights: light.iter().map(|&(colour, reach)| (0, lamp(height, colour, reach))).collect(),
            ..setup(id, &[part], height, radius)
        });
    }
    hinged(catalog, (names::CHEST, names::CHEST_MOTIONS), [chest, lid], 0.8, |open| Frame {
        origin: vec3(0.0, -0.32, 0.48),
        rotation: Quat::from_rotation_x(1.7 * open),
    });
    hinged(catalog, (names::DOOR, names::DOOR_MOTIONS), [door_frame, door], 2.6, |open| Frame {
        origin: vec3(-0.9, 0.0, 0.0),
        rotation: Quat::from_rotation_z(-1.7 * open),
    });
    lifestone(catalog);
}

pub(super) fn lamp(height: f32, colour: u32, falloff: f32) -> Light {
    // A little above the flame, which takes a torch's light off the wall that it leans from.
    let frame = Frame::at(Vec3::Z * (height + 0.6));
    Light { frame, color: Color::rgb(colour), intensity: 5.0, falloff, cone: 0.0 }
}

/// A Setup and its motion table, for a fixed part and one that `swing` places from 0, shut, to 1.
fn hinged(
    catalog: &mut Catalog,
    (id, default_motion_table): (RecordId, RecordId),
    parts: [fn(&mut Mesh); 2],
    height: f32,
    swing: fn(f32) -> Frame,
) {
    let parts = parts.map(|part| catalog.add(mesh(part)));
    let ajar = move |open| pose([Frame::IDENTITY, swing(open)]);
    let [shut, wide] = [0.0, 1.0].map(|open| play(animate(catalog, 1, move |_| ajar(open)), FPS));
    let opening = animate(catalog, 20, move |phase| ajar(ease(0.0, 1.0, phase)));
    let motions = Motions {
        resting: CLOSED,
        cycles: vec![(CLOSED, shut), (OPEN, wide)],
        links: vec![(CLOSED, OPEN, play(opening, FPS)), (OPEN, CLOSED, play(opening, -FPS))],
    };
    motions.put(catalog, default_motion_table);
    catalog.put(id, move |id| Setup {
        default_motion_table,
        ..posed_setup(id, &parts, ajar(0.0), height, 1.0)
    });
}

fn lifestone(catalog: &mut Catalog) {
    let base = catalog.add(mesh(|mesh| {
        mesh.with(Material::Stone).lathe(8, &[(1.2, 0.0), (1.1, 0.25), (0.7, 0.3), (0.0, 0.3)]);
        for claw in [0.0, 1.0, 2.0].map(|claw| around(claw / 3.0)) {
            mesh.with(Material::Rock).beam(claw * 0.6, (claw * 0.9).with_z(1.3), 0.26);
        }
    }));
    let crystal = catalog.add(mesh(|mesh| {
        mesh.with(Material::Crystal)
            .lathe(6, &[(0.0, -0.9), (0.55, -0.1), (0.42, 0.6), (0.0, 1.1)]);
    }));
    let turned = |phase: f32| -> Pose {
        let origin = Vec3::Z * (1.5 + 0.08 * around(phase).x);
        pose([Frame::IDENTITY, Frame { origin, rotation: Quat::from_rotation_z(phase * TAU) }])
    };
    let default_animation = animate(catalog, 180, turned);
    catalog.put(names::LIFESTONE, move |id| Setup {
        default_animation,
        lights: [(0, lamp(1.5, 0x5090FF, 9.0))].into(),
        ..posed_setup(id, &[base, crystal], turned(0.0), 2.7, 1.2)
    });
}

/// Held things have their grip at the origin.
fn staff(mesh: &mut Mesh) {
    mesh.with(Material::Beam).lathe(5, &[(0.016, -0.85), (0.024, 0.8)]);
    mesh.with(Material::Gold).lathe(6, &[(0.024, 0.76), (0.06, 0.87), (0.0, 0.87)]);
    mesh.with(Material::Crystal).lathe(5, &[(0.0, 0.84), (0.065, 0.95), (0.0, 1.13)]);
}

fn sword(mesh: &mut Mesh) {
    mesh.placed(Mat4::from_rotation_x(-0.7), |mesh| {
        mesh.with(Material::Beam).lathe(5, &[(0.018, -0.1), (0.018, 0.08)]);
        mesh.with(Material::Gold).block(vec3(-0.018, -0.12, 0.07), vec3(0.018, 0.12, 0.1));
        mesh.blob(Vec3::Z * -0.11, Vec3::splat(0.03), 5, 0.0);
        mesh.placed(Mat4::from_scale(vec3(0.35, 1.0, 1.0)), |mesh| {
            mesh.with(Material::Steel).lathe(4, &[(0.045, 0.1), (0.036, 0.8), (0.0, 0.92)]);
        });
    });
}

fn torch(mesh: &mut Mesh) {
    mesh.with(Material::Beam).lathe(5, &[(0.018, -0.2), (0.032, 0.34)]);
    mesh.with(Material::Iron).lathe(6, &[(0.03, 0.3), (0.07, 0.44)]);
    mesh.with(Material::Ember).lathe(6, &[(0.065, 0.43), (0.0, 0.5)]);
}

fn brazier(mesh: &mut Mesh) {
    let stand = [(0.4, 0.0), (0.32, 0.12), (0.1, 0.2), (0.08, 0.7), (0.42, 0.85), (0.55, 1.1)];
    mesh.with(Material::Iron).lathe(8, &stand);
    mesh.with(Material::Cinder).lathe(8, &[(0.55, 1.1), (0.0, 1.2)]);
}

pub(super) fn barrel(mesh: &mut Mesh) {
    let staves = [(0.34, 0.0), (0.42, 0.3), (0.42, 0.7), (0.34, 1.0), (0.0, 1.0)];
    mesh.with(Material::Planks).lathe(9, &staves);
    for hoop in [0.26, 0.68] {
        mesh.with(Material::Iron).lathe(9, &[(0.43, hoop), (0.43, hoop + 0.06)]);
    }
}

/// The swirl is added light, so by day it needs something dark behind it.
fn portal(mesh: &mut Mesh) {
    mesh.with(Material::Rift).two_sided().picture(Vec3::Z * 1.7, Vec3::X * 1.9, Vec3::Z * 2.1);
    mesh.with(Material::VioletSigil).picture(Vec3::Z * 0.1, Vec3::X * 1.7, Vec3::Y * 1.7);
}

fn bolt(mesh: &mut Mesh) {
    mesh.with(Material::Ember).blob(Vec3::ZERO, vec3(0.1, 0.2, 0.1), 6, 0.0);
}

fn chest(mesh: &mut Mesh) {
    mesh.with(Material::Planks).block(vec3(-0.5, -0.32, 0.0), vec3(0.5, 0.32, 0.48));
    for x in [-0.36, 0.29] {
        mesh.with(Material::Iron).walls(vec3(x, -0.33, 0.0), vec3(x + 0.07, 0.33, 0.48));
    }
    mesh.with(Material::Gold).block(vec3(-0.06, 0.3, 0.3), vec3(0.06, 0.35, 0.47));
    mesh.blob(Vec3::Z * 0.48, vec3(0.44, 0.26, 0.1), 8, 0.1);
}

/// Hinged along its back edge.
fn lid(mesh: &mut Mesh) {
    let lying = Quat::from_rotation_y(FRAC_PI_2);
    let place = Mat4::from_scale_rotation_translation(vec3(0.7, 1.0, 1.0), lying, Vec3::Y * 0.32);
    mesh.placed(place, |mesh| {
        mesh.with(Material::Planks)
            .lathe(8, &[(0.0, -0.49), (0.32, -0.49), (0.32, 0.49), (0.0, 0.49)]);
        for x in [-0.36, 0.29] {
            mesh.with(Material::Iron).lathe(8, &[(0.33, x), (0.33, x + 0.07)]);
        }
    });
}

fn door_frame(mesh: &mut Mesh) {
    mesh.with(Material::Beam).block(vec3(-1.1, -0.2, 2.4), vec3(1.1, 0.2, 2.6));
    for x in [-1.1, 0.9] {
        mesh.walls(vec3(x, -0.2, 0.0), vec3(x + 0.2, 0.2, 2.4));
    }
}

/// Hinged at its origin.
fn door(mesh: &mut Mesh) {
    mesh.with(Material::Door).two_sided().picture(
        vec3(0.9, 0.0, 1.2),
        Vec3::X * -0.9,
        Vec3::Z * 1.2,
    );
}
