//! The sky, sorting, batching and ids.

use acreplay_content::Surface;
use acreplay_render::Region;
use acreplay_sim::{EventId, Owner, Particle, SkyModel};
use glam::{Vec3, vec3};

use crate::kit::*;

#[test]
fn the_sky_is_layered_in_list_order_behind_or_over_the_world() {
    let mut records = Records::default();
    let [red, green] = [0xC80000, 0x00C800].map(|rgb| records.panel(solid(rgb)));
    let veil = records.panel(Surface { translucency: 0.5, ..solid(0x0000C8) });
    let Some(mut renderer) = records.renderer() else { return };
    let sky = |slot, mesh, y, after_landscape| {
        SkyModel::new(Owner::Sky(slot), vec![part(mesh, Vec3::Y * y)], after_landscape)
    };
    let mut scene = scene();
    scene.lighting.fog = Some(fog(0.0, 0.1));
    scene.sky = vec![sky(0, red, 0.0, false), sky(1, veil, 9.0, false)];
    let picture = renderer.draw(&scene, &facing_panel()).unwrap();
    check(&picture, [100, 0, 100]);
    let shown = picture.ids.unwrap().at(32, 32).unwrap();
    assert_eq!((shown.region, shown.owner), (Region::Sky, Some(Owner::Sky(1))));

    scene.lighting.fog.as_mut().unwrap().overridden = true;
    check(&renderer.draw(&scene, &facing_panel()).unwrap(), BACKGROUND);

    scene.lighting.fog = None;
    scene.entities.push(entity(1, part(green, Vec3::Y * 5.0)));
    check(&renderer.draw(&scene, &facing_panel()).unwrap(), [0, 200, 0]);
    scene.sky[1].after_landscape = true;
    check(&renderer.draw(&scene, &facing_panel()).unwrap(), [0, 100, 100]);
}

#[test]
fn particles_blend_from_far_to_near_with_ties_in_scene_order() {
    let mut records = Records::default();
    let [red, green] = [0xC80000, 0x00C800].map(|rgb| records.panel(solid(rgb)));
    let Some(mut renderer) = records.renderer() else { return };
    let particle = |emitter, mesh, y, translucency| {
        let mut part = part(mesh, Vec3::Y * y);
        part.material.translucency = translucency;
        Particle::new(owner(7), EventId(emitter), part)
    };
    let (red_on_top, green_on_top) = ([110, 70, 30], [60, 120, 30]);
    let cases = [
        ([particle(1, red, 0.0, 0.5), particle(2, green, 1.0, 0.5)], red_on_top, 1),
        ([particle(1, red, 1.0, 0.5), particle(2, green, 0.0, 0.5)], green_on_top, 2),
        ([particle(1, red, 0.0, 0.5), particle(2, green, 0.0, 0.5)], green_on_top, 2),
        // Too faint to own the pixel.
        ([particle(1, red, 1.0, 0.5), particle(2, green, 0.0, 0.95)], [114, 48, 57], 1),
    ];
    for (particles, expected, emitter) in cases {
        let mut scene = scene();
        scene.particles = particles.into();
        let picture = renderer.draw(&scene, &facing_panel()).unwrap();
        check(&picture, expected);
        let shown = picture.ids.unwrap().at(32, 32).unwrap();
        assert_eq!(shown.region, Region::Effect);
        assert_eq!((shown.owner, shown.emitter), (Some(owner(7)), Some(EventId(emitter))));
    }
}

#[test]
fn copies_of_a_mesh_are_one_call_and_those_out_of_view_are_culled() {
    let mut records = Records::default();
    let panels = [0xC80000, 0x00C800].map(|rgb| records.panel(solid(rgb)));
    let Some(mut renderer) = records.renderer() else { return };
    let mut scene = scene();
    for number in 0..100 {
        let y = if number < 60 { 2.0 + number as f32 } else { -10.0 };
        scene.entities.push(entity(number, part(panels[number as usize % 2], vec3(0.0, y, 0.0))));
    }
    let picture = renderer.draw(&scene, &facing_panel()).unwrap();
    let stats = picture.stats;
    assert_eq!((stats.draw_calls, stats.visible_objects, stats.triangles), (2, 60, 120));
    assert_eq!(picture.ids.unwrap().at(32, 32).unwrap().owner, Some(owner(0)));
}
