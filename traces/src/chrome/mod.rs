//! The session as a Chrome trace, in session time. tracing-chrome cannot set timestamps.

mod counters;
mod marks;
mod messages;
mod observed;
mod rates;
mod spans;
mod writer;

use std::io::Write;
use std::ops::Range;

use acreplay_db::RunSource;
use acreplay_replayer::Replayer;
use acreplay_sim::FrameNumber;
use serde_json::{Value, json};

use self::marks::Marks;
use self::rates::Rates;
use self::spans::Spans;
use self::writer::Trace;
pub use self::writer::TraceCounts;
use crate::selection::COUNTER;
use crate::{Kinds, Result, Selection};

/// One process for the replay, and one for each observed run. `progress` hears how many frames are
/// done. Memory follows what is alive in the replay, and not its length.
pub fn write_chrome(
    selection: &Selection,
    out: &mut impl Write,
    progress: impl FnMut(u64),
) -> Result<TraceCounts> {
    let _span = tracing::info_span!("write trace").entered();
    let (replayer, range) = selection.replayer()?;
    let mut trace = Trace::begin(out)?;
    let mut runs = vec![write_replay(&mut trace, &replayer, &range, &selection.kinds, progress)?];
    for run in selection.session.runs()? {
        if run.source == RunSource::Observed {
            runs.push(observed::write(&mut trace, selection, &run)?);
        }
    }
    trace.finish(&json!({
        "exported_by": concat!("acreplay ", env!("CARGO_PKG_VERSION")),
        "first_frame": range.start,
        "frames": range.end.0 - range.start.0,
        "runs": runs,
    }))
}

/// Returns the run's description and totals.
fn write_replay(
    trace: &mut Trace<'_>,
    replayer: &Replayer,
    range: &Range<FrameNumber>,
    kinds: &Kinds,
    mut progress: impl FnMut(u64),
) -> Result<Value> {
    let (origin, settings) = (replayer.content_origin(), replayer.settings());
    trace.process(&format!("replay: {origin}, {} rules", settings.rules), origin.caveat())?;
    let (mut marks, mut spans) =
        (Marks::new(replayer.session(), range, kinds), Spans::new(range, kinds));
    let mut rates = Rates::new(replayer.session(), range, kinds.has(COUNTER));
    let mut replay = replayer.start();
    while replay.simulation().frames() < range.end.0 && replay.step()?.is_some() {
        let simulation = replay.simulation();
        let frame = FrameNumber(simulation.frames() - 1);
        marks.frame(trace, simulation.events())?;
        spans.frame(trace, frame, simulation.events())?;
        rates.frame(trace, frame, simulation)?;
        if frame.0.is_multiple_of(FrameNumber::PER_SECOND) {
            progress(frame.0);
        }
    }
    spans.finish(trace)?;
    Ok(json!({
        "run": "replay",
        "source": RunSource::Modelled.name(),
        "content": origin.label(),
        "content_caveat": origin.caveat(),
        "settings": settings,
        "hooks": rates.finish(trace)?,
    }))
}
