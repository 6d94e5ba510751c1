//! The top camera, overlays, hidden regions, and the stand-in player.

use acreplay_compare::image::Image;
use acreplay_testkit::shared;

use crate::sandbox::Sandbox;

const YARD: &str = r#"
length = "4s"
clock = { day = 39757, fraction = 0.5 }
settings = { near_radius = 1, far_radius = 1 }
player = { position = { landblock = 0xA9B4, x = 96, y = 76 } }
object = [{ name = "Guard", kind = "creature", setup = "figure", script_table = "spells", position = { x = 96, y = 96 } }]
step = [{ at = "1s", object = "Guard", do = "play", type = "AttribUpYellow" }]
"#;

fn render(sandbox: &Sandbox, more: &[&str]) -> Option<Image> {
    let args = ["render", "s.acr", "--at", "90", "--size", "320x200", "-o", "p.png", "--force"];
    let ran = sandbox.run(&[&args, more].concat());
    if ran.stderr.contains("no graphics adapter") {
        acreplay_testkit::skip(&ran.stderr);
        return None;
    }
    assert_eq!(ran.code, 0, "{ran:?}");
    Some(Image::read(&sandbox.path("p.png")).unwrap())
}

#[test]
fn markers_stand_where_arithmetic_puts_them_and_a_hidden_region_is_gone() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("s.toml"), YARD).unwrap();
    sandbox.ok(&["scenario", "s.toml", "-o", "s.acr"]);
    let Some(top) = render(&sandbox, &["--camera", "top"]) else { return };
    // From 90 m with a field of view of 55 degrees, 20 m north is 100 * 20 / (90 * tan 27.5) up.
    let [player, guard] = [100, 100 - 43].map(|row| row * 320 + 160);
    assert_eq!(
        [top.pixels()[player], top.pixels()[guard]],
        [[0x4D, 0x9D, 0xFF], [0xF0, 0x60, 0x3C]]
    );
    let marked = render(
        &sandbox,
        &["--camera", "0xA9B4:96,96,400,0,-90", "--overlay", "emitters,tiers,cells"],
    );
    for color in [[255, 120, 230], [255, 220, 90]] {
        assert!(marked.as_ref().unwrap().pixels().contains(&color), "{color:?}");
    }

    let region = |hide: &[&str]| {
        let args = [
            "why",
            "s.acr",
            "--at",
            "90",
            "--size",
            "320x200",
            "--camera",
            "96,92,23,0,-25",
            "--pixel",
            "160,100",
        ];
        sandbox.json(&[&args, hide].concat())["pixel"]["region"].clone()
    };
    assert_eq!(region(&["--hide", "effects"]), "object");
    assert_eq!(region(&["--hide", "objects,effects"]), "terrain");
    assert_eq!(region(&["--hide", "objects,effects,terrain"]), "sky");
}

#[test]
fn a_capture_begun_mid_play_has_a_stand_in_player() {
    let Some(capture) = shared("captures/ace-midplay-spells.pcap") else { return };
    let sandbox = Sandbox::new();
    sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "s.acr"]);
    if render(&sandbox, &[]).is_some() {
        let args = ["why", "s.acr", "--at", "end", "--camera", "top", "--pixel", "640,360"];
        let player =
            sandbox.json(&["sql", "s.acr", "select guid from messages where opcode = '0xF7B0'"]);
        assert_eq!(sandbox.json(&args)["pixel"]["owner"], player[0]["guid"]);
    }
}
