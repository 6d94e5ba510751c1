//! The deterministic client simulation: messages in, events and scenes out. No I/O.
#![allow(dead_code)]

mod owner;
mod scene;
mod time;

pub use owner::{EventId, Owner, ParseOwnerError};
pub use scene::*;
pub use time::FrameNumber;
