//! Records, their container and the built-in world, through the public API.

// A panic in a test's helper is that test's failure.
#![allow(clippy::unwrap_used, clippy::panic)]

mod cache;
mod codec;
mod container;
mod damaged_files;
mod samples;
mod terrain;
mod world;
