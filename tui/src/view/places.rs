//! Where the last screen put things, for the mouse and for scrolling.

use std::collections::BTreeMap;
use std::ops::Range;

use acreplay_sim::FrameNumber;
use ratatui::layout::{Position, Rect};

use acreplay_workbench::{List, State, Tab, Target};

#[derive(Default)]
pub(crate) struct Places {
    pub(crate) tabs: Vec<(Rect, Tab)>,
    pub(super) lists: Vec<(Rect, List)>,
    pub(crate) timeline: Option<Scale>,
    pub(crate) picture: Option<Rect>,
    pub(crate) overlay: Rect,
    pub(crate) entries: Vec<(Rect, Target)>,
    /// The lines of the help that do not fit.
    pub(crate) help_overflow: usize,
    /// The first row shown of each list.
    pub(super) offsets: BTreeMap<List, usize>,
    /// The frames that the timeline shows.
    shown: Range<u64>,
}

impl Places {
    /// Keeps how far things are scrolled.
    pub(crate) fn forget_areas(&mut self) {
        let (offsets, shown) = (std::mem::take(&mut self.offsets), self.shown.clone());
        *self = Self { offsets, shown, ..Self::default() };
    }

    pub(crate) fn page_of(&self, list: List) -> isize {
        let area = self.lists.iter().find(|(_, own)| *own == list);
        area.map_or(1, |(area, _)| area.height.max(1) as isize)
    }

    /// The row may be past the end of the list.
    pub(crate) fn row_at(&self, at: Position) -> Option<(List, usize)> {
        let (area, list) = self.lists.iter().find(|(area, _)| area.contains(at))?;
        Some((*list, self.offsets.get(list).copied().unwrap_or(0) + usize::from(at.y - area.y)))
    }

    pub(crate) fn frame_at(&self, at: Position) -> Option<FrameNumber> {
        let scale = self.timeline.as_ref().filter(|scale| scale.area.contains(at))?;
        Some(scale.frames_of(at.x - scale.area.x).start)
    }

    /// Lays the timeline over an area. It stays still until the cursor leaves it or the zoom changes.
    pub(crate) fn scale(&mut self, state: &State, area: Rect) -> Scale {
        self.shown = state.timeline_span(self.shown.clone());
        self.timeline.insert(Scale { area, frames: self.shown.clone() }).clone()
    }
}

/// Which frames each column of the timeline stands for.
#[derive(Clone)]
pub(crate) struct Scale {
    pub(crate) area: Rect,
    pub(crate) frames: Range<u64>,
}

impl Scale {
    pub(crate) fn span(&self) -> u64 {
        self.frames.end - self.frames.start
    }

    /// At least one. Zoomed far in, several columns share a frame.
    pub(crate) fn frames_of(&self, column: u16) -> Range<FrameNumber> {
        let edge = |column: u64| {
            self.frames.start + column * self.span() / u64::from(self.area.width.max(1))
        };
        let start = edge(column.into());
        FrameNumber(start)..FrameNumber(edge(u64::from(column) + 1).max(start + 1))
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = Range<FrameNumber>> {
        (0..self.area.width).map(|column| self.frames_of(column))
    }

    pub(crate) fn column_of(&self, frame: FrameNumber) -> Option<usize> {
        self.columns().position(|frames| frames.contains(&frame))
    }
}
