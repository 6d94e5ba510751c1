//! Finds a small session that still makes something fail.
//!
//! It cuts the end and the start, then objects, then single messages, and last the idle time. A cut
//! is kept only if the judge says that it still fails.

mod messages;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use acreplay_db::Session;
use acreplay_sim::FrameNumber;
use serde::Serialize;

use self::messages::Messages;
use crate::{ContentOrigin, Error, Replayer, Result, RunOptions, TrimOptions};

/// Time is cut to within this many frames.
const RESOLUTION: u64 = FrameNumber::PER_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Stage {
    /// The whole session, to see that the failure repeats.
    #[display("checking")]
    Checking,
    #[display("cutting time")]
    Time,
    #[display("cutting objects")]
    Objects,
    #[display("cutting messages")]
    Messages,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, derive_more::Display)]
#[display("{} of play, objects: {objects}, messages: {messages}", FrameNumber(*frames).clock())]
pub struct Size {
    pub frames: u64,
    /// Those that are created, with the player.
    pub objects: usize,
    pub messages: usize,
}

/// A whole session, with a modelled run. The file is gone once it has been judged.
pub struct Candidate<'a> {
    pub path: &'a Path,
    pub size: Size,
    pub stage: Stage,
}

/// Says whether a candidate still fails, which makes it the best so far. `None` ends the search.
pub type Judge<'a> = &'a mut dyn FnMut(&Candidate<'_>) -> Option<bool>;

struct Search<'a> {
    /// What the cuts are made from.
    source: Replayer,
    path: PathBuf,
    judge: Judge<'a>,
    is_over: bool,
}

impl Replayer {
    /// Writes each candidate to `path`, and other files beside it. The first two are the whole
    /// session, and it goes on only if both fail.
    #[doc(hidden)]
    pub fn shrink(&self, path: &Path, options: &TrimOptions, judge: Judge<'_>) -> Result<()> {
        // Anonymizing comes first, so that every result that fails is fit to hand on.
        let source = self.trim(self.window(), &path.with_extension("whole"), options)?.0;
        let mut search = Search { source, path: path.to_owned(), judge, is_over: false };
        for _ in 0..2 {
            if !search.try_window(self.window(), Stage::Checking)? {
                return Ok(());
            }
        }
        let window = search.cut_time()?;
        let cut =
            search.source.trim(window, &path.with_extension("cut"), &TrimOptions::default())?.0;
        search.cut_messages(Messages::of(&cut)?)
    }
}

impl Search<'_> {
    fn cut_time(&mut self) -> Result<Range<FrameNumber>> {
        let Range { start, end } = self.source.window();
        let end = self.nearest(end, start, |end| start..end)?;
        Ok(self.nearest(start, end, |start| start..end)?..end)
    }

    /// Moves an edge of the window from where it fails as far towards `limit` as it still does.
    fn nearest(
        &mut self,
        FrameNumber(mut fails): FrameNumber,
        FrameNumber(mut limit): FrameNumber,
        window: impl Fn(FrameNumber) -> Range<FrameNumber>,
    ) -> Result<FrameNumber> {
        while fails.abs_diff(limit) > RESOLUTION && !self.is_over {
            let middle = fails.midpoint(limit);
            match self.try_window(window(FrameNumber(middle)), Stage::Time)? {
                true => fails = middle,
                false => limit = middle,
            }
        }
        Ok(FrameNumber(fails))
    }

    fn cut_messages(&mut self, mut best: Messages) -> Result<()> {
        reduce(best.other_objects(), |gone| {
            let gone = BTreeSet::from_iter(gone);
            self.adopt(
                best.without(|it| it.object.is_some_and(|guid| gone.contains(&guid))),
                &mut best,
                Stage::Objects,
            )
        })?;
        reduce(best.removable(), |gone| {
            let gone = BTreeSet::from_iter(gone);
            self.adopt(best.without(|it| gone.contains(&it.number)), &mut best, Stage::Messages)
        })?;
        for shorten in [Messages::moved_to_frame_zero, Messages::without_idle_time] {
            if let Some(shorter) = shorten(&best) {
                self.adopt(shorter, &mut best, Stage::Time)?;
            }
        }
        Ok(())
    }

    /// Makes `candidate` the best if it fails. `None` once the search is over.
    fn adopt(
        &mut self,
        candidate: Messages,
        best: &mut Messages,
        stage: Stage,
    ) -> Result<Option<bool>> {
        if self.is_over {
            return Ok(None);
        }
        candidate.write(&self.source.session().facts()?, &self.path)?;
        let replayer = self.source.with_session(Session::open(&self.path)?)?;
        if self.source.content_origin() == ContentOrigin::Packed {
            replayer.pack(|_| {})?;
        }
        let fails = self.ask(replayer, candidate.size(), stage)?;
        if fails {
            *best = candidate;
        }
        Ok(Some(fails))
    }

    fn try_window(&mut self, window: Range<FrameNumber>, stage: Stage) -> Result<bool> {
        let replayer = self.source.trim(window, &self.path, &TrimOptions::default())?.0;
        let size = Messages::of(&replayer)?.size();
        self.ask(replayer, size, stage)
    }

    fn ask(&mut self, replayer: Replayer, size: Size, stage: Stage) -> Result<bool> {
        replayer.run(&RunOptions::saving("modelled"), |_| ())?;
        drop(replayer);
        let answer = (self.judge)(&Candidate { path: &self.path, size, stage });
        self.is_over |= answer.is_none();
        acreplay_db::remove_side_files(&self.path)?;
        match std::fs::remove_file(&self.path) {
            Err(cause) if self.path.exists() => Err(Error::Io { path: self.path.clone(), cause }),
            _ => Ok(answer == Some(true)),
        }
    }
}

/// Offers groups of items to `remove`: all of them, and then each half of a group that had to stay.
/// It says whether they could go, or `None` to stop. One item that must stay among n costs at most
/// 2 log n + 1 offers.
fn reduce<T>(items: Vec<T>, mut remove: impl FnMut(&[T]) -> Result<Option<bool>>) -> Result<()> {
    // Each group with whether it is already known that it cannot go whole.
    let mut pending = vec![(&items[..], false)];
    while let Some((group, must_stay)) = pending.pop() {
        match if must_stay || group.is_empty() { Some(false) } else { remove(group)? } {
            None => break,
            Some(false) if group.len() > 1 => {
                let (first, second) = group.split_at(group.len() / 2);
                match remove(first)? {
                    None => break,
                    Some(true) => pending.push((second, true)),
                    Some(false) => pending.extend([(second, false), (first, true)]),
                }
            }
            Some(_) => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(acreplay_testkit::seeded(200))]

        #[test]
        fn just_the_needed_items_stay_within_the_stated_cost(
            needed in prop::collection::btree_set(0..256usize, 0..5),
        ) {
            let (mut left, mut offers) = (BTreeSet::from_iter(0..256), 0);
            reduce(Vec::from_iter(0..256), |group| {
                offers += 1;
                let can_go = !group.iter().any(|it| needed.contains(it));
                left.retain(|it| !can_go || !group.contains(it));
                Ok(Some(can_go))
            })
            .unwrap();
            prop_assert!(offers <= 1 + needed.len() * 2 * 8);
            prop_assert_eq!(left, needed);
        }
    }
}
