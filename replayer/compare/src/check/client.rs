//! What a check needs of whoever runs the client.

use std::path::Path;

use acreplay_db::Run;
use acreplay_replayer::Replayer;
use acreplay_sim::FrameNumber;

pub trait Client: Sync {
    /// Serves the session, and stores the run in a new copy of it at `copy`. An error says why the
    /// client cannot be run at all.
    fn play(&self, replayer: &Replayer, wanted: &Wanted, copy: &Path) -> Result<Played, String>;

    /// How many runs a fixture may take to pass.
    fn runs(&self) -> u32;
}

#[derive(Default)]
pub struct Wanted {
    pub shots: Vec<FrameNumber>,
    pub frame_times: bool,
}

pub struct Played {
    /// Its pictures are called `frame-NNNNNN.png`.
    pub run: Run,
    /// Why nothing of the run can be judged: one line, and then any details.
    pub failure: Option<String>,
    /// The same for scripts, if it is a crash or a hang.
    pub crash: Option<serde_json::Value>,
    /// Why a shot is missing.
    pub no_picture: Option<String>,
    pub notes: Vec<String>,
}
