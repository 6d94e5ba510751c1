//! The example client, which `cargo test --workspace` builds beside the binary.

use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A guard and a crate, a script each second from 1 s, and a teleport there and back.
pub(crate) const SCENARIO: &str = r#"
length = "8s"
clock = { day = 10, fraction = 0.5 }
player = { position = { landblock = 0xA9B4, x = 96, y = 96 } }
object = [
    { name = "Guard", kind = "creature", setup = "figure", position = { x = 98, y = 102 } },
    { name = "Crate", setup = "barrel", position = { x = 93, y = 100 } },
]
step = [
    { at = "1s", every = "1s", repeat = 2, object = "Guard", do = "play", type = "HealthUpRed" },
    { at = "3s", do = "teleport", to = { landblock = 0xA9B4, x = 96, y = 90 }, portal_space = "1s" },
    { at = "7s", object = "Crate", do = "play", type = "Explode" },
]
"#;

/// `None`, and the test is skipped, if it has not been built.
pub(crate) fn example_client() -> Option<String> {
    let name = format!("examples/example-client{}", std::env::consts::EXE_SUFFIX);
    let path = Path::new(env!("CARGO_BIN_EXE_acreplay")).with_file_name(name);
    if !path.exists() {
        acreplay_testkit::skip("the example client is not built; use `cargo test --workspace`");
    }
    path.exists().then(|| path.display().to_string())
}

impl Sandbox {
    /// With the session `s.acr` of [`SCENARIO`].
    pub(crate) fn for_example() -> Self {
        let sandbox = Self::new();
        std::fs::write(sandbox.path("s.scenario.toml"), SCENARIO).unwrap();
        sandbox.ok(&["scenario", "s.scenario.toml", "-o", "s.acr"]);
        sandbox
    }

    /// Serves with `flags`, split at spaces. Gives the exit code, the report and stderr.
    pub(crate) fn serve(&self, flags: &str, client: &[&str]) -> (i32, Value, String) {
        let words = ["serve", "--listen", "0", "--json"].into_iter().chain(flags.split(' '));
        let ran = self.run(&words.chain(["--"]).chain(client.iter().copied()).collect::<Vec<_>>());
        (ran.code, serde_json::from_str(&ran.stdout).unwrap_or_default(), ran.stderr)
    }
}
