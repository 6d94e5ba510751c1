//! What the tests of every crate share.

pub mod frames;

use std::io::Write;
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

/// Says that a test cannot run here. With `ACREPLAY_NO_SKIPS` set, as in CI, the test fails instead.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("ACREPLAY_NO_SKIPS").is_none(), "it would be skipped: {reason}");
    say_skipped(reason);
}

fn say_skipped(reason: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    // Written to the handle, because the harness hides `eprintln!` from passing tests.
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {reason}");
}

/// The root of the checkout.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A path under `../shared`, which holds other people's samples. Most checkouts have no such
/// folder, and then the test is skipped even in CI. Where there is one, it must be complete.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let folder = workspace().join("../shared");
    let path = folder.join(relative);
    if !path.exists() {
        let report = if folder.exists() { skip } else { say_skipped };
        report(&format!("../shared/{relative} is not here"));
        return None;
    }
    Some(path)
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0xAC), failure_persistence: None, ..Config::default() }
}

/// Whether a program is on the PATH. If it is not, the test is skipped.
pub fn has_program(name: &str) -> bool {
    let (path, file) = (
        std::env::var_os("PATH").unwrap_or_default(),
        format!("{name}{}", std::env::consts::EXE_SUFFIX),
    );
    let is_found = std::env::split_paths(&path).any(|folder| folder.join(&file).is_file());
    if !is_found {
        skip(&format!("{name} is not on the PATH"));
    }
    is_found
}
