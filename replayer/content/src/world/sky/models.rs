//! The meshes of the sky. They are centred on a corner of the viewer's landblock and not on the
//! viewer, so they lie as far off as the far plane allows, where that makes no difference.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec2};
use libm::{cosf, sinf};

use super::keyframes::{MOON, SUN};
use crate::world::catalog::Catalog;
use crate::world::materials::Material;
use crate::world::mesh::{Corner, Mesh, mesh};
use crate::world::noise::{chance, ease, mix};
use crate::world::paint::heavens::elevation;
use crate::world::shapes::around;
use crate::{RecordId, Surface};

const RADIUS: f32 = 13_000.0;
const STARS: i32 = 700;
/// Vertices have no alpha, so clouds thin toward the horizon in bands, each with its own Surface.
const CLOUD_BANDS: usize = 12;
const CLOUD_BAND_DEGREES: f32 = 0.7;

pub(super) struct Models {
    pub night: RecordId,
    pub day: RecordId,
    pub twilight: RecordId,
    pub stars: RecordId,
    pub aurora: RecordId,
    pub sun: RecordId,
    pub moons: RecordId,
    pub fair_clouds: RecordId,
    pub heavy_clouds: RecordId,
    pub rain_clouds: RecordId,
    pub rain: RecordId,
}

pub(super) fn add(catalog: &mut Catalog) -> Models {
    Models {
        night: catalog.add(mesh(|mesh| dome(mesh, Material::NightSky))),
        day: catalog.add(mesh(|mesh| dome(mesh, Material::DaySky))),
        twilight: catalog.add(mesh(|mesh| dome(mesh, Material::TwilightSky))),
        stars: catalog.add(mesh(stars)),
        aurora: catalog.add(mesh(aurora)),
        sun: catalog.add(mesh(|mesh| {
            disc(mesh.with(Material::WarmHalo), SUN.at_rising(), 24.0);
            disc(mesh.with(Material::Sun), SUN.at_rising(), 5.0);
        })),
        moons: catalog.add(mesh(|mesh| {
            let trailing =
                Quat::from_rotation_y(0.17) * Quat::from_rotation_z(0.2) * MOON.at_rising();
            disc(mesh.with(Material::ColdHalo), MOON.at_rising(), 15.0);
            disc(mesh.with(Material::PaleMoon), MOON.at_rising(), 3.6);
            disc(mesh.with(Material::RedMoon), trailing, 1.9);
        })),
        fair_clouds: clouds(catalog, Material::FairClouds),
        heavy_clouds: clouds(catalog, Material::HeavyClouds),
        rain_clouds: clouds(catalog, Material::RainClouds),
        rain: catalog.add(mesh(rain)),
    }
}

/// The direction `turns` of the way round from south, clockwise, and `degrees` above the horizon.
fn toward(turns: f32, degrees: f32) -> Vec3 {
    let level = if degrees < 90.0 { cosf(degrees.to_radians()) } else { 0.0 };
    (around(-turns) * level).with_z(sinf(degrees.to_radians()))
}

fn dome(mesh: &mut Mesh, material: Material) {
    mesh.with(material).sheet(24, 10, |s, t| {
        let out = toward(s, elevation(t));
        Corner { position: out * RADIUS, normal: -out, uv: vec2(s, 1.0 - t) }
    });
}

/// A picture that faces the viewer and reaches `degrees` from its centre.
fn disc(mesh: &mut Mesh, out: Vec3, degrees: f32) {
    let right = out.cross(Vec3::Z).normalize() * RADIUS * degrees.to_radians();
    mesh.picture(out * RADIUS, right, right.cross(out));
}

fn stars(mesh: &mut Mesh) {
    mesh.with(Material::Star);
    for star in 0..STARS {
        let [round, height, size] = [0, 1, 2].map(|draw| chance(star, draw, 7));
        let up = libm::asinf(mix(0.06, 0.999, height)).to_degrees();
        disc(mesh, toward(round, up), mix(0.11, 0.36, size * size * size * size));
    }
}

/// Winding curtains over the north, whose ends thin to nothing.
fn aurora(mesh: &mut Mesh) {
    mesh.with(Material::Aurora);
    for (from, to, hem, tall, phase) in
        [(0.28, 0.7, 12.0, 24.0, 0.0), (0.36, 0.76, 24.0, 30.0, 2.0), (0.3, 0.58, 6.0, 14.0, 4.4)]
    {
        mesh.sheet(48, 2, |s, t| {
            let arch = sinf(s * PI).max(0.0).sqrt();
            let hem = mix(-3.0, hem, arch) + 2.6 * sinf(s * 13.0 + phase) * arch;
            let turns = mix(from, to, s) + 0.013 * sinf(s * 27.0 + phase);
            let out = toward(turns, hem + tall * t * mix(0.01, 1.0, arch));
            Corner { position: out * RADIUS, normal: -out, uv: vec2(s * 3.0 + phase, 1.0 - t) }
        });
    }
}

/// A dome textured as a level deck. Its normals lean outward, so clouds near the sun take its colour.
fn clouds(catalog: &mut Catalog, material: Material) -> RecordId {
    let bands: [RecordId; CLOUD_BANDS] = std::array::from_fn(|band| {
        let translucency = ease(CLOUD_BANDS as f32 + 1.0, -1.0, band as f32 + 0.5);
        catalog.add(move |id| Surface { translucency, ..material.record(id) })
    });
    let corner = |turns, degrees| {
        let out = toward(turns, degrees);
        let uv = out.truncate() * 0.42 / (out.z + 0.16);
        Corner { position: out * RADIUS, normal: out + Vec3::Z * 0.3, uv }
    };
    let edge = |band: f32| 1.0 + CLOUD_BAND_DEGREES * band;
    catalog.add(mesh(move |mesh| {
        let low = edge(CLOUD_BANDS as f32);
        mesh.with(material).sheet(32, 9, |s, t| corner(s, mix(low, 90.0, t * mix(0.3, 1.0, t))));
        for (band, surface) in bands.into_iter().enumerate() {
            mesh.with_surface(surface).sheet(32, 1, |s, t| corner(s, edge(band as f32 + t)));
        }
    }))
}

/// A tube round the viewer, tall enough for any ground, with the streaks slanted by the wind.
fn rain(mesh: &mut Mesh) {
    mesh.with(Material::Rain).sheet(12, 1, |s, t| {
        let height = mix(-400.0, 1200.0, t);
        let position = (toward(s, 0.0) * 200.0).with_z(height);
        Corner { position, normal: Vec3::Z, uv: vec2(s * 9.0 + height / 1100.0, -height / 150.0) }
    });
}
