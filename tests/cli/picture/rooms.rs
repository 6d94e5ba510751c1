//! Rooms, cellars and their light.

use acreplay_testkit::{shared, workspace};

use super::{Png, has_adapter};
use crate::sandbox::Sandbox;

#[test]
fn no_grass_covers_a_floor_and_the_player_lights_a_dungeon() {
    let Some(cases) = shared("cases/retail").filter(|_| has_adapter()) else { return };
    let (sandbox, dats) = (Sandbox::new(), cases.join("rooms"));
    let [house, cellar, dungeon] = ["house", "cellar", "dungeon"].map(|name| {
        let (capture, png) = (cases.join(format!("{name}.pcap")), format!("{name}.png"));
        sandbox.ok(&["import", capture.to_str().unwrap(), "-o", name, "--no-run"]);
        let flags = ["--dats", dats.to_str().unwrap(), "--at", "2s", "--size", "160x90"];
        sandbox.ok(&[&["render", name, "-o", &png], &flags[..]].concat());
        Png::read(&sandbox.path(&png))
    });
    for room in [house, cellar] {
        let [red, green, blue] = room.at(80, 88);
        assert!(red > 100 && green == 0 && blue == 0, "{red} {green} {blue}");
        assert!(room.pictures[0].chunks(3).all(|rgb| rgb[1] <= rgb[0].max(rgb[2])));
    }
    assert!(dungeon.at(80, 40)[0] > 70, "{:?}", dungeon.at(80, 40));
}

fn fixture(name: &str) -> Sandbox {
    let (sandbox, file) =
        (Sandbox::new(), workspace().join(format!("fixtures/{name}.scenario.toml")));
    sandbox.ok(&["scenario", file.to_str().unwrap(), "-o", "s.acr"]);
    sandbox
}

#[test]
fn a_cellar_is_seen_through_the_land_from_the_house_and_through_its_door() {
    if !has_adapter() {
        return;
    }
    let sandbox = fixture("cellar");
    // Each looks at the ramp where it is below the land. The last is outside the door.
    for camera in ["96,66.5,61.3,180,-40,10", "96,70,62.2,180,-36,10", "96,72.4,62.1,180,-24,4"] {
        let flags = ["--at", "19s", "--size", "16x16", "--camera", camera, "--force"];
        let report = sandbox
            .json(&[&["render", "s.acr", "-o", "a.png", "--ids", "b.png"], &flags[..]].concat());
        let regions = report["regions"].as_object().unwrap();
        assert_eq!(Vec::from_iter(regions.keys()), ["object"], "{camera}: {regions:?}");
    }
}

#[test]
fn why_says_that_no_portal_shows_an_object() {
    if !has_adapter() {
        return;
    }
    let sandbox = fixture("dungeon-lamps");
    let from = |camera| {
        sandbox.json(&["why", "s.acr", "--at", "11s", "--object", "Hoard", "--camera", camera])
    };
    // The vault is east of the hall, at the end of a passage.
    assert_eq!(from("100,87,2,90,0")["behind_portals"], false);
    let answer = from("96,60,2,0,0");
    assert_eq!(answer["behind_portals"], true);
    assert!(answer["summary"].as_str().unwrap().contains("not visible through any portal"));
}
