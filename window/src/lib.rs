//! The native window: the cursor's frame as a picture to fly through, over a timeline.
//!
//! `acreplay_workbench` holds the state that it shares with the terminal, and `viewer` the rest.
//! `panels` draw both with egui, and `native` and `screen` put that on a display.

#![doc(hidden)]

mod command;
mod flight;
mod keys;
mod native;
mod painting;
mod panels;
mod screen;
mod viewer;

use acreplay_db::Run;
use acreplay_render::Backend;

pub use self::native::{Activity, Window};

pub struct Options {
    /// The profile, overlays and hidden regions to start with.
    pub picture: acreplay_render::Options,
    /// Pictures keep the size of `picture`, and are scaled to fit.
    pub has_fixed_size: bool,
    pub backend: Backend,
    /// For each run, its session and the flags with which `render` replays it.
    pub render_arguments: Vec<Vec<String>>,
    /// An observed run of the first session, whose screenshots are set against the model.
    pub client: Option<Run>,
    /// Also gets whatever is copied.
    pub on_copy: fn(&str),
}

const INSTEAD: &str = "`acreplay tui` shows a session in a terminal, and `acreplay render` writes \
    its pictures to files";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open a window: {0}. {INSTEAD}")]
    NoDisplay(String),
    #[error("cannot draw in the window: {0}. {INSTEAD}")]
    Graphics(String),
    #[error("the {0} thread has crashed")]
    Crashed(&'static str),
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
}
