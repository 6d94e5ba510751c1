//! The command that opens the terminal workbench.

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {}
    }
}
