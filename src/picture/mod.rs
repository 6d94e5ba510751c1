//! Commands that draw.

mod destination;
mod drivers;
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
        // SAFETY: this is the first thing that a command does, so there is no other thread yet.
        #[allow(unsafe_code)]
        unsafe {
            drivers::prepare();
        }
        match self {
            Self::Render(args) => render::run(&args),
        }
    }
}
