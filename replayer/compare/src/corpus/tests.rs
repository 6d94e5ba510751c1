//! Manifests as they are saved, and planted gaps. No picture here is of the original client.

use std::fs;

use acreplay_render::Size;
use sha2::{Digest, Sha256};

use super::clip::Clip;
use super::date::Date;
use super::*;
use crate::image::Image;

const ROW: [(&str, &str); 33] = [
    ("version", "1"),
    ("id", "square"),
    ("location", "Square"),
    ("cell", "0xA9B40025"),
    ("x", "96.125"),
    ("y", "96"),
    ("z", "20"),
    ("heading", "0"),
    ("camera_x", "96"),
    ("camera_y", "80"),
    ("camera_z", "25"),
    ("camera_heading", "0"),
    ("camera_pitch", "-5.5"),
    ("camera_fov", "55"),
    ("landmark", ""),
    ("limit", ""),
    ("time", "0.25"),
    ("weather", "sunny"),
    ("day_group", "0"),
    ("profile", "faithful"),
    ("viewport", "64x48"),
    ("shot", "wide"),
    ("kind", "still"),
    ("file", "a.png"),
    ("sha256", "HASH"),
    ("source", "original"),
    ("client_build", "test"),
    ("captured_by", "tester"),
    ("captured_on", "2016-12-31"),
    ("gap", ""),
    ("status", "Verified"),
    ("approved_by", "tester"),
    ("approved_on", "2017-01-13"),
];
const SIZE: Size = Size::new(64, 48).unwrap();

fn csv(changes: &[(&str, &str)]) -> String {
    let value = |(column, usual)| changes.iter().find(|it| it.0 == column).map_or(usual, |it| it.1);
    format!("{}\n{}\n", ROW.map(|(column, _)| column).join(","), ROW.map(value).join(","))
}

fn read_with(text: &str, image: &Image) -> Result<Manifest> {
    let (folder, png) = (tempfile::tempdir().unwrap(), image.to_png().unwrap());
    let text = text.replace("HASH", &format!("{:x}", Sha256::digest(&png)));
    fs::write(folder.path().join("a.png"), png).unwrap();
    fs::write(folder.path().join("m.csv"), text).unwrap();
    Manifest::read(&folder.path().join("m.csv"), Some(folder.path()))
}

fn read(text: &str) -> Result<Manifest> {
    read_with(text, &Image::from_fn(SIZE, |_, _| [9; 3]))
}

#[test]
fn a_spreadsheet_may_save_it_in_any_of_its_ways() {
    let clean = csv(&[]);
    let (header, row) = clean.split_once('\n').unwrap();
    let semicolons = clean.replace(',', ";");
    let saved = [
        (format!("\u{FEFF}{}", clean.replace('\n', "\r\n")), 2),
        (clean.replace('\n', "\r"), 2),
        (clean.replace(',', "\t"), 2),
        (semicolons.replace("96.125", "96,125").replace("-5.5", "−5,5").replace("0.25", "25%"), 2),
        (format!("sep=;\n{semicolons}"), 3),
        (format!("Captures, 2016,,\n,,,\n\n{header}\n\n,,,\n{row},,,\n"), 7),
        (format!(",{header},\n,{},\n", row.trim().replace(',', " , ")), 2),
        (format!("{}\n{row}", header.to_uppercase().replace('_', " ").replace("256", "-256")), 2),
        (csv(&[("weather", "SUNNY"), ("cell", "=\"0xa9b40025\""), ("version", "1.0")]), 2),
        (csv(&[("x", "\"96,125\""), ("gap", "N/A"), ("captured_on", "31.12.2016")]), 2),
    ];
    let captures = |manifest: Manifest| format!("{:?}", manifest.captures);
    let expected = captures(read(&clean).unwrap());
    assert!(
        expected.contains("position: [96.125, 96.0, 20.0]") && expected.contains("pitch: -5.5")
    );
    for (text, line) in saved {
        let manifest = read(&text).unwrap();
        assert_eq!((&manifest.problems, &manifest.warnings), (&vec![], &vec![]), "{text}");
        assert_eq!(captures(manifest), expected.replace("line: 2", &format!("line: {line}")));
    }
}

#[test]
fn a_row_of_totals_is_left_out_with_a_warning() {
    let manifest = read(&(csv(&[]) + "Total,,,,96\n")).unwrap();
    assert_eq!((manifest.valid, manifest.rows.len(), manifest.warnings[0].line), (true, 1, 3));
}

#[test]
fn dates() {
    let spellings = "2016-12-31|2016/12/31|31.12.2016|12/31/2016|31/12/16|31-Dec-16|20161231|42735|\
                     December 31st, 2016|Sat, 31 Dec 2016|2016-12-31T23:59:00Z|12/31/2016 1:05 PM";
    for text in spellings.split('|') {
        assert_eq!(Date::parse(text), Date::parse("2016-12-31"), "{text}");
    }
    assert_eq!(Date::parse("2016-12-31").unwrap().latest, (2016, 12, 31));
    assert!(["2017-02-29", "99999", "soon", "1/2"].iter().all(|text| Date::parse(text).is_err()));
    let manifest = read(&csv(&[("captured_on", "03/04/2016")])).unwrap();
    assert!(manifest.valid && manifest.warnings[0].message.contains("either of two days"));
}

#[test]
fn each_problem_names_its_column() {
    let wrong_hash = "0".repeat(64);
    let cases: [(&[(&str, &str)], &str); 18] = [
        (&[("version", "2")], "version"),
        (&[("id", "../x")], "id"),
        (&[("cell", "1.20E+21")], "cell"),
        (&[("x", "NaN")], "x"),
        (&[("camera_fov", "")], "camera_fov"),
        (&[("camera_fov", "Unknown"), ("limit", "size")], "landmark"),
        (&[("camera_fov", "Unknown"), ("landmark", "well")], "limit"),
        (&[("time", "12:00")], "time"),
        (&[("viewport", "64x47")], "viewport"),
        (&[("kind", "clip")], "kind"),
        (&[("file", "b.png")], "file"),
        (&[("file", "../a.png")], "file"),
        (&[("sha256", &wrong_hash)], "sha256"),
        (&[("captured_by", "")], "captured_by"),
        (&[("gap", "light")], "gap"),
        (&[("source", "other")], "status"),
        (&[("approved_by", "")], "approved_by"),
        (&[("approved_on", "2016-12-30")], "approved_on"),
    ];
    for (changes, column) in cases {
        let manifest = read(&csv(changes)).unwrap();
        let columns: Vec<_> = manifest.problems.iter().map(|problem| problem.column).collect();
        assert_eq!((columns, manifest.rows[0].status), (vec![Some(column)], "invalid"));
    }
    let misspelt = read(&csv(&[]).replace("weather", "wether")).unwrap_err().to_string();
    assert!(misspelt.contains("is `wether` meant for `weather`?"), "{misspelt}");
}

#[test]
fn only_the_manifest_makes_a_row_verified() {
    assert_eq!(read(&csv(&[])).unwrap().rows[0].status, "verified");
    assert_eq!(read(&csv(&[("status", "")])).unwrap().rows[0].status, "unverified");
    let ours = Image::from_fn(SIZE, |_, _| [9; 3]).with_text("Software", "acreplay 0.1.0");
    assert_eq!(read_with(&csv(&[]), &ours).unwrap().problems[0].column, Some("source"));
}

#[test]
fn coverage_counts_the_original_client_alone() {
    let coverage = read(&csv(&[])).unwrap().coverage;
    assert_eq!(coverage.rows["dawn"]["sunny"], 1);
    let missing = "day, dusk, night, clear weather, cloudy weather, rainy weather, a clip, \
                   a ground shot of Square";
    assert_eq!(coverage.missing.join(", "), missing);
    assert_eq!(read(&csv(&[("source", "other"), ("status", "")])).unwrap().coverage.stills, 0);
}

#[test]
fn planted_gaps_get_their_class() {
    let texture = |x: u32, y: u32| {
        let grain = ((x * 7919 + y * 104_729 + x * y * 31) % 61) as u8;
        [150 + grain, 110 + grain / 2, 60 + grain]
    };
    let scaled =
        |color: [u8; 3], by: [f32; 3]| [0, 1, 2].map(|c| (f32::from(color[c]) * by[c]) as u8);
    let patch = |x, y, color| if x < 20 && y < 20 { color } else { texture(x, y) };
    let repainted = Image::from_fn(SIZE, |x, y| patch(x, y, [20, 90, 200]));
    let cases = [
        ("object", Image::from_fn(SIZE, |x, y| texture(x + 3, y + 1)), Gap::Framing),
        ("sky", Image::from_fn(SIZE, |x, y| scaled(texture(x, y), [0.7, 0.8, 1.1])), Gap::Lighting),
        (
            "terrain",
            Image::from_fn(SIZE, |x, y| patch(x, y, scaled(texture(x, y), [0.5; 3]))),
            Gap::Shadow,
        ),
        ("object", repainted.clone(), Gap::Material),
        ("water", repainted, Gap::Liquid),
        ("effect", Image::from_fn(SIZE, |x, y| texture(x + 3, y)), Gap::Effect),
    ];
    let (ours, pixels) = (Image::from_fn(SIZE, texture), Vec::from_iter(0..64 * 48));
    for (region, theirs, gap) in cases {
        assert_eq!(gaps::classify(region, &pixels, &theirs, &ours, 4), gap);
    }
}

#[test]
fn a_clip_is_put_together_from_its_partial_frames() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut encoder = png::Encoder::new(file.as_file(), 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_animated(2, 0).unwrap();
    encoder.set_frame_delay(1, 4).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[1, 2, 3, 4, 5, 6]).unwrap();
    writer.set_frame_dimension(1, 1).unwrap();
    writer.set_frame_position(1, 0).unwrap();
    writer.write_image_data(&[7, 8, 9]).unwrap();
    writer.finish().unwrap();
    let clip = Clip::open(file.path(), Size::new(2, 1).unwrap()).unwrap();
    let pictures: Vec<_> =
        clip.map(Result::unwrap).map(|(at, it)| (at, it.pixels().to_vec())).collect();
    assert_eq!(pictures, [(0.0, vec![[1, 2, 3], [4, 5, 6]]), (0.25, vec![[1, 2, 3], [7, 8, 9]])]);
}
