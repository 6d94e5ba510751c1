//! Commands that hold fixtures and reference images to what is expected.

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {}
    }
}
