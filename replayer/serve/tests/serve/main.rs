//! Playbacks in simulated time, heard through the project's own decoder and simulation.

// A panic in a test's helper is that test's failure.
#![allow(clippy::unwrap_used, clippy::panic)]

mod client;
mod clock;
mod link;
mod world;
