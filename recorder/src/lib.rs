//! Turns game traffic into sessions.
//!
//! Every datagram, whatever its source, reaches a session through a [`Recorder`], which keeps
//! credentials off the disk.

mod recorder;
mod redact;

pub use recorder::{Recorder, route_of};
