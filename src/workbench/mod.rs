//! The commands that open the terminal workbench and the window.

pub(crate) mod tui;
pub(crate) mod view;

use std::io::{IsTerminal, stdin, stdout};

use acreplay_replayer::{Moment, Replayer};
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

/// Refuses a moment outside the session. A landmark costs a replay to find, so a front end looks
/// for that as it indexes.
fn check_start(replayer: &Replayer, at: Option<&Moment>) -> Result<()> {
    let at = at.filter(|moment| !moment.needs_landmarks());
    Ok(at.map(|moment| replayer.frame_at(moment)).transpose().map(drop)?)
}
