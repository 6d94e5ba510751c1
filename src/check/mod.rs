//! Commands that hold fixtures and reference images to what is expected.

#[expect(clippy::module_inception, reason = "one file per command")]
mod check;
mod corpus;

use std::fmt::Display;

use anyhow::Result;
use serde::Serialize;

use crate::{Verdict, print};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Check(check::Args),
    #[command(subcommand)]
    Corpus(corpus::Command),
}

impl Command {
    pub(crate) fn run(self) -> Result<Verdict> {
        match self {
            Self::Check(args) => check::run(&args),
            Self::Corpus(command) => corpus::run(&command),
        }
    }
}

/// A closed pipe does not turn a failure into a pass.
fn report(report: &(impl Display + Serialize), json: bool, passes: bool) -> Result<Verdict> {
    let printed = if json { print::json(report) } else { print::text(report) };
    if passes { Ok(printed.map(|()| Verdict::Fine)?) } else { Ok(Verdict::Failed) }
}
