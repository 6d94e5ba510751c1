//! Commands about game data.

mod export;
mod outline;
mod show;
mod verify;

use crate::Verdict;

/// Check, inspect and export game data (DAT files)
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  acreplay content verify --dats \"C:\\Turbine\\Asheron's Call\""
)]
pub(crate) enum Command {
    Verify(verify::Args),
    Show(show::Args),
    Export(export::Args),
}

pub(crate) fn run(command: &Command) -> anyhow::Result<Verdict> {
    match command {
        Command::Verify(args) => verify::run(args),
        Command::Show(args) => show::run(args),
        Command::Export(args) => export::run(args),
    }
}
