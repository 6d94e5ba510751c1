//! `diff`, `bisect` and `render --save`.

#[cfg(unix)]
mod bisect;
#[cfg(unix)]
mod client;
mod culprit;
mod diff;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod judge;
mod page;
mod planted;
#[cfg(unix)]
mod repository;
#[cfg(unix)]
mod shrink;
mod state;
mod world;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

/// In the dungeon until frame 60, and then in the town, with spells on frames 240 and 340.
const SCENARIO: &str = r#"
length = "7s"
clock = { day = 10, fraction = 0.5 }
settings = { pin_day_group = 0, near_radius = 1, far_radius = 2 }
player = { position = { cell = 0x01900100, x = 96, y = 60 } }
step = [
    { at = 60, do = "teleport", to = { landblock = 0xA9B4, x = 96, y = 76 }, portal_space = 30 },
    { at = 240, do = "play", script = "heal" },
    { at = 340, do = "play", script = "curse" },
]
"#;
const PLAYER: &str = "0x50000001";
const CREATE_PARTICLE: &str = "CreateParticleHook::Execute";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

impl Sandbox {
    fn record(&self, session: &str, scenario: &str) {
        std::fs::write(self.path("s.toml"), scenario).unwrap();
        self.ok(&["scenario", "s.toml", "-o", session]);
    }

    /// The report of a `diff` that must find a difference.
    #[track_caller]
    fn differences(&self, line: &str) -> Value {
        let ran = self.run(&words(&format!("diff {line} --json")));
        assert_eq!(ran.code, 1, "{line}: {ran:#?}");
        serde_json::from_str(&ran.stdout).unwrap()
    }

    /// `None`, and the test is skipped, on a machine that cannot draw.
    #[track_caller]
    fn draw(&self, line: &str) -> Option<Ran> {
        let ran = self.run(&words(line));
        if ran.stderr.contains("no graphics adapter") {
            acreplay_testkit::skip("there is no graphics adapter");
            return None;
        }
        assert_eq!(ran.code, 0, "{line}: {ran:#?}");
        Some(ran)
    }
}

/// A sandbox with [`SCENARIO`] as `s.acr`.
fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.record("s.acr", SCENARIO);
    sandbox
}

/// With a picture of the dungeon, the town, and the second spell.
fn recorded_with_pictures() -> Option<Sandbox> {
    let sandbox = recorded();
    sandbox.draw("render s.acr --range 30.. --every 180 --size 160x90 --save")?;
    Some(sandbox)
}
