//! The frames on which two runs differ, found as both are indexed. The rule is that of `diff`.

use acreplay_replayer::RunComparison;
use acreplay_sim::{FrameNumber, Subsystem};

use crate::Side;

#[derive(Default)]
pub struct Differences {
    /// The end of the frames that have been compared.
    pub compared: FrameNumber,
    /// The first, and every later one whose events differ.
    pub frames: Vec<FrameNumber>,
    /// The one that differs first. `None` if the runs differ only in length.
    pub subsystem: Option<Subsystem>,
    comparison: Option<RunComparison>,
}

impl Differences {
    pub(crate) fn extend(&mut self, sides: [&Side; 2]) {
        let (indexes, windows) = (sides.map(|it| &it.index), sides.map(|it| it.index.window()));
        let starts = windows.each_ref().map(|window| window.start);
        let comparison = self.comparison.get_or_insert_with(|| RunComparison::new(starts));
        let end = FrameNumber(indexes[0].frames().min(indexes[1].frames()));
        while let Some(frame) = indexes.iter().filter_map(|it| it.next_change(self.compared)).min()
            && frame < end
        {
            if let Some(found) = comparison.frame(frame, indexes.map(|it| it.run_frame(frame))) {
                self.subsystem = self.subsystem.or(found.subsystem);
                self.frames.push(frame);
            }
            self.compared = frame.next();
        }
        self.compared = end;
        if self.frames.is_empty() && sides.iter().all(|side| side.is_done()) {
            let runs = [0, 1].map(|side| (sides[side].replayer.session(), &windows[side]));
            self.frames.extend(RunComparison::early_end(runs));
        }
    }
}
