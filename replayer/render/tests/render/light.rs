//! Sun, ambient light, lamps, fog and shadows.

use std::sync::Arc;

use acreplay_content::*;
use acreplay_render::{Camera, Profile};
use acreplay_sim::{Layout, Scene, StaticKind, StaticModel};
use glam::{Quat, Vec3, vec3};

use crate::kit::*;

const PROFILES: [Profile; 2] = [Profile::Faithful, Profile::Enhanced];

#[test]
fn a_lit_face_has_ambient_sun_and_luminosity() {
    let mut records = Records::default();
    let panel = records.panel(Surface { luminosity: 0.1, ..solid(0xC8C8C8) });
    let Some(mut renderer) = records.renderer() else { return };
    // Ambient is 0.3 + 0.2 * 0.5, and the sun gives 0.4 of its colour: 200 * (0.4 + 0.1 + 0.4).
    let cases = [
        (vec3(0.0, -0.4, 0.3), None, None, [180, 140, 100]),
        (vec3(0.0, 0.4, 0.3), None, None, [100, 100, 100]),
        (vec3(0.0, -0.4, 0.3), Some(0.0), Some(0.5), [120, 100, 80]),
        (vec3(0.0, -0.4, 0.3), Some(0.5), None, [200, 200, 180]),
    ];
    for profile in PROFILES {
        for (sun, luminosity, diffuse, expected) in cases {
            let mut scene = showing(panel);
            let light = &mut scene.lighting;
            (light.sun, light.sun_color, light.ambient_level) = (sun, vec3(1.0, 0.5, 0.0), 0.3);
            let material = &mut scene.entities[0].parts.as_mut().unwrap()[0].material;
            (material.luminosity, material.diffuse) = (luminosity, diffuse);
            let mut options = facing_panel();
            options.profile = profile;
            check(&renderer.draw(&scene, &options).unwrap(), expected);
        }
    }
}

#[test]
fn fog_is_linear_in_radial_distance_and_spares_additive_surfaces() {
    let mut records = Records::default();
    let plain = records.panel(solid(0xF00000));
    let additive = records.panel(Surface { flags: Surface::ADDITIVE, ..solid(0x640000) });
    let Some(mut renderer) = records.renderer() else { return };
    let mut draw = |panel| {
        let mut scene = showing(panel);
        scene.lighting.fog = Some(fog(0.5, 1.5));
        renderer.draw(&scene, &facing_panel()).unwrap()
    };
    let picture = draw(plain);
    check(&picture, [140, 40, 60]);
    // That pixel is 23.5/32 m to the side, so 1.241 m away.
    check_at(&picture, (55, 32), [92, 59, 89]);
    check(&draw(additive), [140, 80, 120]);
}

#[test]
fn only_the_enhanced_profile_has_shadows() {
    let mut records = Records::default();
    records.region(&[(0, 0xC8C8C8)]);
    let wall = records.panel(solid(0xFF0000));
    let Some(mut renderer) = records.renderer() else { return };
    let mut scene = scene();
    // The sun is due south and the wall 2 m high, so its shadow reaches 1.5 m north.
    (scene.lighting.sun, scene.lighting.ambient_level) = (vec3(0.0, -0.3, 0.4), 0.3);
    scene.entities.push(entity(1, part(wall, vec3(96.0, 96.0, 1.0))));
    for (profile, behind_wall) in PROFILES.into_iter().zip([140, 60]) {
        let mut options = from(vec3(96.0, 96.0, 4.0), 0.0, -90.0);
        options.profile = profile;
        let picture = renderer.draw(&scene, &options).unwrap();
        check_at(&picture, (32, 26), [behind_wall; 3]);
        for in_sun in [(32, 16), (32, 38), (44, 26)] {
            check_at(&picture, in_sun, [140; 3]);
        }
    }
}

/// A dungeon of cells 0x100 and up. Each is one white wall 20 m across, facing south from its
/// place. Only the first is listed as visible, and the player stands in it at the origin.
pub(crate) fn dungeon(records: &mut Records, walls: &[Frame]) -> (Scene, Layout) {
    let (mut vertices, wall) = square();
    vertices.values_mut().for_each(|vertex| vertex.position *= 10.0);
    let room = Room { vertices, polygons: vec![wall], ..Default::default() };
    let environment = records.add(0x0D, |id| Environment { id, rooms: [(0, room)].into() });
    let surfaces = vec![records.surface(solid(0xFFFFFF))];
    let mut layout = Layout::default();
    for (number, &position) in (0x100..).zip(walls) {
        let (id, surfaces) = (RecordId(HOME.cell(number).0), surfaces.clone());
        layout.cells.push(Arc::new(EnvCell {
            id,
            environment,
            surfaces,
            position,
            ..Default::default()
        }));
    }
    let mut scene = scene();
    let mut player = viewer(Vec3::ZERO);
    (player.cell, player.in_dungeon, player.sees_outside) = (HOME.cell(0x100), true, false);
    scene.viewer = Some(player);
    scene.blocks[0].layout = Some(Arc::new(layout.clone()));
    (scene, layout)
}

#[test]
fn a_sealed_room_has_fixed_ambient_light_and_its_lamps() {
    let mut records = Records::default();
    let (mut scene, mut layout) = dungeon(&mut records, &[Frame::IDENTITY]);
    scene.lighting.sun = Vec3::NEG_Y;
    let light = Light {
        color: Color::rgb(0xFF0000),
        intensity: 100.0,
        falloff: 20.0,
        ..Default::default()
    };
    let model =
        records.add(0x02, |id| Setup { id, lights: [(0, light)].into(), ..Default::default() });
    let Some(mut renderer) = records.renderer() else { return };
    check(&renderer.draw(&scene, &facing_panel()).unwrap(), [51; 3]);

    let (kind, frame) = (StaticKind::Furnishing(HOME.cell(0x100)), Frame::at(Vec3::NEG_Y * 10.0));
    layout.statics.push(StaticModel::new(model, kind, frame, Some(Vec::new())));
    scene.blocks[0].layout = Some(Arc::new(layout));
    // Per vertex, 17.3 m away: (1 - 17.3 / 26) * 100 * 12.44 / 17.3³ = 0.08.
    // Per pixel, 10 m away: (1 - 10 / 26) * 100 * 10 / 10³ = 0.615.
    for (profile, red) in PROFILES.into_iter().zip([71, 208]) {
        let mut options = facing_panel();
        options.profile = profile;
        check(&renderer.draw(&scene, &options).unwrap(), [red, 51, 51]);
    }
}

#[test]
fn only_the_rooms_that_the_players_cell_lists_are_drawn() {
    let mut records = Records::default();
    let behind = Frame { origin: Vec3::NEG_Y * 9.0, rotation: Quat::from_rotation_z(3.0) };
    let (mut scene, mut layout) = dungeon(&mut records, &[behind, Frame::at(Vec3::Y * 5.0)]);
    let Some(mut renderer) = records.renderer() else { return };
    let mut cell_ahead = |scene: &Scene| {
        let ids = renderer.draw(scene, &options(Camera::Follow)).unwrap().ids.unwrap();
        ids.at(32, 32).unwrap().cell
    };
    assert_eq!(cell_ahead(&scene), None);
    Arc::make_mut(&mut layout.cells[0]).visible_cells.push(0x101);
    scene.blocks[0].layout = Some(Arc::new(layout));
    assert_eq!(cell_ahead(&scene), Some(HOME.cell(0x101)));
}

#[test]
fn a_light_hangs_two_metres_over_the_player() {
    let mut records = Records::default();
    let (mut scene, _) = dungeon(&mut records, &[Frame::IDENTITY]);
    scene.viewer.as_mut().unwrap().frame.origin = vec3(0.0, -4.0, -2.0);
    let Some(mut renderer) = records.renderer() else { return };
    // Per vertex, 14.7 m away: 2.25 * (4 / 14.7) / 14.7 = 0.042. Per pixel, 4 m away: 2.25 / 4.
    for (profile, grey) in PROFILES.into_iter().zip([62, 194]) {
        let mut options = facing_panel();
        options.profile = profile;
        check(&renderer.draw(&scene, &options).unwrap(), [grey; 3]);
    }
}

#[test]
fn a_room_has_the_regions_third_detail_texture() {
    let mut records = Records::default();
    let (scene, _) = dungeon(&mut records, &[Frame::IDENTITY]);
    // At a tiling of 10 it repeats every 2 m, so the picture shows its two halves.
    let detail_texture = records.argb(16, |x, _| if x < 8 { 0x00FF_FFFF } else { 0x8000_0000 });
    let mut region = Region { id: RecordId::REGION, ..Default::default() };
    region.height_table = vec![0.0; 256];
    let own = TerrainTex { detail_texture, detail_tiling: 10, ..Default::default() };
    region.terrain.tex_merge.textures = vec![TerrainTex::default(), TerrainTex::default(), own];
    records.all.push(region.into());
    let Some(mut renderer) = records.renderer() else { return };
    for profile in PROFILES {
        let mut options = facing_panel();
        options.profile = profile;
        let picture = renderer.draw(&scene, &options).unwrap();
        // The wall's 51 times the lit texel plus one less its alpha: 0.2 + 1, and 0 + 0.5.
        check_at(&picture, (48, 32), [61; 3]);
        check_at(&picture, (16, 32), [25; 3]);
    }
}
