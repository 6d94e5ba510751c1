//! Moving the cursor.

use std::time::Instant;

use acreplay_replayer::index::Subject;
use acreplay_replayer::{Landmark, Moment};
use acreplay_sim::{EventId, FrameNumber};

use crate::{Goal, State, Tab};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

/// What the cursor can jump to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Landmark(Landmark),
    /// Of the rehydrator, whichever way it went.
    Decision,
    Difference,
    Event,
}

/// The nearest of some things in order of time that is not on `frame`.
fn beside<T>(
    items: &[T],
    frame_of: impl Fn(&T) -> FrameNumber,
    frame: FrameNumber,
    direction: Direction,
) -> Option<FrameNumber> {
    let place = match direction {
        Direction::Forward => items.partition_point(|item| frame_of(item) <= frame),
        Direction::Back => items.partition_point(|item| frame_of(item) < frame).checked_sub(1)?,
    };
    items.get(place).map(frame_of)
}

impl State {
    fn last_indexed(&self) -> FrameNumber {
        let indexed = self.side.index.indexed();
        FrameNumber(indexed.end.0.saturating_sub(1)).max(indexed.start)
    }

    fn place_cursor(&mut self, frame: FrameNumber) {
        self.cursor.frame = frame.clamp(self.side.index.window().start, self.last_indexed());
    }

    /// Stops playing. A frame that is not indexed yet is reached when it is.
    pub fn go_to(&mut self, frame: FrameNumber) {
        self.cursor.set_playing(false);
        self.place_cursor(frame);
        let ahead = frame > self.frame() && self.side.index.window().contains(&frame);
        self.cursor.goal = ahead.then(|| Goal::Moment(frame.into()));
    }

    pub fn head_for(&mut self, goal: Goal) {
        self.cursor.set_playing(false);
        self.cursor.goal = Some(goal);
        self.pursue_goal();
    }

    pub fn step(&mut self, frames: i64) {
        let from = match &self.cursor.goal {
            Some(Goal::Moment(moment)) => moment.fixed_frame(),
            _ => None,
        };
        self.go_to(FrameNumber(from.unwrap_or(self.frame()).0.saturating_add_signed(frames)));
    }

    pub fn length(&self) -> u64 {
        let window = self.side.index.window();
        window.end.0.saturating_sub(window.start.0)
    }

    /// By a twentieth of what the timeline shows.
    pub fn stride(&mut self, strides: i64) {
        self.step(strides * (self.cursor.span(self.length()) / 20).max(1) as i64);
    }

    pub fn zoom(&mut self, steps: i32) {
        self.cursor.zoom(steps, self.length());
    }

    pub fn play_or_pause(&mut self) {
        let playing = !self.cursor.is_playing();
        if playing && self.side.is_done() && self.frame() == self.last_indexed() {
            self.place_cursor(FrameNumber(0));
        }
        self.cursor.goal = None;
        self.cursor.set_playing(playing);
    }

    pub(crate) fn play(&mut self, now: Instant) {
        if self.cursor.is_playing() {
            let due = self.cursor.frames_due(now);
            self.place_cursor(FrameNumber(self.frame().0 + due));
            if self.side.is_done() && self.frame() == self.last_indexed() {
                self.cursor.set_playing(false);
            }
        }
    }

    pub(crate) fn pursue_goal(&mut self) {
        let Some(goal) = self.cursor.goal.take() else { return };
        let settled = match &goal {
            Goal::End => {
                self.place_cursor(self.last_indexed());
                self.side.is_done()
            }
            Goal::Moment(moment) => self.reach(moment),
            Goal::FirstDifference => match self.differences.frames.first().copied() {
                Some(frame) => {
                    self.place_cursor(frame);
                    true
                }
                None => self.sides().all(|side| side.is_done()),
            },
        };
        self.cursor.goal = (!settled).then_some(goal);
    }

    /// False if more of the index is needed to tell.
    fn reach(&mut self, moment: &Moment) -> bool {
        let index = &self.side.index;
        match moment.resolve(index.landmarks(), &index.window()) {
            Ok(frame) if index.indexed().contains(&frame) => self.place_cursor(frame),
            _ if self.side.is_reading() => return false,
            Ok(frame) => self.place_cursor(frame),
            Err(error) => self.notice = Some(error.to_string()),
        }
        true
    }

    /// Where the two runs differ or, with one, where its client parts from it.
    pub fn difference_frames(&self) -> Option<&[FrameNumber]> {
        let client = self.side.client.as_ref().map(|client| &client.partings[..]);
        self.other.as_ref().map(|_| &self.differences.frames[..]).or(client)
    }

    pub fn jump(&mut self, mark: Mark, direction: Direction) {
        let (index, frame) = (&self.side.index, self.frame());
        let frame_of = |id: &EventId| index.event(*id).map_or(frame, |event| event.frame);
        let (name, found) = match mark {
            Mark::Landmark(landmark) => {
                let frames = index.landmarks().frames(landmark);
                (landmark.to_string(), beside(frames, |it| *it, frame, direction))
            }
            Mark::Decision => {
                let decisions = index.catalog().about(Subject::Kind("rehydration"));
                ("rehydration decision".to_owned(), beside(decisions, frame_of, frame, direction))
            }
            Mark::Difference => match self.difference_frames() {
                Some(frames) => {
                    ("difference".to_owned(), beside(frames, |it| *it, frame, direction))
                }
                None => return self.need_two_runs(),
            },
            Mark::Event => {
                ("event".to_owned(), beside(index.events(), |it| it.frame, frame, direction))
            }
        };
        match found.filter(|frame| index.window().contains(frame)) {
            Some(frame) => self.go_to(frame),
            None => {
                let side = if direction == Direction::Forward { "after" } else { "before" };
                let yet = if self.side.is_done() { "" } else { ", so far" };
                self.notice = Some(format!("no {name} {side} this frame{yet}"));
            }
        }
    }

    pub fn show_tab(&mut self, key: char) {
        match self.tabs().find(|(own, _)| *own == key) {
            Some((_, tab)) => self.tab = tab,
            None => self.need_two_runs(),
        }
    }

    /// Shows the whole list again, on a tab that a search has narrowed.
    pub fn clear_filter(&mut self) {
        match self.tab {
            Tab::Events => self.selections.events_about = None,
            Tab::Messages => {
                (self.selections.messages_of, self.selections.messages_where) = (None, None)
            }
            _ => return,
        }
        self.selections.choices.remove(&self.tab.lists()[0]);
    }
}
