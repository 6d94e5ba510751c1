//! `acreplay tui`

use std::path::PathBuf;

use acreplay_replayer::Moment;
use acreplay_tui::{Graphics, Options, Workbench};
use acreplay_window::{Activity, Window};
use anyhow::{Result, ensure};

use crate::replay::Flags;
use crate::{Verdict, progress};

/// Step through a session in the terminal, and ask why things happened
#[derive(clap::Args)]
#[command(after_help = "Press ? in the workbench for its keys.\n\nExamples:\n  \
    acreplay tui storm.acr --at burst:1\n  acreplay tui good.acr bad.acr")]
pub(crate) struct Args {
    /// It may still be recording
    session: PathBuf,
    /// A second session, to line up with the first and find where they differ
    other: Option<PathBuf>,
    /// Start here: a frame (1234), a time (3m10s) or a landmark (teleport:2, burst:1+3s)
    #[arg(long, value_name = "MOMENT")]
    at: Option<Moment>,
    /// How to show pictures: auto, kitty, sixel, iterm2, blocks, text or off
    #[arg(long, env = "ACREPLAY_GRAPHICS", value_name = "KIND", default_value = "auto")]
    graphics: Graphics,
    /// Also open the window of `view`, on the same playhead
    #[arg(long)]
    window: bool,
    #[command(flatten)]
    replay: Flags,
}

pub(crate) fn run(args: Args) -> Result<Verdict> {
    let replayer = args.replay.open(&args.session)?;
    let mut options = Options::default();
    options.other = args.other.map(|other| args.replay.open(&other)).transpose()?;
    super::check_start(&replayer, args.at.as_ref())?;
    (options.at, options.graphics) = (args.at, args.graphics);
    ensure!(
        super::has_terminal(),
        "`tui` needs a terminal for its input and output; `replay`, `stats`, `events` and `why` \
         print the same facts as text"
    );
    if !args.window {
        return super::open(replayer, options);
    }
    let runs = Vec::from_iter([&replayer].into_iter().chain(&options.other));
    let window_options = super::view::window_options(&runs, &args.replay)?;
    progress::close();
    let mut workbench = Workbench::new(replayer, options)?;
    let mut window = Window::open(window_options, workbench.state_mut())?;
    workbench.run_beside(Some(Box::new(move |state, is_stale, wait| {
        match window.pump(state, is_stale, Some(wait)) {
            Ok(Activity::Closed) => None,
            Ok(activity) => Some(activity == Activity::Acted),
            Err(error) => {
                state.notice = Some(error.to_string());
                None
            }
        }
    })))?;
    Ok(Verdict::Fine)
}
