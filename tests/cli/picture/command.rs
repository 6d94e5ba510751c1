//! Flags, outputs and messages.

use std::fs;
use std::sync::LazyLock;

use acreplay_content::Content;
use acreplay_render::{Backend, Error, Renderer};
use acreplay_testkit::{shared, skip};
use serde_json::{Value, json};

use super::Png;
use crate::sandbox::Sandbox;

/// Off the edge of the built-in land, where there is little to generate and so tests are quick.
/// The server's red fog has faded in fully by 40 s.
const SCENARIO: &str = r#"
length = "45s"
clock = { day = 39755, fraction = 0.5 }
player = { setup = "figure", motion_table = "figure-motions", script_table = "spells", position = { landblock = 0x1010, x = 96, y = 96, z = 0 } }
step = [
    { at = "0.5s", do = "run", to = { x = 96, y = 110, z = 0 } },
    { at = "0.5s", do = "play", type = "AttribUpYellow" },
    { at = "5s", do = "environs", change = "red_fog" },
]
"#;

pub(crate) fn has_adapter() -> bool {
    static FOUND: LazyLock<Result<(), Error>> =
        LazyLock::new(|| Renderer::new(Content::from_records([]), Backend::Auto).map(drop));
    FOUND.as_ref().inspect_err(|error| skip(&error.to_string())).is_ok()
}

/// A sandbox with the session `s.acr`.
fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("s.toml"), SCENARIO).unwrap();
    sandbox.ok(&["scenario", "s.toml", "-o", "s.acr"]);
    sandbox
}

fn arguments(flags: &str) -> Vec<&str> {
    ["render", "s.acr", "--size", "96x54"].into_iter().chain(flags.split(' ')).collect()
}

fn render(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.json(&arguments(flags))
}

fn files(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_picture_says_how_to_draw_it_again_and_leaves_the_session_alone() {
    let Some(sandbox) = has_adapter().then(recorded) else { return };
    let session = fs::read(sandbox.path("s.acr")).unwrap();
    let mut command = sandbox.command(&arguments("--at 1s -o a.png --seed 7 --ids ids.png --json"));
    let output = command.env_remove("XDG_RUNTIME_DIR").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();

    let png = Png::read(&sandbox.path("a.png"));
    assert_eq!((png.width, png.height), (96, 54));
    assert_eq!([png.text("Frame"), png.text("Profile")], ["60", "faithful"]);
    assert_eq!(serde_json::from_str::<Value>(&png.text("Settings")).unwrap()["seed"], 7);
    assert_eq!(report["adapter"], png.text("Adapter"));
    assert_eq!(png.text("Content hash").len(), 16);
    let counts = report["regions"].as_object().unwrap().values();
    assert_eq!(counts.map(|count| count.as_u64().unwrap()).sum::<u64>(), 96 * 54);
    let sky = Png::read(&sandbox.path("ids.png")).at(0, 0);
    assert!(sky[0] == 0 && sky[1] == sky[2], "{sky:?}");

    render(&sandbox, &format!("--at 60 -o b.png --seed 7 --camera {}", png.text("Camera")));
    assert!(Png::read(&sandbox.path("b.png")).pictures == png.pictures);
    assert!(fs::read(sandbox.path("s.acr")).unwrap() == session);
}

#[test]
fn seeking_and_playing_give_the_same_frame_in_every_output() {
    let Some(sandbox) = has_adapter().then(recorded) else { return };
    render(&sandbox, "--at 80 -o seek.png");
    let seek = Png::read(&sandbox.path("seek.png"));

    let report = render(&sandbox, "--range 1s..81 --every 10 -o shots");
    assert_eq!(
        files(&sandbox, "shots"),
        ["frame-000060.png", "frame-000070.png", "frame-000080.png"]
    );
    assert_eq!((&report["pictures"], &report["last_frame"]), (&json!(3), &json!(80)));
    assert!(report["frame_time_ms"]["worst"].as_f64() >= report["frame_time_ms"]["p50"].as_f64());
    let played = fs::read(sandbox.path("shots/frame-000080.png")).unwrap();
    assert!(played == fs::read(sandbox.path("seek.png")).unwrap());

    render(&sandbox, "--range 72..81 --every 4 -o clip.apng");
    let clip = Png::read(&sandbox.path("clip.apng"));
    assert!(clip.pictures[2] == seek.pictures[0] && clip.pictures[1] != seek.pictures[0]);
    assert_eq!(clip.info.frame_control.map(|it| (it.delay_num, it.delay_den)), Some((4, 60)));
    assert_eq!(clip.text("Frame"), "72..81 every 4");

    render(&sandbox, "--range 60..81 --every 10 --format sheet -o sheet.png");
    let sheet = Png::read(&sandbox.path("sheet.png"));
    // Two by two tiles, with borders of 4 pixels and captions of 16.
    assert_eq!((sheet.width, sheet.height), (2 * 100 + 4, 2 * 74 + 4));
    assert!(
        (0..96 * 54).all(|at| sheet.at(4 + at % 96, 78 + at / 96) == seek.at(at % 96, at / 96))
    );
}

#[test]
fn pictures_that_are_drawn_at_the_same_time_are_the_same_files() {
    if !has_adapter() {
        return;
    }
    let sandbox = recorded();
    let drawn = |name: &str, flags: &str| {
        render(&sandbox, &format!("--range 40..110 --every 10 -o {name}/a.png {flags}"));
        let read = |file: &String| fs::read(sandbox.path(&format!("{name}/{file}"))).unwrap();
        Vec::from_iter(files(&sandbox, name).iter().map(read))
    };
    for backend in if cfg!(target_os = "linux") { &["auto", "gl"][..] } else { &["auto"] } {
        let [one, three] = [1, 3].map(|jobs| {
            fs::create_dir(sandbox.path(&format!("{backend}{jobs}"))).unwrap();
            drawn(&format!("{backend}{jobs}"), &format!("--backend {backend} --jobs {jobs}"))
        });
        assert!(one.len() == 7 && one == three, "{backend}");
    }
}

#[test]
fn the_horizon_has_the_colour_of_the_servers_fog() {
    let Some(sandbox) = has_adapter().then(recorded) else { return };
    render(&sandbox, "--at 40s -o red.png");
    let png = Png::read(&sandbox.path("red.png"));
    assert_eq!([png.at(5, 5), png.at(5, 28), png.at(90, 29)], [[0x96, 0, 0]; 3]);
}

#[test]
fn existing_files_are_replaced_only_with_force() {
    let Some(sandbox) = has_adapter().then(recorded) else { return };
    fs::write(sandbox.path("a-000001.png"), "mine").unwrap();
    let said = sandbox.refused(&arguments("--range 0..3 -o a.png"));
    assert!(said.contains("a-000001.png exists"), "{said}");
    assert_eq!(files(&sandbox, "."), ["a-000001.png", "s.acr", "s.toml"]);
    render(&sandbox, "--range 0..2 -o a.png --force");
    assert_eq!(files(&sandbox, "."), ["a-000000.png", "a-000001.png", "s.acr", "s.toml"]);
    assert_eq!(Png::read(&sandbox.path("a-000001.png")).text("Frame"), "1");
}

#[test]
fn bad_requests_name_their_cause_and_leave_nothing() {
    let sandbox = recorded();
    let cases = [
        ("-o a.png", "--at"),
        ("--at 1 --range 1..2 -o a.png", "cannot be used with"),
        ("--at 1h -o a.png", "1h is frame 216000"),
        ("--at 1 -o a.jpg", ".png, .apng or .mp4"),
        ("--at 1 -o missing/a.png", "cannot write missing/a.png"),
        ("--at 1 -o a.png --ids a.png", "the same file"),
        ("--at 1 -o a.png --camera 1,2,3", "HEADING,PITCH"),
        ("--at 1 -o a.png --profile pretty", "faithful, enhanced"),
        ("--at 1 -o s.acr --format png --force", "is an input"),
        ("--range 1..9 -o a.png --every 0", "at least one frame"),
        ("--range 9..1 -o a.png", "empty range"),
    ];
    for (flags, cause) in cases {
        let said = sandbox.refused(&arguments(flags));
        assert!(said.contains(cause), "{flags}: {said}");
    }
    assert_eq!(files(&sandbox, "."), ["s.acr", "s.toml"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_it_says_what_to_install_and_replays_still_work() {
    let sandbox = recorded();
    let without_drivers = |arguments: &[&str]| {
        let mut command = sandbox.command(arguments);
        for name in ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"] {
            command.env(name, sandbox.path("none.json"));
        }
        command.output().unwrap()
    };
    let output = without_drivers(&arguments("--at 1 -o a.png"));
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), said.lines().count()), (Some(2), 1), "{said}");
    assert!(said.contains("apt install mesa-vulkan-drivers"), "{said}");
    assert!(without_drivers(&["replay", "s.acr"]).status.success());
    assert_eq!(files(&sandbox, "."), ["s.acr", "s.toml"]);
}

/// With a stand-in for ffmpeg that keeps its input, or fails.
#[test]
#[cfg(unix)]
fn a_video_is_piped_through_ffmpeg() {
    let Some(sandbox) = has_adapter().then(recorded) else { return };
    let with_ffmpeg = |script: Option<&str>| {
        if let Some(script) = script {
            // Written by another process: a file that this one held open could be busy when run.
            let install = format!("printf '#!/bin/sh\\n%s\\n' '{script}' >ffmpeg; chmod +x ffmpeg");
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", &install]).current_dir(sandbox.path(".")).status().unwrap();
        }
        let mut command = sandbox.command(&arguments("--range 0..6 --every 2 -o clip.mp4"));
        let output = command.env("PATH", sandbox.path(".")).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    for (script, cause) in
        [(None, "not on the PATH"), (Some("echo no codec >&2; exit 1"), "no codec")]
    {
        let (code, said) = with_ffmpeg(script);
        assert!(code == 2 && said.contains(cause), "{said}");
        assert!(!sandbox.path("clip.mp4").exists());
    }
    assert_eq!(with_ffmpeg(Some(r#"for out; do :; done; /bin/cat >"$out""#)), (0, String::new()));
    assert_eq!(fs::metadata(sandbox.path("clip.mp4")).unwrap().len(), 3 * 96 * 54 * 4);
}

#[test]
fn a_video_has_colour_tags_and_keeps_its_colours() {
    let Some(sandbox) = has_adapter().then(recorded) else { return };
    let output = |line: &str| {
        let mut words = line.split(' ');
        let mut command = std::process::Command::new(words.next().unwrap());
        command.args(words).current_dir(sandbox.path(".")).output().map(|output| output.stdout)
    };
    if output("ffprobe -version").is_err() {
        return skip("there is no ffprobe");
    }
    render(&sandbox, "--range 2400..2402 -o a.mp4");
    let streams = String::from_utf8(output("ffprobe -show_streams a.mp4").unwrap()).unwrap();
    for tag in ["range=tv", "space=bt709", "primaries=bt709", "transfer=iec61966-2-1"] {
        assert!(streams.contains(&format!("color_{tag}")), "{tag}: {streams}");
    }
    // The fog's red. The wrong matrix would move it by 12.
    let rgb = output("ffmpeg -i a.mp4 -f rawvideo -pix_fmt rgb24 -").unwrap();
    assert!(rgb[0].abs_diff(0x96) <= 5 && rgb[1] <= 5 && rgb[2] <= 5, "{:?}", &rgb[..3]);
}

#[test]
fn a_flag_chooses_the_adapter_and_a_camera_takes_a_short_landblock() {
    let Some(sandbox) = has_adapter().then(recorded) else { return };
    let report = render(&sandbox, "--at 1 -o a.png --camera 0x1011:96,40,60,0,-10");
    assert!(report["camera"].as_str().unwrap().starts_with("0x1011FFFF:96,40,60"), "{report}");
    let adapter = report["adapter"].as_str().unwrap();
    let with = |name| [&arguments("--at 1 -o b.png --adapter")[..], &[name]].concat();
    let said = sandbox.refused(&with("no such card"));
    assert!(said.contains(adapter), "{said}");
    let upper = adapter.to_uppercase();
    assert_eq!(sandbox.json(&with(&upper))["adapter"], adapter);
}

#[test]
fn a_real_captures_last_town_is_placeholders_under_the_sky() {
    let Some(capture) = shared("captures/retail-academy.pcap").filter(|_| has_adapter()) else {
        return;
    };
    let sandbox = Sandbox::new();
    sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "s.acr", "--no-run"]);
    let flags = "render s.acr --at end-10s --size 320x180 -o a.png --ids ids.png";
    let report = sandbox.json(&flags.split(' ').collect::<Vec<_>>());
    assert!(report["content_caveat"].as_str().unwrap().contains("no DATs"));
    assert_eq!(report["placeholders"], report["visible_objects"]);
    assert!(report["placeholders"].as_u64().unwrap() > 10, "{report}");
    for (region, least) in [("sky", 10_000), ("terrain", 10_000), ("object", 500)] {
        assert!(report["regions"][region].as_u64().unwrap() > least, "{report}");
    }
    // The caption is white, which the grid never is.
    let png = Png::read(&sandbox.path("a.png"));
    assert!((0..60).any(|x| png.at(x, 172).iter().all(|&byte| byte > 230)));
}
