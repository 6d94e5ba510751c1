//! Compiles this crate a second time, as the shared library that the first one carries.
//!
//! `cargo install` installs only programs, so the library has to travel inside ours.

#![allow(clippy::print_stdout, reason = "it is how a build script talks to Cargo")]

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(preload)");
    let library = PathBuf::from(env::var("OUT_DIR")?).join("preload.so");
    let target = env::var("TARGET")?;
    if target != "x86_64-unknown-linux-gnu" {
        return Ok(std::fs::write(library, [])?);
    }
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["src/lib.rs", "--edition=2024", "--crate-type=cdylib", "--cfg=preload"]);
    rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Clto", "-Cstrip=debuginfo"]);
    // A cancelled thread unwinds through our frames.
    rustc.arg("-Cforce-unwind-tables");
    // We must start before any other library can start a thread, and call our own functions.
    rustc.arg("-Clink-arg=-Wl,-z,initfirst,-z,now,-Bsymbolic");
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    match rustc.args(["--target", &target, "-o"]).arg(library).status()? {
        status if status.success() => Ok(()),
        status => Err(format!("rustc ended with {status}").into()),
    }
}
