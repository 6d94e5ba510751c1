//! What the user has chosen: the frame, the tab, the selected rows and what is open over them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use acreplay_protocol::MessageKind;
use acreplay_render::{Camera, Shown};
use acreplay_replayer::Moment;
use acreplay_replayer::index::Subject;
use acreplay_sim::FrameNumber;

use crate::filter::MessageFilter;
use crate::follow::Visit;
use crate::{Cursor, Differences, Direction, Goal, List, Overlay, Rows, Side, Tab};

/// Between looks at a recording.
const FOLLOWING: Duration = Duration::from_millis(200);

/// A selected row. In a list ordered by time it holds only while the cursor stays on `frame`.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    row: usize,
    frame: FrameNumber,
}

/// What going back restores, besides the frame and the tab.
#[derive(Clone, Default)]
pub struct Selections {
    focus: BTreeMap<Tab, List>,
    pub(crate) choices: BTreeMap<List, Choice>,
    pub events_about: Option<Subject>,
    pub messages_of: Option<MessageKind>,
    /// The filter on their fields, as it was typed.
    pub messages_where: Option<String>,
}

/// What the latest picture shows. It may lag behind the cursor.
#[derive(Default)]
pub struct InView {
    pub frame: FrameNumber,
    /// Each with its share of the picture, the largest first.
    pub contents: Vec<(Shown, f32)>,
}

pub struct State {
    /// The run that the panes show.
    pub side: Side,
    pub other: Option<Side>,
    pub swapped: bool,
    pub differences: Differences,
    pub cursor: Cursor,
    pub tab: Tab,
    pub selections: Selections,
    pub overlay: Option<Overlay>,
    pub(crate) trail: Vec<Visit>,
    pub(crate) filter: MessageFilter,
    pub camera: Camera,
    pub in_view: InView,
    /// Shown until the next key.
    pub notice: Option<String>,
    /// The whole screen must be drawn again, since something else may have written to it.
    pub needs_clearing: bool,
    pub quit: bool,
}

impl State {
    /// Between screens while something moves.
    pub const BUSY: Duration = Duration::from_millis(33);

    pub fn new(side: Side, other: Option<Side>, at: Option<Moment>) -> Self {
        let mut cursor = Cursor::default();
        cursor.frame = side.index.window().start;
        cursor.goal = (at.map(Goal::Moment))
            .or(other.is_some().then_some(Goal::FirstDifference))
            .or(side.unfinished.then_some(Goal::End));
        Self {
            tab: if other.is_some() { Tab::Diff } else { Tab::Main },
            side,
            other,
            swapped: false,
            differences: Differences::default(),
            cursor,
            selections: Selections::default(),
            overlay: None,
            trail: Vec::new(),
            filter: MessageFilter::default(),
            camera: Camera::default(),
            in_view: InView::default(),
            notice: None,
            needs_clearing: false,
            quit: false,
        }
    }

    pub fn frame(&self) -> FrameNumber {
        self.cursor.frame
    }

    /// From the start of the window to the cursor, with its frame.
    pub fn so_far(&self) -> Range<FrameNumber> {
        self.side.index.window().start..self.frame().next()
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        std::iter::once(&self.side).chain(&self.other)
    }

    pub fn tabs(&self) -> impl Iterator<Item = (char, Tab)> + use<> {
        let comparing = self.other.is_some();
        Tab::ALL.into_iter().filter(move |(_, tab)| comparing || *tab != Tab::Diff)
    }

    /// Says whether anything has changed, or `None` if an indexing thread has crashed.
    pub fn update(&mut self, now: Instant) -> Option<bool> {
        let before = (self.frame(), self.cursor.is_playing(), self.cursor.goal.is_some());
        let mut grown = self.side.update()?;
        if let Some(other) = &mut self.other {
            grown |= other.update()?;
            self.differences.extend([&self.side, other]);
        }
        if let Some(text) = &self.selections.messages_where {
            if self.filter.text != *text {
                self.filter = MessageFilter::new(text);
            }
            grown |= self.filter.extend(self.side.index.wire().items());
        }
        self.pursue_goal();
        self.play(now);
        Some(
            grown || before != (self.frame(), self.cursor.is_playing(), self.cursor.goal.is_some()),
        )
    }

    /// Whether there are messages that the filter has yet to look at.
    pub fn is_filtering(&self) -> bool {
        let is_behind = self.filter.looked_at < self.side.index.wire().items().len();
        self.selections
            .messages_where
            .as_ref()
            .is_some_and(|it| is_behind || *it != self.filter.text)
    }

    /// How soon to call [`State::update`]. `None` if nothing changes until the user acts.
    pub fn next_update(&self) -> Option<Duration> {
        if self.is_filtering() {
            Some(Duration::ZERO)
        } else if self.cursor.is_playing() || self.sides().any(|it| it.is_reading()) {
            Some(Self::BUSY)
        } else {
            self.sides().any(|it| it.is_following()).then_some(FOLLOWING)
        }
    }

    /// Brings the simulation to the cursor. Moves leave that until something reads it.
    pub fn settle(&mut self) {
        // A background timeline reports damage through its progress.
        let _ = self.side.seek(self.cursor.frame);
    }

    pub fn swap_sides(&mut self) {
        let Some(other) = &mut self.other else { return self.need_two_runs() };
        std::mem::swap(&mut self.side, other);
        self.swapped = !self.swapped;
        // Rows and event ids mean nothing in the other run.
        self.selections.choices.clear();
        self.trail.clear();
        self.filter = MessageFilter::default();
        self.go_to(self.frame());
    }

    pub fn need_two_runs(&mut self) {
        self.notice = Some("there is only one run; give a second session to open two".to_owned());
    }

    pub fn next_camera(&mut self) {
        self.camera = match self.camera {
            Camera::Follow => Camera::Wide,
            Camera::Wide => Camera::Ground,
            Camera::Ground => Camera::Top,
            _ => Camera::Follow,
        };
    }

    pub fn focus(&self) -> List {
        self.selections.focus.get(&self.tab).copied().unwrap_or(self.tab.lists()[0])
    }

    pub fn set_focus(&mut self, list: List) {
        self.selections.focus.insert(self.tab, list);
    }

    /// Goes through the lists of this tab, and on into those of the next.
    pub fn move_focus(&mut self, direction: Direction) {
        let lists = |(_, tab): (char, Tab)| tab.lists().iter().map(move |list| (tab, *list));
        let all: Vec<_> = self.tabs().flat_map(lists).collect();
        let here = all.iter().position(|it| *it == (self.tab, self.focus())).unwrap_or(0);
        let step = if direction == Direction::Forward { 1 } else { all.len() - 1 };
        let (tab, list) = all[(here + step) % all.len()];
        self.tab = tab;
        self.set_focus(list);
    }

    pub fn selected(&self, list: List) -> Option<usize> {
        self.selected_among(list, &self.rows(list))
    }

    pub fn selected_among(&self, list: List, rows: &Rows) -> Option<usize> {
        let last = rows.len.checked_sub(1)?;
        let choice = self.selections.choices.get(&list);
        let choice =
            choice.filter(|choice| choice.frame == self.frame() || rows.frame(0).is_none());
        let row =
            choice.map(|choice| choice.row).or_else(|| rows.row_at(self.frame())).unwrap_or(0);
        Some(row.min(last))
    }

    /// A row that has a frame takes the cursor there.
    pub fn select(&mut self, list: List, row: usize) {
        if list == List::Fields
            && let Some(crate::Field::Named { bytes, .. }) = self.fields().get(row)
        {
            self.select(List::Bytes, bytes.start / Self::BYTES_PER_ROW);
        }
        self.settle();
        let frame = self.rows(list).frame(row);
        if let Some(frame) = frame {
            self.go_to(frame);
        }
        self.selections.choices.insert(list, Choice { row, frame: self.frame() });
        self.selections.choices.retain(|other, _| !list.details().contains(other));
    }

    pub fn move_selection(&mut self, list: List, steps: isize) {
        self.settle();
        let rows = self.rows(list);
        let Some(row) = self.selected(list) else { return };
        let start = self.side.index.window().start;
        let lies = |row| rows.frame(row).map(|frame| frame.max(start).cmp(&self.frame()));
        // When the cursor is not on the selected row, reaching that row is the first step.
        let rest = if lies(row) == Some(steps.cmp(&0)) { steps - steps.signum() } else { steps };
        let row = row.saturating_add_signed(rest).min(rows.len - 1);
        // Past either end of the list, the nearest row lies the other way.
        let wrong_way = lies(row) == Some(0.cmp(&steps));
        drop(rows);
        if !wrong_way {
            self.select(list, row);
        }
    }
}
