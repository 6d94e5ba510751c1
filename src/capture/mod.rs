//! Commands that bring traffic and other clients' logs into a session.

pub(crate) mod client;
mod import;

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Import(import::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Import(args) => args.run(),
        }
    }
}
