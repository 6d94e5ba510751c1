//! The frames on which two runs differ, found as both are indexed.

use acreplay_replayer::index::Index;
use acreplay_sim::{Event, FrameNumber, Subsystem};

use super::Side;

#[derive(Default)]
pub(crate) struct Differences {
    /// The end of the frames that have been compared.
    pub(crate) compared: FrameNumber,
    /// The first, and every later one whose events differ.
    pub(crate) frames: Vec<FrameNumber>,
    /// Whose digest differs first.
    pub(crate) subsystem: Option<Subsystem>,
}

impl Differences {
    pub(super) fn extend(&mut self, a: &Side, b: &Side) {
        let start = self.compared.max(a.index.window().start).max(b.index.window().start);
        let end = a.index.indexed().end.min(b.index.indexed().end);
        if end <= start {
            return;
        }
        self.compared = end;
        let mut from = start;
        if self.frames.is_empty() {
            let Some((frame, subsystem)) = first_parting(a, b, start, end) else { return };
            (self.frames, self.subsystem, from) = (vec![frame], Some(subsystem), frame.next());
        }
        let next = |index: &Index, from| index.events_in(&(from..end)).first().map(|it| it.frame);
        while let Some(frame) = next(&a.index, from).into_iter().chain(next(&b.index, from)).min() {
            let (ours, theirs) = (compared(&a.index, frame), compared(&b.index, frame));
            let same = ours.clone().count() == theirs.clone().count()
                && ours.zip(theirs).all(|(ours, theirs)| alike(ours, theirs));
            self.frames.extend((!same).then_some(frame));
            from = frame.next();
        }
    }
}

/// Digests also cover state that has no event, and once they differ they always do.
fn first_parting(
    a: &Side,
    b: &Side,
    mut low: FrameNumber,
    end: FrameNumber,
) -> Option<(FrameNumber, Subsystem)> {
    let parted = |frame: FrameNumber| {
        let [ours, theirs] = [a, b].map(|side| {
            let mut simulation = side.replayer.simulation();
            side.index.seek(&mut simulation, frame);
            simulation.digests()
        });
        let differs = |subsystem: &&Subsystem| ours.of(**subsystem) != theirs.of(**subsystem);
        Some((frame, *Subsystem::ALL.iter().find(differs)?))
    };
    let mut first = parted(FrameNumber(end.0 - 1))?;
    while low < first.0 {
        let middle = FrameNumber(low.0.midpoint(first.0.0));
        match parted(middle) {
            Some(earlier) => first = earlier,
            None => low = middle.next(),
        }
    }
    Some(first)
}

/// Events that only explain, such as messages, are left out.
fn compared(index: &Index, frame: FrameNumber) -> impl Iterator<Item = &Event> + Clone {
    index.events_in(&(frame..frame.next())).iter().filter(|event| event.kind.subsystem().is_some())
}

fn alike(a: &Event, b: &Event) -> bool {
    // A NaN equals nothing, but prints like another.
    let printed = |event: &Event| format!("{:?}", event.kind);
    a.kind == b.kind || (a.kind != a.kind.clone() && printed(a) == printed(b))
}

/// Whether the other run lacks this event on its frame.
pub(crate) fn is_unmatched(event: &Event, other: &Index) -> bool {
    event.kind.subsystem().is_some() && !compared(other, event.frame).any(|it| alike(event, it))
}
