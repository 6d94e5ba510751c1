//! Pixel formats, palettes, blend modes, sides and levels of detail.

use std::sync::Arc;

use acreplay_content::*;
use acreplay_protocol::{Appearance, DataId, PaletteChange, TextureChange};
use glam::{Quat, Vec2, Vec3, vec3};

use crate::kit::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Draws each panel and checks its middle.
#[track_caller]
fn check_panels(records: &Records, cases: &[(RecordId, [u8; 3])]) {
    let Some(mut renderer) = records.renderer() else { return };
    for &(panel, expected) in cases {
        check(&renderer.draw(&showing(panel), &facing_panel()).unwrap(), expected);
    }
}

fn palette(records: &mut Records, color: impl Fn(u32) -> u32) -> RecordId {
    let colors = (0..2048).map(|index| Color::rgb(color(index))).collect();
    records.add(0x04, |id| Palette { id, colors })
}

fn indexed(records: &mut Records, palette: RecordId, index: u16) -> RecordId {
    records.texture(RenderSurface {
        palette,
        ..image(PixelFormat::Index16, 1, index.to_le_bytes().into())
    })
}

#[test]
fn every_pixel_format_gives_its_colour_and_alpha() {
    use PixelFormat::*;
    let mut records = Records::default();
    let palette = palette(&mut records, |index| index);
    // Both ends are pure red, and every texel takes the first.
    let red_block = [0x00, 0xF8, 0x00, 0xF8, 0, 0, 0, 0];
    let mut jpeg = Vec::new();
    let encoder = jpeg_encoder::Encoder::new(&mut jpeg, 100);
    encoder.encode(&[200, 100, 50].repeat(64), 8, 8, jpeg_encoder::ColorType::Rgb).unwrap();
    // Alpha 0x33 is a fifth, so four fifths of the background, (32, 64, 96), remain.
    let cases = [
        (R8G8B8, 1, vec![1, 2, 3], [3, 2, 1]),
        (LandscapeRgb, 1, vec![10, 20, 30], [10, 20, 30]),
        (A8R8G8B8, 1, vec![50, 100, 200, 0x33], [72, 84, 106]),
        (R5G6B5, 1, 0b1111_1100_0000_0001_u16.to_le_bytes().into(), [255, 130, 8]),
        (A4R4G4B4, 1, 0x3F50_u16.to_le_bytes().into(), [83, 81, 96]),
        (A8, 1, vec![0x33], [83, 115, 147]),
        (LandscapeAlpha, 1, vec![0x33], [83, 115, 147]),
        (P8, 1, vec![200], [0, 0, 200]),
        (Index16, 1, vec![0x34, 0x07], [0, 7, 0x34]),
        (Dxt1, 4, red_block.into(), RED),
        (Dxt1, 2, vec![0, 0, 0, 0xF8, 255, 255, 255, 255], BACKGROUND),
        (Dxt3, 8, [[0x33; 8], red_block].concat().repeat(4), [83, 64, 96]),
        (Dxt5, 4, [[0x33, 0, 0, 0, 0, 0, 0, 0], red_block].concat(), [83, 64, 96]),
        (Jpeg, 0, jpeg, [200, 100, 50]),
    ];
    let cases = cases.map(|(format, side, data, expected)| {
        let texture = records.texture(RenderSurface { palette, ..image(format, side, data) });
        (records.panel(textured(texture, Surface::ALPHA)), expected)
    });
    check_panels(&records, &cases);
}

#[test]
fn every_blend_mode_follows_its_factors() {
    let mut records = Records::default();
    let (alpha, inverse, add) = (Surface::ALPHA, Surface::INVERSE_ALPHA, Surface::ADDITIVE);
    // The colour is (100, 50, 200) and the background (40, 80, 120). Alpha 204 is four fifths.
    let cases = [
        (0, 204, 0.0, [100, 50, 200]),
        (alpha, 204, 0.0, [88, 56, 184]),
        (alpha | add, 204, 0.0, [120, 120, 255]),
        (add, 204, 0.0, [140, 130, 255]),
        (inverse, 204, 0.0, [52, 74, 136]),
        (inverse | add, 204, 0.0, [60, 90, 160]),
        (Surface::CLIP_MAP, 204, 0.0, [108, 66, 224]),
        (Surface::CLIP_MAP, 200, 0.0, [109, 67, 226]),
        (Surface::CLIP_MAP, 199, 0.0, BACKGROUND),
        (Surface::CLIP_MAP | alpha, 199, 0.0, BACKGROUND),
        (Surface::CLIP_MAP, 102, 0.5, [52, 74, 136]),
        (Surface::TRANSLUCENT, 204, 0.0, [88, 56, 184]),
        (0, 255, 0.5, [70, 65, 160]),
        (alpha | add, 204, 0.5, [80, 100, 200]),
        (add, 255, 0.5, [90, 105, 220]),
        (add, 255, 1.0, BACKGROUND),
    ];
    let cases = cases.map(|(flags, alpha, translucency, expected)| {
        let texture = records.argb(1, |_, _| alpha << 24 | 0x6432C8);
        (records.panel(Surface { translucency, ..textured(texture, flags) }), expected)
    });
    check_panels(&records, &cases);
}

#[test]
fn a_paletted_clip_map_has_holes_at_the_first_eight_indices() {
    let mut records = Records::default();
    let red = palette(&mut records, |_| 0xFF0000);
    let cases = [(7, Surface::CLIP_MAP, BACKGROUND), (8, Surface::CLIP_MAP, RED), (7, 0, RED)];
    let cases = cases.map(|(index, flags, expected)| {
        let texture = indexed(&mut records, red, index);
        (records.panel(textured(texture, flags)), expected)
    });
    check_panels(&records, &cases);
}

#[test]
fn the_first_image_that_resolves_is_drawn() {
    let mut records = Records::default();
    let [red, blue] = [[0, 0, 255], [255, 0, 0]].map(|bgr| {
        records.add(0x06, |id| RenderSurface { id, ..image(PixelFormat::R8G8B8, 1, bgr.into()) })
    });
    let cases =
        [([red, blue], RED), ([RecordId(0x0600_9999), blue], BLUE)].map(|(list, expected)| {
            let render_surfaces = list.into();
            let texture = records.add(0x05, |id| SurfaceTexture {
                id,
                render_surfaces,
                ..Default::default()
            });
            (records.panel(textured(texture, 0)), expected)
        });
    check_panels(&records, &cases);
}

#[test]
fn the_server_changes_palettes_and_textures() {
    let mut records = Records::default();
    let [red, green] = [0xFF0000, 0x00FF00].map(|rgb| palette(&mut records, |_| rgb));
    let counting = palette(&mut records, |index| index);
    let (old, new) = (indexed(&mut records, red, 100), records.argb(1, |_, _| 0xFF0000FF));
    let panel = records.panel(textured(old, 0));
    let Some(mut renderer) = records.renderer() else { return };

    let run = |offset, length| Appearance {
        base_palette: DataId(red.0),
        palettes: vec![PaletteChange { palette: DataId(counting.0), offset, length }],
        ..Default::default()
    };
    let swap = |part| Appearance {
        textures: vec![TextureChange { part, old: DataId(old.0), new: DataId(new.0) }],
        ..Default::default()
    };
    // Index 100 is in the thirteenth eight.
    let cases = [
        (Appearance::default(), RED),
        (run(12, 1), [0, 0, 100]),
        (run(0, 12), RED),
        (run(13, 200), RED),
        // The part has another base palette, so the change is not for it.
        (Appearance { base_palette: DataId(green.0), ..run(12, 1) }, RED),
        (run(0, 0), [0, 0, 100]),
        (swap(0), BLUE),
        (swap(1), RED),
    ];
    for (appearance, expected) in cases {
        let mut scene = showing(panel);
        scene.entities[0].appearance = Arc::new(appearance);
        check(&renderer.draw(&scene, &facing_panel()).unwrap(), expected);
    }
}

#[test]
fn a_texture_starts_top_left_and_repeats_only_with_stippling() {
    let mut records = Records::default();
    let texture = records.argb(16, |x, y| if x < 8 && y < 8 { 0xFF0000 } else { 0x0000FF });
    let panels = [0, Polygon::FRONT_REPEATS].map(|bits| {
        records.panel_with(textured(texture, 0), |model| polygon(model).stippling = bits)
    });
    let Some(mut renderer) = records.renderer() else { return };
    for (panel, scrolled_in) in panels.into_iter().zip([BLUE, RED]) {
        let mut scene = showing(panel);
        let still = renderer.draw(&scene, &facing_panel()).unwrap();
        for (at, expected) in [((16, 16), RED), ((48, 16), BLUE), ((16, 48), BLUE)] {
            check_at(&still, at, expected);
        }
        scene.uv_offsets.insert(panel, Vec2::new(0.5, 0.0));
        let scrolled = renderer.draw(&scene, &facing_panel()).unwrap();
        check_at(&scrolled, (16, 16), BLUE);
        check_at(&scrolled, (48, 16), scrolled_in);
    }
}

#[test]
fn a_distant_texture_is_averaged() {
    let mut records = Records::default();
    let stripes = records.argb(256, |x, _| if x % 4 == 0 { 0xFFFFFF } else { 0 });
    let panel = records.panel(textured(stripes, 0));
    check_panels(&records, &[(panel, [64; 3])]);
}

#[test]
fn the_back_of_a_polygon_follows_its_sides() {
    let mut records = Records::default();
    let blue = records.surface(solid(0x0000FF));
    let cases = [(Sides::Front, BACKGROUND), (Sides::Both, RED), (Sides::SeparateBack, BLUE)];
    let cases = cases.map(|(sides, expected)| {
        let panel = records.panel_with(solid(0xFF0000), |model| {
            model.surfaces.push(blue);
            let polygon = polygon(model);
            (polygon.sides, polygon.back_surface, polygon.front_uv) = (sides, 1, vec![]);
            polygon.stippling = Polygon::NO_FRONT_UVS | Polygon::NO_BACK_UVS;
        });
        (panel, expected)
    });
    let Some(mut renderer) = records.renderer() else { return };
    for (panel, behind) in cases {
        check(&renderer.draw(&showing(panel), &facing_panel()).unwrap(), RED);
        check(&renderer.draw(&showing(panel), &from(Vec3::Y, 180.0, 0.0)).unwrap(), behind);
    }
}

#[test]
fn a_doorway_in_a_building_is_not_drawn() {
    let mut records = Records::default();
    let doorway = records.panel_with(solid(0xFF0000), |model| {
        let portal = BspNode {
            tag: BspTag::PORT,
            portals: vec![BspPortal::default()],
            ..Default::default()
        };
        model.drawing.as_mut().unwrap().tree.nodes =
            vec![portal, BspNode::default(), BspNode::default()];
    });
    check_panels(&records, &[(doorway, BACKGROUND)]);
}

/// A red panel that is its own first level of detail, followed by `further`.
fn degrading(records: &mut Records, mode: DegradeMode, further: &[(RecordId, f32)]) -> RecordId {
    let info = RecordId(0x1100_0000 + records.all.len() as u32);
    let panel = records.panel_with(solid(0xFF0000), |model| model.degrade_info = info);
    let level = |&(gfxobj, max)| DegradeLevel { gfxobj, mode, max, ..Default::default() };
    let levels = [(panel, 5.0)].iter().chain(further).map(level).collect();
    records.all.push(DegradeInfo { id: info, levels }.into());
    panel
}

#[test]
fn distance_picks_the_level_of_detail() {
    let mut records = Records::default();
    let coarse = records.panel(solid(0x00FF00));
    let panel =
        degrading(&mut records, DegradeMode::Plain, &[(coarse, 10.0), (RecordId::NONE, 11.0)]);
    let Some(mut renderer) = records.renderer() else { return };
    for (distance, expected) in [(54.9, RED), (55.1, GREEN), (60.1, BACKGROUND), (62.0, BACKGROUND)]
    {
        let mut pose = acreplay_render::Pose::new(Vec3::NEG_Y * distance, 0.0, 0.0);
        pose.fov = 10.0;
        let options = options(acreplay_render::Camera::Fixed(pose));
        check(&renderer.draw(&showing(panel), &options).unwrap(), expected);
    }
}

#[test]
fn billboards_turn_about_their_axes() {
    use DegradeMode::*;
    let mut records = Records::default();
    // Whether it shows its whole face from the east, from above and from behind.
    let cases = [
        (Plain, [false, false, false]),
        (FaceCamera, [true, true, true]),
        (TurnAboutX, [false, true, true]),
        (TurnAboutY, [false, false, false]),
        (TurnAboutZ, [true, false, true]),
    ];
    let cases = cases.map(|(mode, whole)| (degrading(&mut records, mode, &[]), mode, whole));
    let Some(mut renderer) = records.renderer() else { return };
    let views = [from(Vec3::X, 270.0, 0.0), from(Vec3::Z, 0.0, -90.0), from(Vec3::Y, 180.0, 0.0)];
    for (panel, mode, expected) in cases {
        let whole = views.map(|view| {
            let ids = renderer.draw(&showing(panel), &view).unwrap().ids.unwrap();
            ids.regions().keys().eq([&acreplay_render::Region::Object])
        });
        assert_eq!(whole, expected, "{mode:?}");
    }
}

#[test]
fn a_part_is_scaled_then_turned_then_moved() {
    let mut records = Records::default();
    let mut posed = part(records.panel(solid(0xFF0000)), vec3(0.5, 0.0, 0.0));
    posed.scale = vec3(0.5, 1.0, 0.125);
    posed.frame.rotation = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let Some(mut renderer) = records.renderer() else { return };
    let mut scene = scene();
    scene.entities.push(entity(1, posed));
    let ids = renderer.draw(&scene, &facing_panel()).unwrap().ids.unwrap();
    assert_eq!(ids.regions()[&acreplay_render::Region::Object], 8 * 32);
    assert_eq!(
        [ids.at(44, 16), ids.at(51, 47)].map(|shown| shown.unwrap().owner),
        [Some(owner(1)); 2]
    );
}

#[test]
fn a_paletted_clip_map_keeps_its_cover_far_off() {
    let mut records = Records::default();
    let palette = palette(&mut records, |_| 0xFF0000);
    // Slats 7 texels wide with gaps of 6, and 16 texels to a pixel.
    let data = (0..1024 * 1024).map(|at| if at % 1024 % 13 < 7 { 8 } else { 0 }).collect();
    let slats = records.texture(RenderSurface { palette, ..image(PixelFormat::P8, 1024, data) });
    let panel = records.panel(textured(slats, Surface::CLIP_MAP));
    let Some(mut renderer) = records.renderer() else { return };
    let ids = renderer.draw(&showing(panel), &facing_panel()).unwrap().ids.unwrap();
    let cover = ids.regions()[&acreplay_render::Region::Object] as f32 / (SIDE * SIDE) as f32;
    assert!((0.5..0.65).contains(&cover), "{cover}");
}

#[test]
fn a_marker_is_never_drawn() {
    let mut records = Records::default();
    let id = RecordId(0x1100_0001);
    let marker = records.panel_with(solid(0xFF0000), |model| model.degrade_info = id);
    let levels =
        [marker, RecordId::NONE].map(|gfxobj| DegradeLevel { gfxobj, ..Default::default() });
    records.all.push(DegradeInfo { id, levels: levels.into() }.into());
    check_panels(&records, &[(marker, BACKGROUND)]);
}
