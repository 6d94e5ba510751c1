//! What a run showed about one expectation, before it is judged.

use std::ops::Range;

use acreplay_replayer::Series;

#[derive(Clone, Debug, Default)]
pub(super) struct Measurement {
    /// The frames looked at: one, for a claim about a moment. `None` if a log does not say.
    pub(super) range: Option<Range<u64>>,
    /// One for each of the claim's subjects.
    pub(super) series: Vec<Series>,
    pub(super) gauge: Option<f64>,
    pub(super) digest: String,
}

/// Or why nothing could be measured, which fails the expectation.
pub(super) type Measured = Result<Measurement, String>;

impl Measurement {
    pub(super) fn frames(&self) -> Result<u64, String> {
        let frames = self.range.as_ref().map(|range| range.end - range.start);
        frames.ok_or_else(|| "the run does not say how long it lasted".to_owned())
    }
}
