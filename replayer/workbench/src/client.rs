//! What a client said of its objects, beside the model's. The rule is that of `diff`.

use acreplay_db::Run;
use acreplay_protocol::Guid;
use acreplay_replayer::state::{
    self, ClientStates, MismatchKind, ObjectState, StateComparison, StateOptions,
};
use acreplay_replayer::{Replayer, Result};
use acreplay_sim::FrameNumber;

pub struct Client {
    /// The name of its run.
    pub run: String,
    /// The frames on which some object begins to differ.
    pub partings: Vec<FrameNumber>,
    states: ClientStates,
    comparison: StateComparison,
}

/// The client's latest state up to a frame.
pub struct ClientView<'a> {
    state: state::ClientState,
    comparison: &'a StateComparison,
}

impl Client {
    /// That of the newest run with state probes.
    pub(crate) fn among(replayer: &Replayer, runs: &[Run]) -> Result<Option<Self>> {
        let Some(run) = runs.iter().rfind(|run| run.events > 0) else { return Ok(None) };
        let states = ClientStates::stored(replayer.session(), run)?;
        let comparison =
            state::compare(replayer, (replayer.session(), run), &StateOptions::default())?;
        Ok(states.zip(comparison).map(|(states, comparison)| {
            let mut partings =
                Vec::from_iter(comparison.mismatches.iter().map(|it| it.first_frame));
            partings.dedup();
            Self { run: run.name.clone(), partings, states, comparison }
        }))
    }

    /// `None` before its first state.
    pub fn at(&self, frame: FrameNumber) -> Option<ClientView<'_>> {
        Some(ClientView { state: self.states.at(frame.0)?, comparison: &self.comparison })
    }
}

impl ClientView<'_> {
    pub fn frame(&self) -> FrameNumber {
        FrameNumber(self.state.frame)
    }

    pub fn known(&self) -> usize {
        self.state.objects.len()
    }

    pub fn object(&self, guid: Guid) -> ObjectState {
        ObjectState::in_client(&self.state, guid)
    }

    pub fn mismatch(&self, guid: Guid) -> Option<MismatchKind> {
        self.comparison.mismatches_on(self.frame()).find(|it| it.guid == guid).map(|it| it.kind)
    }
}
