//! The terminal workbench: one frame cursor, and panes that show the session at that frame.
//!
//! `acreplay_workbench` holds the state and `input` changes it. `panes` draw it, with the parts in
//! `view`. Indexing and rendering run on threads of their own, so that no key waits for them.

mod error;
mod input;
mod painter;
mod panes;
mod terminal;
#[cfg(test)]
mod tests;
mod view;
mod workbench;

pub use error::Error;
pub use painter::Graphics;
#[doc(hidden)]
pub use painter::ask_terminal_graphics;
#[doc(hidden)]
pub use terminal::Companion;
pub use terminal::release_terminal;
pub use workbench::{Options, Workbench};
