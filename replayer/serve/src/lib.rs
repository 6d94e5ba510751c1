//! Plays a session to another client, as if from a live server.
//!
//! A [`Playlist`] is what to send and when. A [`Playback`] plays one to one client and does no
//! I/O. A [`Server`] gives a playback its sockets.

mod error;
mod link;
mod login;
mod options;
mod playback;
mod playhead;
mod playlist;
mod report;
mod server;

pub use error::{Error, Result};
pub use options::{Options, Speed};
pub use playback::Playback;
pub use playlist::{Playlist, Selection, Supplied};
pub use report::{Ending, Phase, Report};
pub use server::Server;

/// The earlier name of [`Phase`].
pub use report::Phase as Stage;

#[deprecated(note = "renamed to `Playback`")]
pub type Performance<'a> = Playback<'a>;
#[doc(hidden)]
pub use playlist::Delivered;
