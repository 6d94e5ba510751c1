//! Commands about game data.

mod export;
mod outline;
mod show;
mod verify;

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Check, inspect and export game data (DAT files)
    #[command(
        after_help = "Example:\n  acreplay content verify --dats \"C:\\Turbine\\Asheron's Call\""
    )]
    Content {
        #[command(subcommand)]
        action: Action,
    },
}

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    Verify(verify::Args),
    Show(show::Args),
    Export(export::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        let Self::Content { action } = self;
        match action {
            Action::Verify(args) => verify::run(&args),
            Action::Show(args) => show::run(&args),
            Action::Export(args) => export::run(&args),
        }
    }
}
