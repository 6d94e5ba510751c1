//! Drives a session through the simulation.
//!
//! A [`Replayer`] is a session with the content and settings chosen for it. It starts a [`Replay`]
//! to step through, or runs one to the end for a [`Report`].

mod bursts;
mod choices;
mod counts;
mod dispatch;
mod divergence;
mod error;
#[doc(hidden)]
pub mod fields;
pub mod index;
pub mod loss;
mod moment;
mod pack;
mod percentiles;
mod replay;
mod replayer;
mod run;
mod shrink;
#[doc(hidden)]
pub mod state;
mod stored;
mod summary;
mod timeline;
mod traffic;
mod trim;
pub mod why;

pub use bursts::{Burst, BurstFinder};
pub use choices::{Choices, ContentChoice, ContentOrigin};
pub use counts::Counts;
#[doc(hidden)]
pub use counts::{CountPair, CountSpan, Series};
pub use dispatch::{Dispatch, Dispatches, Function, HookTotals, per_minute};
pub use divergence::Divergence;
#[doc(hidden)]
pub use divergence::{KindCounts, RunComparison, RunFrame, StoredFrames, is_unmatched};
pub use error::{Error, Result};
pub use moment::{Landmark, Landmarks, Moment, MomentError, MomentRange};
pub use pack::Packed;
#[doc(hidden)]
pub use percentiles::Percentiles;
pub use replay::Replay;
pub use replayer::Replayer;
pub use run::{Report, RunOptions, StoredRun};
#[doc(hidden)]
pub use shrink::{Candidate, Judge, Size as SessionSize, Stage};
#[doc(hidden)]
pub use stored::json_object;
pub use stored::{Baseline, record_key, stored_event};
pub use summary::{Emitters, Objects, ScriptRequests, Summary};
#[doc(hidden)]
pub use timeline::{Question, Timeline};
pub use traffic::{Arrival, Traffic, WholeMessage};
pub use trim::{TrimOptions, Trimmed};
