//! Replaying: the demo, the real captures, stored runs, game data and trims.

mod captures;
mod demo;
mod game_data;
mod model;
mod privacy;
mod real_life;
mod stored;
mod trim;

use acreplay_content::world::BuiltIn;
use acreplay_content::{DatRole, Memory, Overlay, Record, write_dat};
use serde_json::Value;

use crate::sandbox::Sandbox;

/// A minute on a rainy day, with a spell at 10 s.
const SPELL: &str = r#"
length = 3600
clock = { day = 39757, fraction = 0.5 }

[player]
name = "Wanderer"
setup = "figure"
script_table = "spells"
position = { landblock = 0xA9B4, x = 96, y = 76 }

[[step]]
at = "10s"
do = "play"
type = "Explode"
"#;

impl Sandbox {
    fn with_scenario(text: &str) -> Self {
        let sandbox = Self::new();
        std::fs::write(sandbox.path("s.scenario.toml"), text).unwrap();
        sandbox.ok(&["scenario", "s.scenario.toml", "-o", "s.acr"]);
        sandbox
    }

    fn with_capture(name: &str) -> Option<Self> {
        let capture = acreplay_testkit::shared(&format!("captures/{name}.pcap"))?;
        let sandbox = Self::new();
        sandbox.ok(&["import", capture.to_str().unwrap(), "-o", "s.acr"]);
        Some(sandbox)
    }

    fn replayed_events(&self, args: &[&str]) -> Vec<Value> {
        let lines = self.ok(&[&["events", "--json"], args].concat()).stdout;
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Writes the built-in world as DATs, with some records in place of its own.
    fn edited_dats(&self, folder: &str, records: impl IntoIterator<Item = Record>) {
        std::fs::create_dir(self.path(folder)).unwrap();
        let source = Overlay { top: Memory::from_iter(records), base: BuiltIn::with_land() };
        for role in [DatRole::Portal, DatRole::Cell] {
            write_dat(&self.path(folder).join(role.file_name()), role, &source, source.base.keys())
                .unwrap();
        }
    }
}
