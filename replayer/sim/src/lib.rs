//! The deterministic client simulation: messages in, events and scenes out. No I/O.
//!
//! A [`Simulation`] is a pure function of its inputs, content and settings. A clone is a snapshot.

mod actor;
mod agenda;
mod calendar;
mod clock;
mod compose;
mod event;
mod inspect;
mod journal;
mod land;
mod library;
mod limits;
mod objects;
mod owner;
mod place;
mod prefetch;
mod random;
mod scene;
mod schedule;
mod settings;
mod silence;
mod simulation;
mod sky;
mod time;

pub use calendar::Date;
pub use event::*;
pub use inspect::{EmitterView, Gauges, ObjectView, Presence, SkyView};
pub use journal::{Digests, Subsystem};
#[doc(hidden)]
pub use land::layout_of;
pub use limits::Limit;
#[doc(hidden)]
pub use objects::{StandIn, subject};
pub use owner::{EventId, Owner, ParseOwnerError};
pub use scene::*;
pub use settings::{Rules, Settings, SettingsError, TimeOverride};
pub use simulation::{Input, Payload, Simulation};
pub use time::{FrameNumber, parse_seconds};

/// Raised whenever the same traffic, content and settings can give another digest. A run records
/// it, so that a correction to the model is not taken for a regression.
pub const MODEL_VERSION: u32 = 3;
