//! Turns game traffic into sessions.
//!
//! Every datagram, whatever its source, reaches a session through a [`Recorder`], which keeps
//! credentials off the disk. [`import`] feeds one from capture files.

mod import;
mod observe;
mod recorder;
mod redact;
mod udp;

pub use import::{
    ClientAddress, ClientSeen, Contents, ImportError, ImportOptions, ImportReport, import,
};
pub use observe::{Observer, ProbeListener};
pub use recorder::{Recorder, route_of};
pub use udp::bind_port_pair;
