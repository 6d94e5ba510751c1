//! Says so when a lost packet could be the cause of an answer.

use acreplay_db::{Gap, Losses};
use acreplay_sim::FrameNumber;

use super::Explanation;
use crate::loss::Lost;

/// Which lost packets could have changed an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dependence {
    /// Those of the server from this frame on. An earlier one was superseded.
    pub(super) server_since: Option<FrameNumber>,
    /// Those of the client from this frame on, which may have held the player's position.
    pub(super) client_since: Option<FrameNumber>,
}

impl Dependence {
    /// Any packet of the server could have mattered.
    pub(super) const ON_SERVER: Self =
        Self { server_since: Some(FrameNumber(0)), client_since: None };
}

impl Explanation {
    /// Adds a note for each sender whose lost packets could have changed this answer.
    pub fn note_losses(&mut self, losses: &Losses) {
        let Dependence { server_since, client_since } = self.dependence;
        for (sender, gaps, since) in
            [("server", &losses.server, server_since), ("client", &losses.client, client_since)]
        {
            let matters = |gap: &&Gap| {
                let Lost { from, to, .. } = Lost::in_gap(gap);
                from <= self.frame && since.is_some_and(|since| since <= to)
            };
            if let Some(lost) = Lost::in_gaps(gaps.iter().filter(matters)) {
                self.note(format!("of what the {sender} sent, {lost}, which could be the cause"));
            }
        }
    }
}
