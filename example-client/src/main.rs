//! A small Asheron's Call client to try acreplay with.
//!
//! It is an ordinary program: it has threads, reads the wall clock and takes its randomness from
//! the system. Of acreplay it uses only the packet and message types.

mod clock;
mod draw;
mod effects;
mod faults;
mod frame_times;
mod game;
mod loader;
mod login;
mod models;
mod net;
mod options;
#[allow(unreachable_pub)]
#[path = "../../probes/probe.rs"]
mod probe;
mod window;
mod world;

use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;

use game::Game;
use options::Options;

/// The client draws at most 60 frames a second.
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

fn main() -> ExitCode {
    let options = Options::parse();
    let result = if options.blind { run_blind(&options) } else { window::run(&options) };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("example-client: error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_blind(options: &Options) -> Result<()> {
    let mut game = Game::start(options)?;
    loop {
        let now = Instant::now();
        if let ControlFlow::Break(()) = game.update(now)? {
            return Ok(());
        }
        std::thread::sleep(FRAME.saturating_sub(now.elapsed()));
    }
}
