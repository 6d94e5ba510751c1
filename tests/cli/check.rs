//! `check` and `corpus`.

use std::fs;

use acreplay_compare::image::Image;
use acreplay_testkit::{skip, workspace};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SCENARIO: &str = "length = 400
settings = { near_radius = 0, far_radius = 1 }
player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }
";

fn write(sandbox: &Sandbox, name: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    fs::write(sandbox.path(name), text).unwrap();
}

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> Vec<(String, String)> {
    let page = fs::read_to_string(workspace().join("docs").join(page)).unwrap();
    let block =
        |text: &str| text.split_once('\n').map(|(it, text)| (it.to_owned(), text.to_owned()));
    page.split("```").skip(1).step_by(2).filter_map(block).collect()
}

/// Runs a command that draws. `None` if there is no adapter.
fn drawn(sandbox: &Sandbox, args: &[&str]) -> Option<(i32, Value)> {
    let ran = sandbox.run(&[args, &["--json"]].concat());
    if ran.stderr.contains("no graphics adapter") {
        skip("there is no graphics adapter");
        return None;
    }
    Some((ran.code, serde_json::from_str(&ran.stdout).expect(&ran.stderr)))
}

#[test]
fn the_fixtures_hold_without_a_graphics_driver() {
    let mut command = Sandbox::new().command(&["check", "fixtures"]);
    let no_driver =
        ["VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"].map(|name| (name, "none"));
    let output = command.current_dir(workspace()).envs(no_driver).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn the_walk_in_the_docs_works() {
    let (sandbox, mut codes) = (Sandbox::new(), Vec::new());
    for (language, text) in blocks("checks.md") {
        if let Some(name) = text.lines().next().and_then(|line| line.strip_prefix("# ")) {
            write(&sandbox, name, &text);
        }
        for step in text.split("$ acreplay ").skip(1).filter(|_| language == "console") {
            let (command, shown) = step.split_once('\n').unwrap();
            let ran = sandbox.run(&command.split(' ').collect::<Vec<_>>());
            assert!(
                ran.stdout.replace('\\', "/").contains(shown.trim_end()),
                "{command}: {ran:#?}"
            );
            codes.push(ran.code);
        }
    }
    assert_eq!(codes, [0, 0, 1, 0, 0]);
    let blessed = fs::read_to_string(sandbox.path("ci/buff.expect.toml")).unwrap();
    assert!(blessed.contains("\"12 within 10%\" # four emitters"), "{blessed}");
    let junit = fs::read_to_string(sandbox.path("report.xml")).unwrap();
    assert!(junit.contains(r#"tests="1" failures="1" errors="0""#), "{junit}");
    assert!(junit.contains("--force &amp;&amp; acreplay tui"), "{junit}");
}

#[test]
fn checking_nothing_fails_and_a_bad_file_is_an_error() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["check", "."]).code, 1);
    assert!(sandbox.refused(&["check", "absent"]).contains("cannot read absent"));
    write(&sandbox, "a.scenario.toml", SCENARIO);
    assert_eq!(sandbox.run(&["check", "."]).code, 1);

    write(&sandbox, "a.expect.toml", "frames = 400");
    write(&sandbox, "b.scenario.toml", SCENARIO);
    write(&sandbox, "b.expect.toml", "\"fra\\u001Bmes\" = 400");
    let ran = sandbox.run(&["check", ".", "--junit", "r.xml"]);
    assert!(ran.code == 2 && ran.stderr.contains("did you mean `frames`?"), "{ran:#?}");
    assert!(ran.stdout.contains("1 passed, 0 failed, 1 could not be checked"), "{ran:#?}");
    let junit = fs::read_to_string(sandbox.path("r.xml")).unwrap();
    assert!(junit.contains("<error message=") && !junit.contains('\x1B'), "{junit}");
    assert!(sandbox.refused(&["check", ".", "--junit", "r.xml"]).contains("--force"));
}

#[test]
fn a_check_that_ends_early_replaces_the_junit_file_and_each_case_names_its_file() {
    let sandbox = Sandbox::new();
    write(&sandbox, "ci/a.scenario.toml", SCENARIO);
    write(&sandbox, "ci/a.expect.toml", "\nframes = 401");
    fs::create_dir(sandbox.path("empty")).unwrap();
    let junit = |args: &[&str]| {
        write(&sandbox, "r.xml", "earlier");
        let code = sandbox.run(&[&["check", "--junit", "r.xml", "--force"], args].concat()).code;
        (code, fs::read_to_string(sandbox.path("r.xml")).unwrap())
    };
    let (code, xml) = junit(&["./ci"]);
    assert!(code == 1 && xml.contains(r#"file="ci/a.expect.toml""#), "{xml}");
    assert!(xml.contains(r#"line="2""#), "{xml}");
    for (args, expected) in [(&["absent"][..], 2), (&["empty"], 1), (&["ci", "--shard", "3/2"], 2)]
    {
        let (code, xml) = junit(args);
        assert!(code == expected && xml.contains(r#"errors="1""#), "{args:?}: {code} {xml}");
    }
    let said = sandbox.refused(&["check", "ci", "--junit", "ci/a.expect.toml", "--force"]);
    assert!(said.contains("belongs to a fixture") && sandbox.path("ci/a.expect.toml").exists());
}

#[test]
fn an_image_is_blessed_held_by_region_and_refused_if_taken_otherwise() {
    let sandbox = Sandbox::new();
    write(&sandbox, "a.scenario.toml", SCENARIO);
    let expectation =
        "[[image]]\nfile = 'shots/a.png'\nsize = '96x54'\nrange = '60..'\nevery = 200";
    write(&sandbox, "a.expect.toml", expectation);
    let Some((code, report)) = drawn(&sandbox, &["check", ".", "--bless"]) else { return };
    assert_eq!(code, 0, "{report}");
    assert!(sandbox.path("shots/a.000260.png").exists());
    sandbox.ok(&["check", "."]);

    let failure = |flags: &[&str]| {
        let (code, report) = drawn(&sandbox, &[&["check", "."], flags].concat()).unwrap();
        assert_eq!(code, 1);
        report["fixtures"][0]["failures"][0].clone()
    };
    let found = failure(&["--pin-time", "0.9"])["found"].to_string();
    assert!(found.contains("not comparable: the time of day"), "{found}");
    let barrel = "object = [{ name = 'B', setup = 'barrel', at_login = false, position = { x = 98, y = 96 } }]
                  step = [{ at = 100, object = 'B', do = 'create' }]";
    write(&sandbox, "a.scenario.toml", format!("{SCENARIO}{barrel}"));
    let failure = failure(&[]);
    assert!(failure["found"].as_str().unwrap().starts_with("object: "), "{failure}");
    assert_eq!(failure["frame"], 260);
    let said = sandbox.ok(&["check", ".", "--bless"]).stdout;
    assert!(said.contains("picture written (before: object: "), "{said}");
}

#[test]
fn the_manifest_in_the_docs_is_valid() {
    let sandbox = Sandbox::new();
    write(&sandbox, "corpus.csv", &blocks("corpus.md")[1].1);
    let report = sandbox.json(&["corpus", "validate", "corpus.csv", "--no-images"]);
    assert_eq!(report["coverage"]["rows"]["day"]["rainy"], 1);
    assert_eq!(report["rows"][1]["unknown"][4], "camera_fov");
    let ran = sandbox.run(&["corpus", "validate", "corpus.csv"]);
    assert!(ran.code == 1 && ran.stdout.contains("corpus.csv:2: file: cannot read"), "{ran:#?}");
}

/// Writes a manifest of one row for `capture.png`, from the first row in the docs.
fn manifest(sandbox: &Sandbox, capture: &Image, edit: impl Fn(String) -> String) {
    write(sandbox, "capture.png", capture.to_png().unwrap());
    let template: Vec<String> =
        blocks("corpus.md")[1].1.lines().take(2).map(str::to_owned).collect();
    let text =
        template.join("\n").replace("1024x768", "96x54").replace("square-dawn.png", "capture.png");
    write(sandbox, "corpus.csv", &text);
    let refusal = sandbox.run(&["corpus", "validate", "corpus.csv"]).stdout;
    let hash = &refusal.split_once("has the hash ").unwrap().1[..64];
    write(sandbox, "corpus.csv", edit(text.replace(&"1".repeat(64), hash)));
}

#[test]
fn a_corpus_row_is_drawn_compared_and_never_verified() {
    let sandbox = Sandbox::new();
    let compare = |flags: &[&str]| {
        let radii = ["--near-radius", "0", "--far-radius", "1"];
        let ran = drawn(&sandbox, &[&["corpus", "compare", "corpus.csv"], flags, &radii].concat());
        ran.map(|(code, report)| (code, report["rows"][0].clone()))
    };
    let size = "96x54".parse().unwrap();
    manifest(&sandbox, &Image::from_fn(size, |_, _| [255, 0, 255]), |text| text);
    let Some((code, row)) = compare(&["-o", "pairs"]) else { return };
    assert_eq!((code, &row["finding"]), (1, &json!("unclassified_gap")));
    assert!(row["notes"][0].as_str().unwrap().contains("says nothing about fidelity"));

    // Our own picture stands in for a capture.
    let ours = Image::read(&sandbox.path("pairs/square-dawn.ours.png")).unwrap();
    let dimmed = |by: f32| {
        let pixel = |x, y| ours.pixels()[(y * 96 + x) as usize];
        Image::from_fn(size, |x, y| pixel(x, y).map(|it| (f32::from(it) * by) as u8))
    };
    manifest(&sandbox, &dimmed(1.0), |text| text);
    let (code, row) = compare(&[]).unwrap();
    assert_eq!(
        (code, &row["finding"], &row["status"]),
        (0, &json!("matches"), &json!("unverified"))
    );

    let bar = |y| if y < 9 { [255; 3] } else { [0; 3] };
    write(&sandbox, "bar.png", Image::from_fn(size, |_, y| bar(y)).to_png().unwrap());
    let barred = Image::from_fn(size, |x, y| bar(y).max(ours.pixels()[(y * 96 + x) as usize]));
    manifest(&sandbox, &barred, |text| text.replace(",,original", ",bar.png,original"));
    assert_eq!(compare(&[]).unwrap().1["finding"], "matches");

    write(&sandbox, "bar.png", Image::from_fn(size, |_, _| [255; 3]).to_png().unwrap());
    let said = sandbox.refused(&["corpus", "compare", "corpus.csv"]);
    assert!(said.contains("leaves nothing to judge"), "{said}");

    manifest(&sandbox, &dimmed(0.7), |text| text.replace("-31,,", "-31,lighting,"));
    let (code, row) = compare(&[]).unwrap();
    assert_eq!((code, &row["finding"]), (0, &json!("known_gap")));
    assert!(row["regions"].as_array().unwrap().iter().all(|it| it["gap"] == "lighting"), "{row}");

    manifest(&sandbox, &dimmed(1.0), |text| text.replace(",55,,,", ",Unknown,the well,colours,"));
    let (_, row) = compare(&[]).unwrap();
    assert_eq!(
        (&row["finding"], &row["regions"][0]["gap"]),
        (&json!("limited"), &json!("framing"))
    );
}
