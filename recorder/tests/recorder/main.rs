//! Importing and recording, on real captures and on generated ones.

// A panic in a test's helper is that test's failure.
#![allow(clippy::unwrap_used, clippy::panic)]

mod capture;
mod containers;
mod credentials;
mod imperfect;
mod logs;
mod other_clients;
mod proxy;
mod real;
mod traffic;
