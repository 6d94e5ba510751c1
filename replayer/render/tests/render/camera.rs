//! Where the presets stand.

use acreplay_content::Frame;
use acreplay_content::terrain::TerrainWord;
use acreplay_render::{Camera, Options, Region};
use acreplay_sim::{Entity, ObjectKind, Scene};
use glam::{Quat, Vec3, vec3};

use crate::kit::*;
use crate::light::dungeon;

const PRESETS: [Camera; 3] = [Camera::Follow, Camera::Wide, Camera::Ground];

/// Large enough for a distant player to cover some pixels.
fn options(camera: Camera) -> Options {
    let mut options = crate::kit::options(camera);
    options.size = "200x200".parse().unwrap();
    options
}

fn with_player(mut scene: Scene) -> Scene {
    let viewer = scene.viewer.unwrap();
    let mut player = Entity::new(owner(1), ObjectKind::Player, viewer.frame);
    player.cell = viewer.cell;
    scene.entities.push(player);
    scene
}

#[test]
fn each_preset_shows_the_player_under_the_sky_and_its_pose_reads_back() {
    let mut records = Records::default();
    records.region(&[(0, 0x00C800)]);
    let Some(mut renderer) = records.renderer() else { return };
    let mut scene = scene();
    let mut facing_east = viewer(vec3(60.1, 96.0, 0.0));
    facing_east.frame.rotation = Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2);
    scene.viewer = Some(facing_east);
    let scene = with_player(scene);
    for camera in PRESETS {
        let picture = renderer.draw(&scene, &options(camera)).unwrap();
        assert_eq!(picture.camera.heading, 90.0);
        let regions = picture.ids.unwrap().regions();
        assert!(regions[&Region::Object] > 0, "{camera}");
        assert!((14_000..25_000).contains(&regions[&Region::Sky]), "{camera}: {regions:?}");
        let again = options(picture.camera.to_string().parse().unwrap());
        assert_eq!(renderer.draw(&scene, &again).unwrap().pixels, picture.pixels);
    }
}

#[test]
fn the_camera_stays_above_a_slope_behind_the_player() {
    let mut records = Records::default();
    records.region(&[(0, 0x00C800)]);
    let Some(mut renderer) = records.renderer() else { return };
    let mut scene = scene();
    // The ground is 192 - y metres high.
    scene.blocks = vec![block(HOME, |_, y| (192 - y as u8 * 24, TerrainWord::default()))];
    scene.viewer = Some(viewer(Vec3::splat(96.0)));
    let scene = with_player(scene);
    for camera in PRESETS {
        let picture = renderer.draw(&scene, &options(camera)).unwrap();
        let eye = picture.camera.position;
        assert!(eye.z > 192.0 - eye.y + 0.5, "{camera}: {eye}");
        assert!(picture.ids.unwrap().regions().contains_key(&Region::Object), "{camera}");
    }
}

#[test]
fn the_camera_stays_in_front_of_a_wall_behind_the_player() {
    for (gap, sees_player) in [(2.5, true), (0.4, false)] {
        let mut records = Records::default();
        let wall = Frame {
            origin: Vec3::NEG_Y * gap,
            rotation: Quat::from_rotation_z(std::f32::consts::PI),
        };
        let scene = with_player(dungeon(&mut records, &[wall]).0);
        let Some(mut renderer) = records.renderer() else { return };
        for camera in PRESETS {
            let picture = renderer.draw(&scene, &options(camera)).unwrap();
            assert!(picture.camera.position.y > 0.2 - gap, "{camera}: {}", picture.camera);
            assert_eq!(picture.stats.placeholders == 1, sees_player, "{camera}");
        }
    }
}

#[test]
fn cameras_and_sizes_read_from_text() {
    let printed = |text: &str| text.parse::<Camera>().ok().map(|camera| camera.to_string());
    assert_eq!(printed("WIDE").unwrap(), "wide");
    assert_eq!(printed("-1, 2.5, 3, 90, -10").unwrap(), "-1,2.5,3,90,-10,55");
    assert_eq!(printed("0xa9b4001f:1,2,3,4,5,60").unwrap(), "0xA9B4FFFF:1,2,3,4,5,60");
    for bad in
        ["", "1,2,3", "1,2,3,4,91", "1,2,3,4,5,0", "1,2,nan,4,5", "1,2,3,4,5,6,7", "x:1,2,3,4,5"]
    {
        assert_eq!(printed(bad), None, "{bad}");
    }
    let size = |text: &str| text.parse::<acreplay_render::Size>().ok().map(|size| size.to_string());
    assert_eq!(size("640X360").unwrap(), "640x360");
    assert_eq!(["0x1", "8193x1", "640", "-1x1"].map(size), [None, None, None, None]);
}
