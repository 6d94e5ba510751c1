//! How far a playback has come, and how it ended.

use std::net::SocketAddr;

use acreplay_sim::FrameNumber;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    Listening,
    LoggingIn,
    Playing,
    /// For the client to leave portal space, or to choose its character again.
    Waiting,
    Paused,
    /// Everything is sent, and the client may still ask for it again.
    Finishing,
    Ended(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, derive_more::Display)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    #[display("played to the end")]
    Played,
    #[display("stopped")]
    Stopped,
    #[display("the client left")]
    ClientLeft,
    #[display("the client fell silent")]
    ClientSilent,
    #[display("no client entered the world in time")]
    LoginLimit,
    #[display("the time limit passed")]
    TimeLimit,
    /// Everything was sent, but the client never reported leaving the portal space of its login.
    #[display("the client never left its loading screen")]
    StillLoading,
    /// In lockstep: the client could not be made to go on.
    #[display("the client is stuck")]
    Stuck,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// `None` while it goes on.
    pub ending: Option<Ending>,
    /// The address that completed the handshake.
    pub client: Option<SocketAddr>,
    /// The client chose its character and entered the world.
    pub logged_in: bool,
    /// It reported leaving the portal space of its login.
    pub left_loading_screen: bool,
    /// It has not reported leaving the last portal space that it was waited for in.
    pub in_portal_space: bool,
    /// It asked to log off.
    pub logged_off: bool,
    /// The latest frame of the session that was reached.
    pub frame: FrameNumber,
    pub messages: u64,
    /// Sent to the client, with acknowledgements and resends.
    pub packets: u64,
    pub resent: u64,
    /// Asked for again when they were no longer kept.
    pub resends_refused: u64,
    pub waits_timed_out: u64,
    /// In the client's packets.
    pub bad_checksums: u64,
    /// Datagrams that were neither from the client nor part of a handshake.
    pub ignored: u64,
}
