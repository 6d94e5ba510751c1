//! The figures of `docs/lockstep.md`.
//!
//! `cargo build --release --workspace --examples`, then `cargo bench --bench lockstep -- CAPTURE`.

#![allow(clippy::print_stdout)]

#[path = "targets/measure.rs"]
mod measure;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::measure::{Program, side_by_side};

fn main() -> Result<()> {
    // Cargo adds `--bench`.
    let capture = std::env::args_os().skip(1).find(|argument| argument != "--bench");
    let capture = PathBuf::from(capture.context("give a capture")?);
    let client =
        Path::new(env!("CARGO_BIN_EXE_acreplay")).with_file_name("examples/example-client");
    let folder = tempfile::tempdir()?;
    let (session, shots) = (folder.path().join("s.acr"), folder.path().join("shots"));
    Program::new("acreplay import {} -o {}", &[&capture, &session]).output()?;

    println!("| Client | Frames | Time | ms a frame |\n|---|--:|--:|--:|");
    for (name, words) in [
        ("The example, blind", "-- {} --blind"),
        ("The example, with one shot after 20 s", "--range end-20s.. --shot-at end -- {}"),
        ("`glxgears`, the same", "--offline --shot-at 20s -- glxgears"),
        ("`vkcube`, the same", "--offline --shot-at 20s -- vkcube"),
    ] {
        let serve = "acreplay serve {} --listen 0 --lockstep --json --force --screenshots {}";
        let program = Program::new(&format!("{serve} {words}"), &[&session, &shots, &client]);
        let report: serde_json::Value = serde_json::from_slice(&program.output()?)?;
        // The frames of the login are left out, since most of them are not run.
        let [first, last] = [&report["range"][0], &report["frame"]].map(|it| it.as_f64());
        let frames = last.zip(first).map(|(last, first)| last - first).context("no frames")?;
        let [cost] = side_by_side(1, [program])?;
        let (seconds, each) = (cost.seconds, cost.seconds * 1e3 / frames);
        println!("| {name} | {frames} | {seconds:.1} s | {each:.2} |");
    }
    Ok(())
}
