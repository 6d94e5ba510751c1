//! Runs the commands of the tutorial. A comment among them is text that the one before must print.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::path::Path;
use std::process::Command;

use crate::sandbox::Sandbox;

/// Runs the `sh` blocks of some text, in order, in a folder.
fn follow(text: &str, folder: &Path) -> usize {
    let program = Path::new(env!("CARGO_BIN_EXE_acreplay"));
    let path =
        format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let blocks = text.split("```sh\n").skip(1).map(|it| it.split("```").next().unwrap());
    let (mut printed, mut commands) = (String::new(), 0);
    // The tests have built the example.
    for line in blocks.flat_map(str::lines).filter(|line| !line.starts_with("cargo build")) {
        if let Some(expected) = line.strip_prefix("# ") {
            assert!(printed.contains(expected), "no {expected:?} in\n{printed}");
            continue;
        }
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(folder).env("PATH", &path).env_remove("ACREPLAY_DATS");
        let ran = shell.output().unwrap();
        printed = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert!(ran.status.success(), "{line}\n{printed}");
        commands += 1;
    }
    commands
}

#[test]
fn its_commands_print_what_it_says() {
    if crate::example::example_client().is_none() || !crate::lockstep::can_draw_with(&[]) {
        return;
    }
    let sandbox = Sandbox::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");
    std::os::unix::fs::symlink(fixtures, sandbox.path("fixtures")).unwrap();
    let built = Path::new(env!("CARGO_BIN_EXE_acreplay")).parent().unwrap();
    std::fs::create_dir(sandbox.path("target")).unwrap();
    std::os::unix::fs::symlink(built, sandbox.path("target/debug")).unwrap();
    assert!(follow(include_str!("../../docs/tutorial.md"), &sandbox.path("")) > 10);
}
