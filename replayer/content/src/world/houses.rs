//! Buildings. Each faces +y and is centred on its origin.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};

use super::catalog::Catalog;
use super::furnishings::pillar;
use super::materials::Material;
use super::mesh::{Mesh, mesh, pose, posed_setup};
use super::motions::animate;
use super::shapes::around;
use crate::{Frame, RecordId, Setup};

/// The width and height of one panel of a timbered wall.
const BAY: f32 = 2.5;
/// The inn's ground floor, and the opening in its front.
pub(super) const INN: Vec3 = vec3(5.0 * BAY, 3.0 * BAY, 3.2);
/// The same of the house that has a cellar.
pub(super) const STOREHOUSE: Vec3 = vec3(3.0 * BAY, 5.0 * BAY, 3.2);
pub(super) const INN_DOORWAY: Vec2 = vec2(1.8, 2.4);

pub(super) struct Houses {
    pub cottage: RecordId,
    pub red_house: RecordId,
    pub blue_house: RecordId,
    pub inn: RecordId,
    pub tower: RecordId,
    pub windmill: RecordId,
    pub arch: RecordId,
    pub shrine: RecordId,
    pub pier: RecordId,
}

pub(super) fn add(catalog: &mut Catalog) -> Houses {
    Houses {
        cottage: catalog.add(mesh(cottage)),
        red_house: catalog.add(mesh(|mesh| town_house(mesh, Material::Tiles))),
        blue_house: catalog.add(mesh(|mesh| town_house(mesh, Material::Slates))),
        inn: catalog.add(mesh(|mesh| open_house(mesh, INN))),
        tower: catalog.add(mesh(tower)),
        windmill: windmill(catalog),
        arch: catalog.add(mesh(arch)),
        shrine: catalog.add(mesh(shrine)),
        pier: catalog.add(mesh(pier)),
    }
}

/// A pitched roof, with its ridge along x, on walls whose top front right corner is `eaves`.
pub(super) fn roof(mesh: &mut Mesh, eaves: Vec3, rise: f32, cover: Material, gable: Material) {
    let Vec3 { x, y, z } = eaves;
    let overhang = 0.16 * y + 0.15;
    let ridge = vec3(x + overhang, 0.0, z + rise + 0.12);
    let edge = vec3(ridge.x, y + overhang, z + 0.12 - overhang * rise / y);
    let mirrored = |point: Vec3| point.with_x(-point.x);
    for heading in [0.0, 180.0] {
        mesh.at(Vec3::ZERO, heading, |mesh| {
            mesh.with(gable).flat(&[vec3(x, -y, z), eaves, vec3(x, 0.0, z + rise)]);
            mesh.with(cover).two_sided().flat(&[edge, mirrored(edge), mirrored(ridge), ridge]);
            mesh.with(Material::Beam).beam(edge, ridge, 0.2);
            mesh.beam(mirrored(edge), mirrored(ridge), 0.2);
        });
    }
    mesh.beam(ridge, mirrored(ridge), 0.22);
}

/// A door or a window on a wall that faces +y.
fn opening(mesh: &mut Mesh, material: Material, centre: Vec3, half: Vec2) {
    mesh.with(material).picture(centre + Vec3::Y * 0.05, Vec3::NEG_X * half.x, Vec3::Z * half.y);
}

fn window(mesh: &mut Mesh, centre: Vec3) {
    opening(mesh, Material::Window, centre, vec2(0.48, 0.55));
}

fn door(mesh: &mut Mesh, y: f32) {
    opening(mesh, Material::Door, vec3(0.0, y, 1.1), vec2(0.65, 1.1));
}

/// A window in every other bay round a storey, from the corners inward.
fn windows(mesh: &mut Mesh, half: Vec2, height: f32, skip_front_middle: bool) {
    for (heading, half) in [(0.0, half), (90.0, vec2(half.y, half.x))] {
        let bays = (2.0 * half.x / BAY).round() as i32;
        for (heading, bay) in
            (0..bays).step_by(2).flat_map(|bay| [(heading, bay), (heading + 180.0, bay)])
        {
            let x = (bay as f32 + 0.5) * BAY - bays as f32 * BAY / 2.0;
            if !(skip_front_middle && heading == 0.0 && x == 0.0) {
                mesh.at(Vec3::ZERO, heading, |mesh| window(mesh, vec3(x, half.y, height)));
            }
        }
    }
}

/// A timbered storey from `floor` up, with its roof and chimney.
fn timbered(mesh: &mut Mesh, half: Vec2, floor: f32, cover: Material) {
    let (eaves, rise) = (half.extend(floor + BAY), half.y * 1.05);
    mesh.with(Material::HalfTimber).block((-half).extend(floor), eaves);
    windows(mesh, half, floor + 1.4, false);
    roof(mesh, eaves, rise, cover, Material::HalfTimber);
    let flue = vec3(half.x * 0.55, -1.4, eaves.z);
    mesh.with(Material::Stone).block(flue, flue + vec3(0.9, 0.9, rise + 0.9));
}

fn cottage(mesh: &mut Mesh) {
    let half = vec2(1.5, 1.0) * BAY;
    mesh.with(Material::Stone).block((-half - 0.03).extend(-1.0), (half + 0.03).extend(0.5));
    timbered(mesh, half, 0.5, Material::Thatch);
    door(mesh, half.y);
}

/// Stone below, and a jutting upper storey whose gable faces the street.
fn town_house(mesh: &mut Mesh, cover: Material) {
    let half = Vec2::splat(1.5 * BAY);
    let below = half - 0.35;
    mesh.with(Material::Stone).walls((-below).extend(-1.0), below.extend(3.0));
    windows(mesh, below, 1.6, true);
    door(mesh, below.y);
    mesh.at(Vec3::ZERO, 90.0, |mesh| timbered(mesh, half, 3.0, cover));
}

/// A house whose ground floor of this size can be entered.
pub(super) fn open_house(mesh: &mut Mesh, size: Vec3) {
    let half = size.truncate() / 2.0;
    let outside = half + 0.02;
    mesh.with(Material::Stone);
    for (heading, away, width) in [(0.0, outside.y, outside.x), (90.0, outside.x, outside.y)] {
        for (turn, doorway) in [(0.0, None), (180.0, (heading == 0.0).then_some(INN_DOORWAY))] {
            mesh.at(Vec3::ZERO, heading + turn, |mesh| {
                mesh.wall(-away, vec2(2.0 * width, size.z + 0.05), doorway)
            });
        }
    }
    windows(mesh, outside, 1.7, true);
    timbered(mesh, half, size.z + 0.05, Material::Tiles);
    mesh.with(Material::Beam).beam(vec3(2.2, half.y, 3.5), vec3(2.2, half.y + 1.5, 3.5), 0.12);
    let sign = vec3(2.2, half.y + 0.85, 2.8);
    mesh.with(Material::Banner).two_sided().picture(sign, Vec3::Y * 0.5, Vec3::Z * 0.65);
}

/// A round stone building with a door, windows up its sides and a pointed roof.
fn turret(mesh: &mut Mesh, foot: f32, top: f32, height: f32, cover: Material) {
    const SIDES: u32 = 12;
    // Turned by half a side, so that a flat faces each way.
    mesh.at(Vec3::ZERO, 180.0 / SIDES as f32, |mesh| {
        mesh.with(Material::Stone).lathe(SIDES, &[(foot, -3.0), (foot, 2.4), (top, height)]);
        let cap = [
            (0.0, height),
            (top + 0.8, height),
            (top * 0.5, height + top),
            (0.0, height + top * 2.3),
        ];
        mesh.with(cover).lathe(SIDES, &cap);
    });
    let flat = libm::cosf(PI / SIDES as f32);
    door(mesh, foot * flat);
    for (share, heading) in [0.4, 0.85]
        .into_iter()
        .flat_map(|share| [0.0, 90.0, 180.0, 270.0].map(|heading| (share, heading)))
    {
        let centre =
            vec3(0.0, (foot + (top - foot) * share) * flat + 0.06, 2.4 + (height - 2.4) * share);
        mesh.at(Vec3::ZERO, heading, |mesh| window(mesh, centre));
    }
}

fn tower(mesh: &mut Mesh) {
    turret(mesh, 3.6, 3.0, 16.0, Material::Slates);
}

fn windmill(catalog: &mut Catalog) -> RecordId {
    let body = catalog.add(mesh(|mesh| turret(mesh, 4.2, 2.7, 12.0, Material::Thatch)));
    let sails = catalog.add(mesh(|mesh| {
        mesh.with(Material::Beam).beam(Vec3::NEG_Y * 2.5, Vec3::Y * 0.4, 0.5);
        for arm in 0..4 {
            mesh.placed(Mat4::from_rotation_y(arm as f32 * FRAC_PI_2), |mesh| {
                mesh.with(Material::Beam).beam(Vec3::ZERO, Vec3::Z * 9.0, 0.22);
                let (centre, right) = (vec3(1.05, 0.0, 5.3), vec3(-1.0, 0.15, 0.0));
                mesh.with(Material::Sail).two_sided().picture(centre, right, Vec3::Z * 3.6);
            });
        }
    }));
    // The sails look the same after a quarter turn.
    let turned = |phase: f32| {
        let rotation = Quat::from_rotation_y(0.5 + phase * FRAC_PI_2);
        pose([Frame::IDENTITY, Frame { origin: vec3(0.0, 4.6, 12.6), rotation }])
    };
    let default_animation = animate(catalog, 90, turned);
    catalog.add(move |id| Setup {
        default_animation,
        ..posed_setup(id, &[body, sails], turned(0.0), 22.0, 10.0)
    })
}

/// A gateway for a portal to stand in.
fn arch(mesh: &mut Mesh) {
    mesh.with(Material::Flagstones).lathe(12, &[(4.2, 0.0), (4.0, 0.06), (0.0, 0.07)]);
    let curve = |turns: f32| vec3(2.5 * around(turns).y, 0.0, 2.3 + 2.5 * around(turns).x);
    mesh.with(Material::MossyStone);
    for stone in 0..7 {
        let [from, to] = [-0.12, 1.12].map(|end| curve((stone as f32 + end) / 14.0));
        mesh.beam(from, to, if stone % 2 == 1 { 0.9 } else { 0.75 });
    }
    for x in [-3.0, 2.0] {
        mesh.block(vec3(x, -0.5, 0.0), vec3(x + 1.0, 0.5, 2.4));
    }
    mesh.with(Material::Crystal).blob(Vec3::Z * 5.5, vec3(0.3, 0.3, 0.55), 4, 0.0);
}

/// A ring of pillars under a dome.
fn shrine(mesh: &mut Mesh) {
    mesh.with(Material::Flagstones).lathe(16, &[(7.5, -0.5), (7.5, 0.04), (0.0, 0.05)]);
    for index in 0..6 {
        mesh.at(around((index as f32 + 0.5) / 6.0) * 5.0, 0.0, |mesh| pillar(mesh, 5.5));
    }
    mesh.with(Material::Stone).lathe(12, &[(0.0, 5.5), (5.9, 5.5), (6.1, 6.3), (5.4, 6.3)]);
    mesh.with(Material::Slates).lathe(12, &[(5.4, 6.3), (4.6, 8.0), (2.8, 9.3), (0.0, 9.9)]);
    mesh.with(Material::Gold).lathe(6, &[(0.4, 9.8), (0.0, 11.6)]);
}

fn pier(mesh: &mut Mesh) {
    mesh.with(Material::Planks).block(vec3(-1.6, -22.0, 0.8), vec3(1.6, 22.0, 1.0));
    for (x, pile) in (-4..=4).flat_map(|pile| [(-1.6, pile), (1.6, pile)]) {
        let y = pile as f32 * 5.4;
        mesh.with(Material::Beam).beam(vec3(x, y, -0.5), vec3(x, y, 1.8), 0.3);
    }
}
