//! Observed runs: what another client says it did.

mod acdream;
mod cdb;
mod checkpoints;
mod frame_times;
mod hooks;
mod live;
mod logs;
mod observations;
mod probe;
mod reading;
mod state_probe;
mod states;
mod totals;

pub use cdb::cdb_script;
pub use live::{Observer, ProbeListener};
pub use logs::{Alignment, LogError, LogKind, Logs};
pub use states::{ClientState, ClientStates, ProbedObject, StatesError};
