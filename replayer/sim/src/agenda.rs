//! Who is due on which frame, in the order of frame and then of owner.
//!
//! A busy actor is entered again after every update, so entering must cost little. Entries are
//! therefore sorted only when their frame comes, and one that no longer holds is left in place.

use std::cmp::Reverse;
use std::collections::BTreeMap;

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
    frames: BTreeMap<FrameNumber, Entries>,
    len: usize,
}

#[derive(Clone, Debug, Default)]
struct Entries {
    /// Once sorted, the first to be updated is last.
    list: Vec<Entry>,
    is_sorted: bool,
}

impl Agenda {
    pub(crate) fn add(&mut self, frame: FrameNumber, owner: Owner, slot: usize) {
        let Entries { list, is_sorted } = self.frames.entry(frame).or_default();
        let rank = owner.rank();
        let place = if *is_sorted { list.partition_point(|it| it.rank > rank) } else { list.len() };
        list.insert(place, Entry { rank, slot });
        self.len += 1;
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn first_frame(&self) -> Option<FrameNumber> {
        self.frames.keys().next().copied()
    }

    /// Takes out the first entry that is due by `now`.
    pub(crate) fn next(&mut self, now: FrameNumber) -> Option<(FrameNumber, Entry)> {
        loop {
            let mut first = self.frames.first_entry().filter(|it| *it.key() <= now)?;
            let Entries { list, is_sorted } = first.get_mut();
            if !std::mem::replace(is_sorted, true) {
                // They were added as a few sorted runs, which this sort merges.
                list.sort_by_key(|entry| Reverse(entry.rank));
            }
            let Some(entry) = list.pop() else {
                first.remove();
                continue;
            };
            self.len -= 1;
            return Some((*first.key(), entry));
        }
    }
}
