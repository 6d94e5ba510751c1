//! Commands that find where two runs part.

mod bisect;
mod diff;
mod flags;

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Diff(Box<diff::Args>),
    Bisect(Box<bisect::Args>),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Diff(args) => diff::run(&args),
            Self::Bisect(args) => Ok(bisect::run(&args)),
        }
    }
}
