//! What the library and the harness send each other over a Unix socket.
//!
//! The library sends a [`Report`] and waits. The harness answers each [`Report::Idle`] with a
//! [`Grant`]. Times are nanoseconds on the client's clock, from the start of its process.

/// Holds `PORT:PATH`: the game server's port, or 0 if there is none, and the harness's socket.
pub const VARIABLE: &str = "ACREPLAY_LOCKSTEP";
pub const NEVER: u64 = u64::MAX;

/// When a frame starts, at 60 a second.
pub const fn frame_start(frame: u64) -> u64 {
    (frame as u128 * 1_000_000_000 / 60) as u64
}

/// The first frame that starts after a time.
pub const fn frame_after(time: u64) -> u64 {
    ((time as u128 + 1) * 60).div_ceil(1_000_000_000) as u64
}

pub type Bytes = [u8; 56];

fn encode(words: [u64; 7]) -> Bytes {
    core::array::from_fn(|at| words[at / 8].to_le_bytes()[at % 8])
}

fn decode(bytes: &Bytes) -> [u64; 7] {
    core::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]))
}

/// Bits of [`Idle::findings`].
pub mod finding {
    pub const STARTS_PROGRAMS: u64 = 1;
    pub const CONNECTS_ELSEWHERE: u64 = 1 << 1;
    pub const REAL_TIMER: u64 = 1 << 2;
    pub const REMOTE_DISPLAY: u64 = 1 << 3;
    pub const READS_PIXELS: u64 = 1 << 4;
    pub const UNKNOWN_FORMAT: u64 = 1 << 5;
}

/// No thread can run until the clock moves or a datagram comes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Idle {
    pub now: u64,
    /// How many it has presented in all.
    pub pictures: u64,
    /// How many more datagrams fit in its socket.
    pub room: u64,
    pub findings: u64,
    /// When the thread that presents, or else the first thread, began to wait for another thread
    /// without a timeout. [`NEVER`] if it is not waiting so.
    pub blocked_since: u64,
    /// Every thread is waiting so.
    pub deadlocked: bool,
}

/// How the four bytes of a pixel are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Rgba,
    Bgra,
    /// The bottom row comes first.
    RgbaUpwards,
    /// Ten bits each, red in the lowest.
    Rgb10,
    Bgr10,
}

#[derive(Clone, Copy, Debug)]
pub enum Report {
    Idle(Idle),
    /// Its pixels follow.
    Picture {
        width: u32,
        height: u32,
        layout: Layout,
    },
}

impl Report {
    pub fn encode(self) -> Bytes {
        encode(match self {
            Self::Idle(Idle { now, pictures, room, findings, blocked_since, deadlocked }) => {
                [0, now, pictures, room, findings, blocked_since, deadlocked.into()]
            }
            Self::Picture { width, height, layout } => {
                [1, width.into(), height.into(), layout as u64, 0, 0, 0]
            }
        })
    }

    pub fn decode(bytes: &Bytes) -> Option<Self> {
        use Layout::{Bgr10, Bgra, Rgb10, Rgba, RgbaUpwards};
        Some(match decode(bytes) {
            [0, now, pictures, room, findings, blocked_since, deadlocked] => {
                let deadlocked = deadlocked != 0;
                Self::Idle(Idle { now, pictures, room, findings, blocked_since, deadlocked })
            }
            [1, width, height, layout, ..] => Self::Picture {
                width: width.try_into().ok()?,
                height: height.try_into().ok()?,
                layout: *[Rgba, Bgra, RgbaUpwards, Rgb10, Bgr10].get(layout as usize)?,
            },
            _ => return None,
        })
    }
}

/// Lets the client run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grant {
    /// Its clock is first moved forward to this.
    pub from: u64,
    /// It reports again when its clock gets here. Deadlines at this very time wait for the next
    /// grant, so that a frame's datagrams are read before the frame begins.
    pub until: u64,
    /// When it changes, the sources of randomness start again.
    pub seed: u64,
    pub skips_drawing: bool,
    /// Send the next picture that is presented.
    pub wants_picture: bool,
}

impl Grant {
    pub fn encode(self) -> Bytes {
        let Self { from, until, seed, skips_drawing, wants_picture } = self;
        encode([from, until, seed, skips_drawing.into(), wants_picture.into(), 0, 0])
    }

    pub fn decode(bytes: &Bytes) -> Self {
        let [from, until, seed, skips, wants, ..] = decode(bytes);
        Self { from, until, seed, skips_drawing: skips != 0, wants_picture: wants != 0 }
    }
}
