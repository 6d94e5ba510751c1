//! What a timeline marks.

use std::borrow::Cow;
use std::ops::Range;

use acreplay_replayer::Landmark;
use acreplay_sim::FrameNumber;

use crate::State;

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum TimelineMark {
    Difference,
    Burst,
    Teleport,
    Rehydration,
    /// Packets that the capture lacks.
    Lost,
    #[display("clock sync")]
    Sync,
}

impl State {
    /// The frames for a timeline to show, which stay `shown` until the cursor leaves them.
    pub fn timeline_span(&self, shown: Range<u64>) -> Range<u64> {
        let (window, cursor, span) =
            (self.side.index.window(), self.frame().0, self.cursor.span(self.length()));
        if shown.contains(&cursor) && shown.end - shown.start == span {
            return shown;
        }
        let start = cursor
            .saturating_sub(span / 2)
            .min(window.end.0.saturating_sub(span))
            .max(window.start.0);
        start..start + span
    }

    /// The most important first, each with its frames in order.
    pub fn timeline_marks(&self) -> Vec<(TimelineMark, Cow<'_, [FrameNumber]>)> {
        let of = |landmark| Some(self.side.index.landmarks().frames(landmark).into());
        let losses = self.side.index.losses();
        let gaps = losses.client.iter().chain(&losses.server);
        let mut lost = Vec::from_iter(gaps.map(|gap| FrameNumber::at_micros(gap.to_us)));
        lost.sort_unstable();
        let all = [
            (TimelineMark::Difference, self.difference_frames().map(Cow::from)),
            (TimelineMark::Burst, of(Landmark::Burst)),
            (TimelineMark::Teleport, of(Landmark::Teleport)),
            (TimelineMark::Rehydration, of(Landmark::Rehydration)),
            (TimelineMark::Lost, (!lost.is_empty()).then_some(lost.into())),
            (TimelineMark::Sync, of(Landmark::Sync)),
        ];
        all.into_iter().filter_map(|(mark, frames)| Some((mark, frames?))).collect()
    }
}
