//! Playing a session to another client.

mod command;
mod console;

pub(crate) use self::command::duration;
use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Serve(Box<command::Args>),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Serve(args) => command::run(&args),
        }
    }
}
