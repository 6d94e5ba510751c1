//! The command that opens the terminal workbench.

pub(crate) mod tui;

use std::io::{IsTerminal, stdin, stdout};

use acreplay_replayer::Replayer;
use acreplay_tui::{Options, Workbench};
use anyhow::Result;

use crate::{Verdict, progress};

/// Whether there is a terminal for the workbench to draw on and take keys from.
pub(crate) fn has_terminal() -> bool {
    let dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    stdin().is_terminal() && stdout().is_terminal() && !dumb
}

/// Shows a session until the user quits.
pub(crate) fn open(replayer: Replayer, options: Options) -> Result<Verdict> {
    progress::close();
    Workbench::new(replayer, options)?.run()?;
    Ok(Verdict::Fine)
}
