//! Runs a game client and returns what was observed of it. Nothing here prints or judges.
//!
//! A [`Launch`] says how to start a [`Client`]. [`serve`] plays a session to it, on a [`Clock`].
//! The result is an [`Observed`] run, which can be stored in a session and compared.

mod client;
mod clock;
mod process;
mod serving;
mod traffic;

use std::io;

pub use client::{Client, Launch, Observed};
pub use clock::{Clock, WallClock};
pub use process::{Echo, Stream};
pub use serving::{Served, serve};
pub use traffic::TrafficRecorder;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot start {0}")]
    Start(String, #[source] io::Error),
    #[error("cannot listen on {0} for probes")]
    Probes(std::net::SocketAddr, #[source] io::Error),
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
}
