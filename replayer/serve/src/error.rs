use std::io;
use std::net::SocketAddr;

use acreplay_sim::{FrameNumber, SettingsError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Session(#[from] acreplay_db::Error),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("there is nothing to serve: no player is in the world on frames {start}..{end}")]
    NoWorld { start: FrameNumber, end: FrameNumber },
    #[error(
        "the messages up to frame {frame} pass the limit of {limit} MiB; serve a shorter range"
    )]
    TooLarge { frame: FrameNumber, limit: usize },
    #[error("none of the {days} days from the recorded one has day group {group}")]
    NoSuchDay { group: u32, days: u32 },
    #[error("{0:?} is not a speed; give a number from 0.01 to 10000, where 1 is the recorded pace")]
    Speed(String),
    #[error("cannot listen on {address} and the port after it")]
    Listen { address: SocketAddr, source: io::Error },
}
