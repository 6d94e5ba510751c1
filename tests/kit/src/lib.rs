//! What the tests of every crate share.

pub mod frames;

use std::io::Write;
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

/// Says that a test cannot run here. With `ACREPLAY_NO_SKIPS` set, as in CI, the test fails instead.
pub fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    assert!(std::env::var_os("ACREPLAY_NO_SKIPS").is_none(), "{test} would be skipped: {reason}");
    // Written to the handle, because the harness hides `eprintln!` from passing tests.
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {reason}");
}

/// The root of the checkout.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A path under `../shared`, which holds samples that may not be committed. Skips if it is absent.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let path = workspace().join("../shared").join(relative);
    if !path.exists() {
        skip(&format!("../shared/{relative} is not here"));
        return None;
    }
    Some(path)
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0xAC), failure_persistence: None, ..Config::default() }
}
