//! Scenes built by hand, whose right pixels follow from arithmetic.

// A panic in a test's helper is that test's failure.
#![allow(clippy::unwrap_used, clippy::panic)]

mod camera;
mod kit;
mod light;
mod order;
mod placeholders;
mod robustness;
mod surfaces;
mod terrain;
