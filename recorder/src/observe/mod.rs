//! Observed runs: what another client says it did.

mod acdream;
mod hooks;
mod live;
mod observations;
mod probe;

pub use live::{Observer, ProbeListener};
