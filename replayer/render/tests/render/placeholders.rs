//! What stands in for missing content.

use acreplay_content::{Frame, PixelFormat, RecordId};
use acreplay_render::{Camera, Region};
use acreplay_sim::{Entity, FrameNumber, ObjectKind, Scene};
use glam::{Vec3, vec3};

use crate::kit::*;

fn placeholder(number: u32, kind: ObjectKind, name: &str, at: Vec3) -> Entity {
    let mut entity = Entity::new(owner(number), kind, Frame::at(at));
    (entity.name, entity.model) = (name.into(), RecordId(0x0200_0001));
    entity
}

#[test]
fn without_content_the_grid_lies_at_the_players_height_and_hides_nothing() {
    let Some(mut renderer) = Records::default().renderer() else { return };
    let mut scene = Scene::empty(FrameNumber(0), HOME);
    let nowhere = renderer.draw(&scene, &options(Camera::Follow)).unwrap().ids.unwrap();
    assert_eq!([0, 63].map(|y| nowhere.at(32, y).unwrap().region), [Region::Sky, Region::Terrain]);

    scene.viewer = Some(viewer(Vec3::Z * 100.0));
    scene.entities.push(placeholder(2, ObjectKind::Container, "", Vec3::Z * 95.0));
    let mut look_down = |z| renderer.draw(&scene, &from(Vec3::Z * z, 0.0, -90.0)).unwrap();
    for (z, ground) in [(100.5, Region::Terrain), (99.5, Region::Sky)] {
        let picture = look_down(z);
        let ids = picture.ids.unwrap();
        assert_eq!(ids.at(2, 2).unwrap().region, ground);
        assert_eq!(ids.at(32, 32).unwrap().owner, Some(owner(2)));
        assert_eq!(picture.stats.placeholders, 1);
        assert_eq!(picture.stats.unresolved, [RecordId(0x0200_0001)].into());
    }
}

#[test]
fn every_kind_looks_different() {
    use ObjectKind::*;
    let Some(mut renderer) = Records::default().renderer() else { return };
    let mut seen = vec![renderer.draw(&scene(), &facing_panel()).unwrap().pixels];
    for kind in
        [Player, Creature, Npc, Corpse, Door, Portal, Lifestone, Container, Missile, Item, Static]
    {
        let mut scene = scene();
        scene.entities.push(placeholder(1, kind, "", vec3(0.0, 2.0, -1.0)));
        let pixels = renderer.draw(&scene, &facing_panel()).unwrap().pixels;
        assert!(!seen.contains(&pixels), "{kind:?}");
        seen.push(pixels);
    }
}

#[test]
fn labels_name_what_can_be_seen_and_never_overlap() {
    let mut records = Records::default();
    let wall = records.panel(solid(0xFF0000));
    let Some(mut renderer) = records.renderer() else { return };
    let mut options = facing_panel();
    options.size = "400x400".parse().unwrap();
    let mut labelled_pixels = |count: u32, hidden: bool| {
        let [named, nameless] = ["Drudge Skulker", ""].map(|name| {
            let mut scene = if hidden { showing(wall) } else { scene() };
            let at = |number| vec3(number as f32 * 0.04, 6.0, -3.0);
            scene
                .entities
                .extend((0..count).map(|n| placeholder(n + 2, ObjectKind::Item, name, at(n))));
            renderer.draw(&scene, &options).unwrap().pixels
        });
        named.rgba().chunks(4).zip(nameless.rgba().chunks(4)).filter(|(a, b)| a != b).count()
    };
    // Fourteen letters of 7 pixels and two margins of 3, 16 high.
    let plate = (14 * 7 + 6) * 16;
    assert_eq!(labelled_pixels(1, false) / plate, 1);
    assert_eq!(labelled_pixels(3, false) / plate, 3);
    assert_eq!(labelled_pixels(40, false) / plate, 5);
    assert_eq!(labelled_pixels(3, true), 0);
}

#[test]
fn what_cannot_be_drawn_is_magenta_and_named() {
    let mut records = Records::default();
    let short = records.texture(image(PixelFormat::A8R8G8B8, 4, vec![0; 63]));
    let cases = [
        (records.panel(textured(RecordId(0x0500_9999), 0)), 0x0500_9999),
        (records.panel(textured(short, 0)), 0x0600_0001),
        (records.panel_with(solid(0), |model| model.surfaces[0].0 = 0x0800_9999), 0x0800_9999),
        (RecordId(0x0100_9999), 0x0100_9999),
    ];
    let Some(mut renderer) = records.renderer() else { return };
    for (mesh, missing) in cases {
        let picture = renderer.draw(&showing(mesh), &facing_panel()).unwrap();
        assert_eq!(picture.stats.unresolved, [RecordId(missing)].into());
        let [r, g, b] = picture.pixels.at(35, 28).unwrap();
        assert!(r / 2 > g && b / 2 > g, "{missing:X}: {r} {g} {b}");
    }
}
