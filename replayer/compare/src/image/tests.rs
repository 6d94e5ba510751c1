use png::{BitDepth, ColorType};
use proptest::prelude::*;

use super::*;

const GREY: [u8; 3] = [100; 3];

fn size(width: u32, height: u32) -> Size {
    Size::new(width, height).unwrap()
}

/// 100x100 and grey, but for the first `pixels` pixels, which are `step` redder.
fn spotted(pixels: u32, step: u8) -> Image {
    let spot = [GREY[0] + step, GREY[1], GREY[2]];
    Image::from_fn(size(100, 100), |x, y| if y * 100 + x < pixels { spot } else { GREY })
}

fn showing(image: Image, digits: String) -> Image {
    Image { regions: Regions::from_digits(&digits, image.size), ..image }
}

fn png_of(kind: ColorType, depth: BitDepth, width: u32, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, 1);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    if kind == ColorType::Indexed {
        encoder.set_palette(vec![0, 0, 0, 7, 8, 9]);
    }
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

fn compare(
    before: &Image,
    after: &Image,
    tolerance: Tolerance,
) -> Result<Comparison, NotComparable> {
    compare_in(before, after, &Regions::of_pair(before, after), tolerance)
}

#[test]
fn the_gate_is_the_share_beyond_the_step() {
    for (pixels, step, passes) in [(10_000, 4, true), (10, 150, true), (11, 5, false)] {
        let comparison = compare(&spotted(0, 0), &spotted(pixels, step), Tolerance::default());
        assert_eq!(comparison.unwrap().passes(), passes, "{pixels} pixels by {step}");
    }
}

#[test]
fn a_lost_effect_is_charged_to_the_effects() {
    let before = showing(spotted(5, 90), "4".repeat(5) + &"0".repeat(9995));
    let after = showing(spotted(0, 0), "0".repeat(10_000));
    let comparison = compare(&before, &after, Tolerance::default()).unwrap();
    assert_eq!(
        comparison.worst().unwrap().to_string(),
        "effect: 100.00% (5 of 5 pixels, by up to 90)"
    );
    assert_eq!(comparison.regions.iter().find(|it| it.region == "sky").unwrap().beyond, 0);
}

#[test]
fn rectangles_and_masks_name_and_ignore_pixels() {
    let top = |height| Area::Rectangle { x: 0, y: 0, width: u32::MAX, height };
    let mut regions = Regions::whole(size(100, 100), "rest");
    regions.mark("sky", &top(10)).unwrap();
    let mask = Image::from_fn(size(100, 100), |_, y| [if y == 0 { 255 } else { 0 }; 3]);
    regions.ignore(&Area::Mask(mask)).unwrap();
    let comparison = compare_in(&spotted(0, 0), &spotted(150, 50), &regions, Tolerance::default());
    let counts: Vec<_> = comparison
        .unwrap()
        .regions
        .into_iter()
        .map(|it| (it.region, it.beyond, it.pixels))
        .collect();
    assert_eq!(counts, [("rest".to_owned(), 0, 9000), ("sky".to_owned(), 50, 900)]);

    let refusal = regions.mark("clock", &top(0)).unwrap_err();
    assert_eq!(refusal.to_string(), "region \"clock\" covers no pixel of a 100x100 picture");
    let small = Area::Mask(Image::from_fn(size(2, 2), |_, _| GREY));
    assert!(matches!(regions.ignore(&small), Err(AreaError::MaskSize { .. })));
}

#[test]
fn other_conditions_are_refused() {
    let taken = || {
        let texts = [("Frame", "60"), ("Camera", "1,2,3,0,0,55"), ("Settings", "{}")];
        texts.into_iter().fold(spotted(0, 0), |image, (key, text)| image.with_text(key, text))
    };
    for (after, expected) in [
        (taken().with_text("Frame", "61"), "the frame was 60 and is 61"),
        (taken().with_text("Camera", "1,2,4,0,0,55"), "the camera was 1,2,3,0,0,55 and is 1,2,4"),
        (taken().with_text("Settings", r#"{"pin_time":0.5}"#), "and is pinned to 0.5"),
        (taken().with_text("Settings", r#"{"pin_day_group":2}"#), "and is day group 2"),
        (Image::from_fn(size(10, 10), |_, _| GREY), "the size was 100x100 and is 10x10"),
    ] {
        let refusal = compare(&taken(), &after, Tolerance::default()).unwrap_err().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
    for after in [spotted(0, 0), taken().with_text("Settings", r#"{"near_radius":2}"#)] {
        assert!(compare(&taken(), &after, Tolerance::default()).is_ok());
    }
}

#[test]
fn the_heat_map_is_brightest_where_pixels_moved_most() {
    let light = |step| {
        let map = heat_map(&spotted(0, 0), &spotted(1, step), None, Tolerance::default());
        map.pixels()[0].map(u32::from).iter().sum::<u32>()
    };
    assert!([0, 2, 5, 40, 155].map(light).is_sorted_by(|a, b| a < b));
}

#[test]
fn every_colour_type_reads_as_red_green_and_blue() {
    for (kind, depth, samples, expected) in [
        (ColorType::Grayscale, BitDepth::One, &[0x80][..], [255; 3]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[9, 0], [9; 3]),
        (ColorType::Indexed, BitDepth::Four, &[0x10], [7, 8, 9]),
        (ColorType::Rgb, BitDepth::Sixteen, &[1, 0, 2, 0, 3, 0], [1, 2, 3]),
        (ColorType::Rgba, BitDepth::Eight, &[1, 2, 3, 0], [1, 2, 3]),
    ] {
        let image = Image::from_png("a.png", &png_of(kind, depth, 1, samples)).unwrap();
        assert_eq!(image.pixels(), [expected], "{kind:?}");
    }
}

#[test]
fn texts_and_regions_survive_the_file() {
    let image = showing(spotted(7, 9).with_text("Adapter", "Ünïcode"), "01234".repeat(2000));
    assert!(image.regions().is_some());
    assert_eq!(Image::from_png("a.png", &image.to_png().unwrap()).unwrap(), image);
}

#[test]
fn an_oversized_picture_is_refused_by_its_header() {
    let wide = png_of(ColorType::Grayscale, BitDepth::Eight, 8193, &[0; 8193]);
    let refusal = Image::from_png("a.png", &wide).unwrap_err().to_string();
    assert_eq!(refusal, "a.png: it is 8193x1, and the limit is 8192 pixels each way");
}

proptest! {
    #![proptest_config(acreplay_testkit::seeded(64))]

    #[test]
    fn a_cut_file_is_an_error(keep in 0.0..0.95f64) {
        let whole = Image::from_fn(size(8, 8), |x, y| [x as u8, y as u8, 0]).to_png().unwrap();
        let cut = &whole[..(whole.len() as f64 * keep) as usize];
        prop_assert!(Image::from_png("a.png", cut).is_err());
    }
}

#[test]
fn a_mask_marks_only_pixels_that_are_light_and_opaque() {
    let ignored = |kind, samples: &[u8]| {
        let mask = Image::from_png("a.png", &png_of(kind, BitDepth::Eight, 3, samples)).unwrap();
        let mut regions = Regions::whole(size(3, 1), "rest");
        regions.ignore(&Area::Mask(mask)).map(|()| [0, 1, 2].map(|it| regions.is_ignored(it)))
    };
    let white = |alpha: [u8; 3]| alpha.map(|alpha| [255, 255, 255, alpha]).concat();
    assert_eq!(ignored(ColorType::Rgba, &white([0, 127, 128])), Ok([false, false, true]));
    let grey = [255, 255, 255, 0, 0, 255];
    assert_eq!(ignored(ColorType::GrayscaleAlpha, &grey), Ok([true, false, false]));
    assert_eq!(ignored(ColorType::Rgba, &white([255; 3])), Err(AreaError::AllIgnored));
    let blank = ignored(ColorType::Rgba, &white([0; 3]));
    assert!(matches!(blank, Err(AreaError::BlankMask { .. })));
}

#[test]
fn ignored_areas_may_hide_neither_the_picture_nor_a_named_region() {
    let rows = |y, height| Area::Rectangle { x: 0, y, width: 10, height };
    let apply = |ignored: &[Area]| {
        Regions::whole(size(10, 10), "rest").apply(&[("sky".to_owned(), rows(0, 3))], ignored)
    };
    assert_eq!(apply(&[rows(1, 9)]), Ok(()));
    assert_eq!(apply(&[rows(0, 3)]), Err(AreaError::RegionIgnored { name: "sky".to_owned() }));
    assert_eq!(apply(&[rows(1, 9), rows(0, 1)]), Err(AreaError::AllIgnored));
}
