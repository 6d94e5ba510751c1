//! The `acreplay` binary, run as a user would run it.

// A panic in a test's helper is that test's failure.
#![allow(clippy::unwrap_used, clippy::panic)]

mod capture;
mod check;
mod check_client;
mod compare;
mod content;
mod doctor;
mod example;
mod faults;
mod help;
mod inspect;
mod kept;
mod library;
mod live;
mod lockstep;
mod picture;
mod probes;
mod released_api;
mod replay;
mod retail;
mod sandbox;
mod serve;
mod session;
mod tutorial;
mod window;
mod workbench;
