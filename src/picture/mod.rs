//! Commands that draw.

mod destination;
mod keep;
mod render;
mod report;
mod video;

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Render(render::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Render(args) => render::run(&args),
        }
    }
}
