//! How a playlist is played.

use std::str::FromStr;
use std::time::Duration;

use acreplay_sim::FrameNumber;

use crate::Error;

/// Seconds of the session to a second of real time.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
#[display("{_0}x")]
pub struct Speed(f64);

impl Speed {
    pub(crate) const RECORDED: Self = Self(1.0);

    pub fn new(factor: f64) -> Option<Self> {
        (0.01..=10_000.0).contains(&factor).then_some(Self(factor))
    }

    pub fn factor(self) -> f64 {
        self.0
    }
}

/// `2`, `0.5` or `60x`.
impl FromStr for Speed {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let factor = text.trim_end_matches(['x', 'X']).parse().ok();
        factor.and_then(Self::new).ok_or_else(|| Error::Speed(text.to_owned()))
    }
}

/// Every duration here is real time, whatever the speed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub speed: Speed,
    /// The least time between packets. Without one, a login's burst overflows a client's socket.
    pub packet_gap: Duration,
    /// How long to wait for a client that is in portal space, or at a later character list.
    pub patience: Duration,
    /// How long a connected client may send nothing.
    pub silence_limit: Duration,
    /// From the start until the client must have entered the world.
    pub login_limit: Option<Duration>,
    /// From the start until playing must have ended.
    pub time_limit: Option<Duration>,
    /// Pause once each of these frames has been sent.
    pub pauses: Vec<FrameNumber>,
    /// How long to keep the client in the world after the last frame.
    pub linger: Duration,
    /// How far, on top of `patience`, the game clock is behind until the client has first left
    /// portal space. The retail client's clock never goes back, so it keeps a longer wait.
    pub clock_lead: Duration,
    /// For a client on a virtual clock: no time depends on when it answers. The world waits for
    /// [`Playback::enter_world`](crate::Playback::enter_world), a login's portal space lasts exactly
    /// `patience`, and a teleport's as long as it did in the session.
    #[doc(hidden)]
    pub lockstep: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            speed: Speed::RECORDED,
            packet_gap: Duration::from_millis(2),
            patience: Duration::from_secs(10),
            silence_limit: Duration::from_secs(60),
            login_limit: None,
            time_limit: None,
            pauses: Vec::new(),
            linger: Duration::ZERO,
            clock_lead: Duration::from_secs(600),
            lockstep: false,
        }
    }
}
