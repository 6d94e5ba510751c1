//! The simulation, fed messages and content that each test makes for itself.

// A panic in a test's helper is that test's failure.
#![allow(clippy::unwrap_used, clippy::panic)]

mod clock;
mod emitters;
mod forgetting;
mod hooks;
mod light;
mod motion;
mod objects;
mod particles;
mod player;
mod properties;
mod records;
mod rig;
mod scripts;
mod sky_objects;
mod statics;
mod streaming;
mod wire;
