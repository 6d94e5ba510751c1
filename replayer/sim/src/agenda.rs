//! Who is due on which frame, in the order of frame and then of owner.
//!
//! A busy actor is entered again after every update, so entering must cost little. Entries are
//! therefore sorted only when their frame comes, and one that no longer holds is left in place.

use std::collections::{BTreeMap, VecDeque};

use crate::{FrameNumber, Owner};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// [`Owner::rank`].
    pub(crate) rank: u64,
    /// Where the schedule keeps the actor.
    pub(crate) slot: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    /// The frame whose entries are being taken.
    begun: FrameNumber,
    /// What is left of them, sorted.
    waiting: VecDeque<Entry>,
    frames: BTreeMap<FrameNumber, Vec<Entry>>,
    len: usize,
}

impl Agenda {
    /// While entries are being taken, `frame` is not before theirs.
    pub(crate) fn add(&mut self, frame: FrameNumber, owner: Owner, slot: usize) {
        let entry = Entry { rank: owner.rank(), slot };
        self.len += 1;
        if frame == self.begun && !self.waiting.is_empty() {
            self.waiting.insert(self.waiting.partition_point(|it| it.rank < entry.rank), entry);
            return;
        }
        // Most are for the very next update, which takes no search.
        match self.frames.first_entry().filter(|first| *first.key() == frame) {
            Some(first) => first.into_mut().push(entry),
            None => self.frames.entry(frame).or_default().push(entry),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn first_frame(&self) -> Option<FrameNumber> {
        self.waiting.front().map(|_| self.begun).or_else(|| self.frames.keys().next().copied())
    }

    pub(crate) fn waiting(&self) -> &VecDeque<Entry> {
        &self.waiting
    }

    /// Takes out the first entry that is due by `now`.
    pub(crate) fn next(&mut self, now: FrameNumber) -> Option<(FrameNumber, Entry)> {
        if self.waiting.is_empty() {
            let first = self.frames.first_entry().filter(|it| *it.key() <= now)?;
            let (frame, mut entries) = first.remove_entry();
            // They were added as a few sorted runs, which this sort merges.
            entries.sort_by_key(|entry| entry.rank);
            (self.begun, self.waiting) = (frame, entries.into());
        }
        self.len -= 1;
        Some((self.begun, self.waiting.pop_front()?))
    }
}
