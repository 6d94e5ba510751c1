//! The command line: composes the crates and prints. One file per command, grouped by subject.

mod capture;
mod content;
mod output;
mod picture;
mod print;
mod replay;
mod serve;
mod session;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Record an Asheron's Call client session, replay it deterministically, and see what happened on
/// every frame.
#[derive(Parser)]
#[command(name = "acreplay", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Replay(replay::Command),
    #[command(flatten)]
    Capture(capture::Command),
    #[command(flatten)]
    Session(session::Command),
    #[command(flatten)]
    Picture(picture::Command),
    #[command(flatten)]
    Serve(serve::Command),
    #[command(flatten)]
    Content(content::Command),
}

/// How a command that ran to its end turned out. An error is exit code 2.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Fine,
    /// A difference or a failed check: exit code 1.
    Failed,
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Replay(command) => command.run(),
        Command::Capture(command) => command.run(),
        Command::Session(command) => command.run(),
        Command::Picture(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Content(command) => command.run(),
    };
    match result {
        Ok(Verdict::Fine) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(error) if print::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            print::error(&error);
            ExitCode::from(2)
        }
    }
}
