//! `acreplay completions`

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Verdict, print};

/// Print a script that completes acreplay's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay completions bash > ~/.local/share/bash-completion/completions/acreplay\n  \
    acreplay completions powershell | Out-String | Invoke-Expression")]
pub(crate) struct Args {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    // Given stdout itself, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "acreplay", &mut script);
    print::text(String::from_utf8(script)?)?;
    Ok(Verdict::Fine)
}
