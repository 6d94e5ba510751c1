//! What went over the wire, as it is stored.

use std::net::SocketAddr;

/// Microseconds since 1970, UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnixMicros(pub i64);

/// Microseconds after the session's origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Micros(pub u64);

impl Micros {
    /// The latest time that a session can hold.
    pub const MAX: Self = Self(i64::MAX as u64);

    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }

    /// The first 60 Hz frame at or after this time.
    pub fn frame(self) -> u64 {
        (u128::from(self.0) * 60).div_ceil(1_000_000) as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sender {
    Client,
    Server,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datagram {
    /// Its place in the session, from 0.
    pub index: u64,
    pub time: Micros,
    pub sender: Sender,
    pub client: SocketAddr,
    pub server: SocketAddr,
    /// The UDP payload.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClockSync {
    /// The index of the datagram that carried it.
    pub datagram: u64,
    pub time: Micros,
    pub sender: Sender,
    /// The game's clock, in seconds.
    pub server_time: f64,
}
