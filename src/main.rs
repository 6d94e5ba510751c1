//! The command line: composes the crates and prints. One file per command, grouped by subject.

mod capture;
mod check;
mod compare;
mod completions;
mod content;
mod doctor;
mod drivers;
mod flags;
mod inspect;
mod interrupt;
mod output;
mod picture;
mod print;
mod profile;
mod progress;
mod replay;
mod serve;
mod session;
mod workbench;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

/// It is quicker than the systems' own, and its large pages keep a crowd's replay from stalling.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Record an Asheron's Call client session, replay it deterministically, and see what happened on
/// every frame.
#[derive(Parser)]
#[command(name = "acreplay", version, max_term_width = 100)]
#[command(after_help = "Examples:\n  \
    acreplay demo\n  \
    acreplay import evening.pcapng -o evening.acr\n  \
    acreplay tui evening.acr\n\n\
    Exit codes: 0 fine, 1 a difference or a failed check, 2 bad usage or input.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write a Chrome trace of where acreplay's own time goes
    #[arg(long, global = true, value_name = "FILE", help_heading = "Diagnostics")]
    profile_trace: Option<PathBuf>,
    /// Draw any pictures on the graphics adapter with this in its name; a wrong name lists them
    #[arg(long, global = true, env = "ACREPLAY_ADAPTER", value_name = "NAME")]
    #[arg(help_heading = "Graphics")]
    adapter: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    Demo(replay::demo::Args),
    Doctor(doctor::Args),
    Replay(replay::replay::Args),
    Stats(replay::stats::Args),
    Events(replay::events::Args),
    Trim(replay::trim::Args),
    Pack(replay::pack::Args),
    Import(capture::import::Args),
    Record(capture::record::Args),
    Attach(capture::attach::Args),
    CdbScript(capture::cdb_script::Args),
    Scenario(session::scenario::Args),
    Info(session::info::Args),
    Verify(session::verify::Args),
    Compact(session::compact::Args),
    Render(picture::render::Args),
    Tui(workbench::tui::Args),
    View(workbench::view::Args),
    Why(inspect::why::Args),
    Export(inspect::export::Args),
    Sql(inspect::sql::Args),
    Check(check::check::Args),
    #[command(subcommand)]
    Corpus(check::corpus::Command),
    Diff(Box<compare::diff::Args>),
    Bisect(Box<compare::bisect::Args>),
    Shrink(compare::shrink::Args),
    Serve(Box<serve::command::Args>),
    Preset(serve::preset::Args),
    #[command(subcommand)]
    Content(content::Command),
    Completions(completions::Args),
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
        interrupt::watch()?;
        acreplay_render::choose_adapter(cli.adapter.as_deref());
        let (name, flags) = matches.subcommand().unzip();
        let force = flags.is_some_and(|flags| matches!(flags.try_get_one("force"), Ok(Some(true))));
        if let Some((trace, flags)) = cli.profile_trace.as_ref().zip(flags) {
            let others = flags.ids().filter(|id| *id != "profile_trace");
            let mut values = others.filter_map(|id| flags.get_raw(id.as_str())).flatten();
            values.try_for_each(|value| output::ensure_not_input(trace, value.as_ref()))?;
        }
        let profile = profile::start(cli.profile_trace.as_deref(), force)?;
        let verdict = tracing::info_span!("command", name).in_scope(|| cli.command.run());
        let written = profile.finish();
        verdict.and_then(|verdict| written.map(|()| verdict))
    }
}

impl Command {
    fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Demo(args) => replay::demo::run(&args),
            Self::Doctor(args) => doctor::run(&args),
            Self::Replay(args) => replay::replay::run(&args),
            Self::Stats(args) => replay::stats::run(&args),
            Self::Events(args) => replay::events::run(&args),
            Self::Trim(args) => replay::trim::run(&args),
            Self::Pack(args) => replay::pack::run(&args),
            Self::Import(args) => args.run(),
            Self::Record(args) => args.run(),
            Self::Attach(args) => args.run(),
            Self::CdbScript(args) => capture::cdb_script::run(&args),
            Self::Scenario(args) => session::scenario::run(&args),
            Self::Info(args) => session::info::run(&args),
            Self::Verify(args) => session::verify::run(&args),
            Self::Compact(args) => session::compact::run(&args),
            Self::Render(args) => picture::render::run(&args),
            Self::Tui(args) => workbench::tui::run(args),
            Self::View(args) => workbench::view::run(args),
            Self::Why(args) => inspect::why::run(&args),
            Self::Export(args) => inspect::export::run(&args),
            Self::Sql(args) => inspect::sql::run(&args),
            Self::Check(args) => check::check::run(&args),
            Self::Corpus(command) => check::corpus::run(&command),
            Self::Diff(args) => compare::diff::run(&args),
            Self::Bisect(args) => Ok(compare::bisect::run(&args)),
            Self::Shrink(args) => compare::shrink::run(&args),
            Self::Serve(args) => serve::command::run(&args),
            Self::Preset(args) => serve::preset::run(&args),
            Self::Content(command) => content::run(&command),
            Self::Completions(args) => completions::run(&args),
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
    #[cfg(windows)]
    if interrupt::sweeper::work() {
        return ExitCode::SUCCESS;
    }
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

#[test]
fn every_example_in_the_help_parses() {
    let mut commands = vec![Cli::command()];
    let mut examples = 0;
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().cloned());
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        for line in help.lines().map(|line| line.trim().trim_start_matches("git bisect run ")) {
            // A host's name would be looked up.
            let line = line.replace('\\', "/").replace("play.example.org", "127.0.0.1");
            let words = shlex::split(&line).unwrap_or_default();
            if words.first().is_some_and(|word| word == "acreplay") {
                let words = words.iter().take_while(|word| !["|", ">"].contains(&word.as_str()));
                assert_eq!(Cli::try_parse_from(words).err().map(|it| it.to_string()), None);
                examples += 1;
            }
        }
    }
    assert!(examples > 30);
}
