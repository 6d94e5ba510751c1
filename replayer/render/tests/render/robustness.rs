//! Caches, resources, and numbers that make no sense.

use std::cell::RefCell;

use acreplay_content::terrain::TerrainWord;
use acreplay_content::*;
use acreplay_protocol::LandblockId;
use acreplay_render::{Camera, Profile, Renderer};
use acreplay_sim::{Entity, EventId, ObjectKind, Particle, Scene};
use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;

use crate::kit::*;

/// A place for each number, with land and an object that no other has.
fn places(count: u8) -> (Records, Vec<Scene>) {
    let mut records = Records::default();
    records.region(&[(0, 0xC80000), (1, 0x00C800), (17, 0x0000C8)]);
    let place = |number: u8| {
        let texture = records.argb(8, |x, y| (x * y * 4) as u32 | u32::from(number) << 16);
        let panel = records.panel(textured(texture, 0));
        let word = |x: usize| TerrainWord {
            terrain_type: [0, 1, 17][(x + usize::from(number)) % 3],
            ..Default::default()
        };
        let mut scene = scene();
        scene.origin = LandblockId::new(number, 7);
        scene.blocks = vec![block(scene.origin, |x, _| (0, word(x)))];
        (scene.lighting.sun, scene.lighting.ambient_level) = (vec3(0.3, 0.2, 0.4), 0.3);
        scene.viewer = Some(viewer(vec3(96.0, 20.0, 0.0)));
        scene.entities.push(entity(2, part(panel, vec3(96.0, 22.0, 1.0))));
        scene
    };
    let scenes = (0..count).map(place).collect();
    (records, scenes)
}

#[test]
fn what_was_drawn_before_never_changes_a_picture() {
    let (records, scenes) = places(4);
    let (Some(mut fresh), Some(mut used)) = (records.renderer(), records.renderer()) else {
        return;
    };
    let faithful = options(Camera::Follow);
    let expected = fresh.draw(&scenes[0], &faithful).unwrap();
    let mut enhanced = options(Camera::Wide);
    (enhanced.profile, enhanced.size) = (Profile::Enhanced, "33x17".parse().unwrap());
    // On another thread, as a picture pane would.
    let found = std::thread::spawn(move || {
        for scene in scenes.iter().rev() {
            used.draw(scene, &enhanced).unwrap();
        }
        used.draw(&scenes[0], &faithful).unwrap()
    });
    let found = found.join().unwrap();
    assert_eq!(found.pixels, expected.pixels);
    assert_eq!(found.content_hash, expected.content_hash);
    assert!(found.ids == expected.ids);
}

#[test]
fn the_content_hash_follows_the_textures_in_the_picture() {
    let (records, scenes) = places(2);
    let hash = |repainted: u32| {
        let (mut records, _) = places(2);
        for record in &mut records.all {
            if let Record::RenderSurface(image) = record
                && image.id.0 == repainted
            {
                image.data[0] ^= 1;
            }
        }
        Some(records.renderer()?.draw(&scenes[0], &options(Camera::Follow)).unwrap().content_hash)
    };
    let Some(unchanged) = hash(0) else { return };
    let images = records.all.iter().filter(|record| record.kind() == Kind::RenderSurface);
    let matters: Vec<_> = images.map(|image| hash(image.key().id.0) != Some(unchanged)).collect();
    // The corner, side and road masks, three grounds, this place's object and the other's.
    assert_eq!(matters, [false, true, false, true, true, true, true, false]);
}

#[test]
fn a_hundred_teleports_hold_no_more_than_ten() {
    let (records, scenes) = places(100);
    let Some(mut renderer) = records.renderer() else { return };
    let held: Vec<_> = (scenes.iter())
        .map(|scene| renderer.draw(scene, &options(Camera::Follow)).unwrap().stats)
        .map(|stats| (stats.gpu_resources, stats.gpu_bytes))
        .collect();
    assert_eq!(held[99], held[9]);
}

fn wild() -> impl Strategy<Value = f32> {
    let odd = [f32::NAN, f32::INFINITY, f32::MIN, 1e20, 1e-30, 0.0];
    prop_oneof![3 => -3.0f32..3.0, 1 => prop::sample::select(odd.to_vec())]
}

#[test]
fn any_numbers_in_a_scene_give_a_picture() {
    let (mut records, scenes) = places(1);
    let panel = records.panel(solid(0xFF0000));
    let Some(renderer) = records.renderer().map(RefCell::<Renderer>::new) else { return };
    proptest!(acreplay_testkit::seeded(60), |(n in prop::array::uniform20(wild()), preset in 0..3usize)| {
        let vector = |at: usize| Vec3::from_slice(&n[at..]);
        let frame = Frame { origin: vector(0), rotation: Quat::from_slice(&n[3..]) };
        let mut scene = scenes[0].clone();
        scene.viewer.as_mut().unwrap().frame = Frame { origin: vector(17), ..frame };
        (scene.lighting.sun, scene.lighting.fog) = (vector(7), Some(fog(n[10], n[11])));
        let mut part = acreplay_sim::Part::new(panel, frame);
        (part.scale, part.material.translucency) = (vector(12), n[15]);
        let mut named = Entity::new(owner(4), ObjectKind::Npc, frame);
        (named.name, named.scale) = ("\u{1b}名前".repeat(20).into(), n[16]);
        scene.entities.extend([entity(3, part), named]);
        scene.particles.push(Particle::new(owner(3), EventId(1), part));
        let camera = [Camera::Follow, Camera::Wide, Camera::Ground][preset];
        let picture = renderer.borrow_mut().draw(&scene, &options(camera)).unwrap();
        prop_assert!(picture.camera.to_string().parse::<Camera>().is_ok(), "{}", picture.camera);
    });
}

#[test]
fn any_bytes_as_a_texture_or_polygon_give_a_picture() {
    use PixelFormat::*;
    let formats = [A8R8G8B8, R8G8B8, R5G6B5, A4R4G4B4, A8, P8, Index16, Jpeg, Dxt1, Dxt3, Dxt5];
    let sides = [(-1, 4), (0, 0), (1, 1), (3, 5), (7, 1), (i32::MAX, i32::MAX)];
    let mut records = Records::default();
    let palette = records.add(0x04, |id| Palette { id, colors: vec![Color::default(); 3] });
    let mut panels = Vec::new();
    for (format, (width, height)) in formats.into_iter().flat_map(|it| sides.map(|size| (it, size)))
    {
        let data = (0..100u8).map(|byte| byte.wrapping_mul(157)).collect();
        let texture =
            records.texture(RenderSurface { width, height, palette, ..image(format, 0, data) });
        panels.push(records.panel(textured(texture, Surface::CLIP_MAP)));
    }
    let shapes: [(&[u16], u8, i16); 5] = [
        (&[], 0, 0),
        (&[0, 1], 0, 0),
        (&[0, 1, 9], 0, 0),
        (&[0, 1, 2], 200, 5),
        (&[0, 0, 0], 0, -7),
    ];
    for (corners, uv, surface) in shapes {
        panels.push(records.panel_with(solid(0), |model| {
            let polygon = polygon(model);
            (polygon.corners, polygon.front_uv) = (corners.into(), vec![uv; corners.len()]);
            (polygon.front_surface, polygon.sides) = (surface, Sides::Both);
        }));
    }
    let Some(mut renderer) = records.renderer() else { return };
    let mut scene = scene();
    scene.entities =
        (0..).zip(panels).map(|(n, panel)| entity(n, part(panel, Vec3::ZERO))).collect();
    // All JPEGs, and three sizes of each other format, are unusable.
    let stats = renderer.draw(&scene, &facing_panel()).unwrap().stats;
    assert_eq!(stats.unresolved.len(), 6 + 10 * 3);
}
