//! Drives a session through the simulation.
//!
//! A [`Replayer`] is a session with the content and settings chosen for it. It starts a [`Replay`]
//! to step through, or runs one to the end for a [`Report`].

mod bursts;
mod choices;
mod dispatch;
mod error;
pub mod index;
pub mod loss;
mod moment;
mod pack;
mod replay;
mod replayer;
mod run;
mod stored;
mod summary;
mod traffic;
mod trim;
pub mod why;

pub use bursts::{Burst, BurstFinder};
pub use choices::{Choices, ContentChoice, ContentOrigin};
pub use dispatch::{Dispatch, Dispatches, Function, HookTotals, per_minute};
pub use error::{Error, Result};
pub use moment::{Landmark, Landmarks, Moment, MomentError, MomentRange};
pub use pack::Packed;
pub use replay::Replay;
pub use replayer::Replayer;
pub use run::{Report, RunOptions, StoredRun};
pub use stored::{Baseline, Divergence, stored_event};
pub use summary::{Emitters, Objects, ScriptRequests, Summary};
pub use traffic::{Arrival, Traffic, WholeMessage};
pub use trim::{TrimOptions, Trimmed};
