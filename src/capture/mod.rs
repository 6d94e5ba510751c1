//! Commands that bring traffic and other clients' logs into a session.

pub(crate) mod address;
mod attach;
mod cdb_script;
pub(crate) mod client;
mod import;
mod record;

use crate::Verdict;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Import(import::Args),
    Record(record::Args),
    Attach(attach::Args),
    CdbScript(cdb_script::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Import(args) => args.run(),
            Self::Record(args) => args.run(),
            Self::Attach(args) => args.run(),
            Self::CdbScript(_) => cdb_script::run(),
        }
    }
}
