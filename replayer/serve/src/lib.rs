//! Plays a session to another client, as if from a live server.
//!
//! A [`Playlist`] is what to send and when. A [`Performance`] plays one to one client and does no
//! I/O. A [`Server`] gives a performance its sockets and its clock.

mod error;
mod link;
mod login;
mod options;
mod performance;
mod playhead;
mod playlist;
mod report;
mod server;

pub use error::{Error, Result};
pub use options::{Options, Speed};
pub use performance::Performance;
pub use playlist::{Playlist, Selection};
pub use report::{Ending, Report, Stage};
pub use server::Server;
