//! Commands about a session file itself.

mod compact;
mod info;
mod scenario;
mod secrets;
mod verify;

pub(crate) use self::secrets::without_secrets;
use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Scenario(scenario::Args),
    Info(info::Args),
    Verify(verify::Args),
    Compact(compact::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Scenario(args) => scenario::run(&args),
            Self::Info(args) => info::run(&args),
            Self::Verify(args) => verify::run(&args),
            Self::Compact(args) => compact::run(&args),
        }
    }
}
