//! The command line: composes the crates and prints. One file per command, grouped by subject.

mod capture;
mod check;
mod compare;
mod content;
mod drivers;
mod inspect;
mod output;
mod picture;
mod print;
mod profile;
mod replay;
mod serve;
mod session;
mod workbench;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

/// Record an Asheron's Call client session, replay it deterministically, and see what happened on
/// every frame.
#[derive(Parser)]
#[command(name = "acreplay", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write a Chrome trace of where acreplay's own time goes
    #[arg(long, global = true, value_name = "FILE", help_heading = "Diagnostics")]
    profile_trace: Option<PathBuf>,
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
    Workbench(workbench::Command),
    #[command(flatten)]
    Inspect(inspect::Command),
    #[command(flatten)]
    Check(check::Command),
    #[command(flatten)]
    Compare(compare::Command),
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
    /// For `bisect`, whose exit codes are those of `git bisect run`.
    Exit(u8),
}

impl Cli {
    fn run(matches: &ArgMatches) -> anyhow::Result<Verdict> {
        let cli = Self::from_arg_matches(matches)?;
        let (name, flags) = matches.subcommand().unzip();
        let force = flags.is_some_and(|flags| matches!(flags.try_get_one("force"), Ok(Some(true))));
        let profile = profile::start(cli.profile_trace.as_deref(), force)?;
        let verdict = tracing::info_span!("command", name).in_scope(|| cli.command.run());
        let written = profile.finish();
        verdict.and_then(|verdict| written.map(|()| verdict))
    }
}

impl Command {
    fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Replay(command) => command.run(),
            Self::Capture(command) => command.run(),
            Self::Session(command) => command.run(),
            Self::Picture(command) => command.run(),
            Self::Workbench(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Content(command) => command.run(),
        }
    }
}

/// `git bisect run` would take exit code 2 as a verdict on the commit; from 128 on it stops.
fn error_code() -> u8 {
    let matches = Cli::command().ignore_errors(true).try_get_matches();
    let bisecting = matches.is_ok_and(|matches| matches.subcommand_name() == Some("bisect"));
    if bisecting { 128 } else { 2 }
}

fn main() -> ExitCode {
    // SAFETY: there is no other thread yet.
    #[allow(unsafe_code)]
    unsafe {
        drivers::prepare();
    }
    let matches = match Cli::command().try_get_matches() {
        Ok(matches) => matches,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(if usage.use_stderr() { error_code() } else { 0 });
        }
    };
    ExitCode::from(match Cli::run(&matches) {
        Ok(Verdict::Fine) => 0,
        Ok(Verdict::Failed) => 1,
        Ok(Verdict::Exit(code)) => code,
        Err(error) if print::is_closed_pipe(&error) => 0,
        Err(error) => {
            print::error(&error);
            error_code()
        }
    })
}
