//! The figure with its wardrobe, and the golem.

use glam::{Mat4, Quat, Vec3, vec3};

use super::catalog::Catalog;
use super::materials::{Material, colour};
use super::mesh::{Mesh, mesh, posed_setup};
use super::motions::{self, LEFT_FOREARM, PARENTS, RIGHT_FOREARM, THIGH, UPPER_ARM};
use super::names;
use super::paint::clothes::palette;
use crate::{Frame, Location, Palette, RecordId, Setup};

/// Skin, hair, tunic, trousers, leather and trim.
const OUTFITS: [(RecordId, [u32; 6]); 6] = [
    (names::BLUE, [0xECB890, 0x6C4020, 0x3468C0, 0x6C6458, 0x6C4426, 0xE8C458]),
    (names::RED, [0xF0C4A4, 0xD8A848, 0xB83030, 0x403C48, 0x543420, 0xF0E0B8]),
    (names::GREEN, [0xA87048, 0x201814, 0x3C8444, 0x7C6440, 0x5C3C22, 0xD8C888]),
    (names::VIOLET, [0xE8C0A0, 0xE0E0E4, 0x6C3CA8, 0x38304C, 0x403038, 0xE8C458]),
    (names::OCHRE, [0xD8A070, 0x9C3C18, 0xD8A038, 0x485C74, 0x6C4426, 0xF4ECD8]),
    (names::STEEL, [0xC89068, 0x302420, 0x9C2028, 0x484850, 0x403430, 0xC0C8D4]),
];

/// Holding locations.
const RIGHT_HAND: u32 = 1;
const LEFT_HAND: u32 = 2;
const HAND: Vec3 = vec3(0.0, 0.0, -0.3);

/// One mesh for each of hips, chest, head, upper arm, forearm, thigh and shin.
type Body = [RecordId; 7];

pub(super) fn add(catalog: &mut Catalog) {
    motions::add(catalog);
    for (id, dyes) in OUTFITS {
        catalog.put(id, move |id| Palette { id, colors: palette(dyes).map(colour).collect() });
    }
    let figure =
        [hips, chest, head, upper_arm, forearm, thigh, shin].map(|part| catalog.add(mesh(part)));
    let mut mage = figure;
    mage[0] = catalog.put(names::ROBE, mesh(robe));
    mage[2] = catalog.put(names::HAT, mesh(hat));
    catalog.put(names::HELMET, mesh(helmet));
    let golem = golem(catalog);
    for (id, body) in [(names::FIGURE, figure), (names::MAGE, mage), (names::GOLEM, golem)] {
        catalog.put(id, move |id| jointed(id, body));
    }
}

fn jointed(id: RecordId, body: Body) -> Setup {
    let parts = [0, 1, 2, 3, 4, 3, 4, 5, 6, 5, 6].map(|piece| body[piece]);
    // Tilted so that a staff stands upright in a resting hand.
    let grip = |part, outward| {
        let rotation = Quat::from_rotation_x(-0.85) * Quat::from_rotation_y(outward);
        Location { part, frame: Frame { origin: HAND, rotation } }
    };
    let hands = [(RIGHT_HAND, grip(RIGHT_FOREARM, 0.22)), (LEFT_HAND, grip(LEFT_FOREARM, -0.22))];
    Setup {
        parents: PARENTS.into(),
        holding_locations: hands.into(),
        default_motion_table: names::FIGURE_MOTIONS,
        default_script_table: names::SPELLS,
        ..posed_setup(id, &parts, motions::ready(0.0).pose(), 1.82, 0.45)
    }
}

/// A body is wider than it is deep.
fn trunk(mesh: &mut Mesh, depth: f32, profile: &[(f32, f32)]) {
    mesh.placed(Mat4::from_scale(vec3(1.0, depth, 1.0)), |mesh| mesh.lathe(10, profile));
}

fn hips(mesh: &mut Mesh) {
    trunk(
        mesh.with(Material::Cloth).two_sided(),
        0.8,
        &[(0.235, -0.22), (0.19, -0.02), (0.155, 0.1)],
    );
}

fn robe(mesh: &mut Mesh) {
    let profile = [(0.37, -0.82), (0.27, -0.35), (0.195, -0.02), (0.155, 0.1)];
    trunk(mesh.with(Material::Cloth).two_sided(), 0.95, &profile);
}

fn chest(mesh: &mut Mesh) {
    let profile = [(0.165, 0.0), (0.165, 0.1), (0.205, 0.32), (0.2, 0.43), (0.06, 0.51)];
    trunk(mesh.with(Material::Tunic), 0.7, &profile);
}

fn head(mesh: &mut Mesh) {
    mesh.with(Material::Skin).lathe(6, &[(0.055, -0.03), (0.048, 0.08)]);
    mesh.blob(vec3(0.0, 0.118, 0.145), vec3(0.018, 0.024, 0.03), 4, 0.0);
    mesh.with(Material::Face).blob(vec3(0.0, 0.01, 0.165), vec3(0.105, 0.115, 0.135), 12, 0.0);
}

fn hat(mesh: &mut Mesh) {
    head(mesh);
    let profile = [(0.26, 0.215), (0.125, 0.25), (0.06, 0.42), (0.0, 0.62)];
    mesh.with(Material::Cloth).two_sided().lathe(10, &profile);
}

fn helmet(mesh: &mut Mesh) {
    head(mesh);
    mesh.with(Material::Steel).lathe(10, &[(0.145, 0.19), (0.125, 0.22), (0.1, 0.29), (0.0, 0.36)]);
}

fn upper_arm(mesh: &mut Mesh) {
    let profile = [(0.0, -UPPER_ARM - 0.04), (0.056, -UPPER_ARM), (0.07, 0.0), (0.0, 0.06)];
    mesh.with(Material::Cloth).lathe(7, &profile);
}

fn forearm(mesh: &mut Mesh) {
    mesh.with(Material::Leather).lathe(7, &[(0.036, -0.25), (0.052, -0.06), (0.04, 0.02)]);
    mesh.with(Material::Skin).blob(HAND, vec3(0.036, 0.048, 0.062), 6, 0.0);
}

fn thigh(mesh: &mut Mesh) {
    let profile = [(0.0, -THIGH - 0.06), (0.065, -THIGH), (0.092, -0.08), (0.07, 0.03)];
    mesh.with(Material::Trousers).lathe(7, &profile);
}

fn shin(mesh: &mut Mesh) {
    mesh.with(Material::Trousers).lathe(7, &[(0.06, -0.12), (0.063, 0.0)]);
    mesh.with(Material::Leather).lathe(7, &[(0.052, -0.44), (0.052, -0.34), (0.074, -0.09)]);
    mesh.blob(vec3(0.0, 0.05, -0.425), vec3(0.06, 0.135, 0.052), 6, 0.0);
}

/// Each piece is a boulder: its centre and its radii.
fn golem(catalog: &mut Catalog) -> Body {
    const HEAD: usize = 2;
    let boulders = [
        (vec3(0.0, 0.0, 0.0), vec3(0.24, 0.19, 0.17)),
        (vec3(0.0, 0.0, 0.3), vec3(0.34, 0.27, 0.3)),
        (vec3(0.0, 0.1, 0.13), vec3(0.14, 0.15, 0.14)),
        (vec3(0.0, 0.0, -0.08), vec3(0.19, 0.16, 0.24)),
        (vec3(0.0, 0.0, -0.22), vec3(0.15, 0.15, 0.27)),
        (vec3(0.0, 0.0, -0.22), vec3(0.14, 0.15, 0.27)),
        (vec3(0.0, 0.03, -0.25), vec3(0.15, 0.19, 0.26)),
    ];
    std::array::from_fn(|piece| {
        let (centre, radii) = boulders[piece];
        catalog.add(mesh(move |mesh| {
            mesh.with(Material::Cinder).blob(centre, radii, 7, 0.14);
            for side in [-0.055, 0.055].into_iter().filter(|_| piece == HEAD) {
                mesh.with(Material::Ember).blob(vec3(side, 0.235, 0.16), Vec3::splat(0.03), 4, 0.0);
            }
        }))
    })
}
