//! Observed runs: what another client says it did.

mod acdream;
mod cdb;
mod frame_times;
mod hooks;
mod live;
mod logs;
mod observations;
mod probe;
mod reading;
mod totals;

pub use cdb::cdb_script;
pub use live::{Observer, ProbeListener};
pub use logs::{Alignment, LogError, LogKind, Logs};
