//! Commands that hold fixtures and reference images to what is expected.

#[expect(clippy::module_inception, reason = "one file per command")]
mod check;

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Check(args) => check::run(&args),
        }
    }
}
