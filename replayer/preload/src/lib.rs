//! The library that is preloaded into a client to run it in lockstep, and what it says to us.
//!
//! As an ordinary crate this is only [`wire`] and the bytes of the library. `build.rs` compiles
//! `inside` into those bytes. It has no allocator, and uses nothing of the client's but its C library.

#![doc(hidden)]
#![no_std]

#[cfg(any(preload, all(clippy, target_os = "linux", target_arch = "x86_64")))]
#[allow(unsafe_code, reason = "it takes over the system calls of another program")]
mod inside;
pub mod wire;

/// Empty on a system that lockstep does not run on.
#[cfg(not(preload))]
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));
