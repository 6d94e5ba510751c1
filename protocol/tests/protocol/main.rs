//! The protocol on generated traffic. Real captures are tested where they are imported.

// A panic in a test's helper is that test's failure.
#![allow(clippy::unwrap_used, clippy::panic)]

mod decoder;
mod layouts;
mod messages;
