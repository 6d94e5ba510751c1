//! Replays Asheron's Call client sessions, and answers questions about any frame.
//!
//! A test can hold a scenario, a capture or a stored session to what must happen in it:
//!
//! ```
//! use acreplay::Session;
//!
//! let mut session = Session::from_scenario("fixtures/dungeon-return-over-25s.scenario.toml")?;
//!
//! // The sky is drawn for the 300 frames before the dungeon and the 541 after it.
//! assert_eq!(session.counts()?.total("GameSky::Draw"), Some(841));
//!
//! // Five objects are rebuilt on the way back.
//! let events = session.events("teleport:2..")?;
//! let rebuilt = events.iter().filter(|event| event.kind.to_string().contains("is rebuilt"));
//! assert_eq!(rebuilt.count(), 5);
//!
//! let why = session.why_object("end", "Guard")?;
//! assert!(why.summary.contains("is drawn"), "{why}");
//! # Ok::<(), acreplay::Error>(())
//! ```
//!
//! Moments and ranges are texts, as on the command line: `1234`, `3m10s`, `teleport:2+5s`, `1m..end`.
//! The answers are the command line's too, because both ask the same services.

mod library;

pub use acreplay_compare::diff::Diff;
pub use acreplay_render::{Camera, Options as PictureOptions, Picture, Pixels, Profile, Size};
pub use acreplay_replayer::why::Explanation;
pub use acreplay_replayer::{Choices, ContentChoice, Counts};
pub use acreplay_sim::{Event, EventId, EventKind, FrameNumber, Rules, Simulation};
pub use library::{Error, Result, Session};
