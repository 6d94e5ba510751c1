//! Following a row to its cause or its place, and going back.

use acreplay_protocol::{Guid, MessageKind};
use acreplay_replayer::Question;
use acreplay_replayer::index::Subject;
use acreplay_replayer::why::PixelContent;
use acreplay_sim::{EventId, FrameNumber};

use crate::{List, Selections, State, Tab, why};

/// How many steps back are remembered.
const TRAIL: usize = 100;

/// What Enter does on a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    WhyEvent(EventId),
    /// Of the run that is not shown, which then is.
    WhyOtherEvent(EventId),
    WhyObject(Guid),
    WhyPixel(PixelContent),
    /// Of the message at this place on the wire.
    Effects(usize),
    Event(EventId),
    Object(Guid),
    Message(usize),
    EventsAbout(Subject),
    MessagesOf(MessageKind),
}

#[derive(Clone)]
pub enum Overlay {
    Help { scroll: usize },
    Why(Sheet),
    Search { text: String, found: Sheet },
    GoTo { text: String },
    Filter { text: String },
}

/// A few paragraphs to choose from.
#[derive(Clone, Default)]
pub struct Sheet {
    pub title: String,
    pub entries: Vec<Entry>,
    pub selected: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Entry {
    /// Stands to the left of the text, which wraps beside it.
    pub margin: String,
    pub text: String,
    pub tone: Tone,
    pub target: Option<Target>,
}

#[derive(Clone, Copy, Default)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Faint,
    Accent,
}

impl Sheet {
    pub fn new(title: impl Into<String>, entries: Vec<Entry>) -> Self {
        let selected = entries.iter().position(|entry| entry.target.is_some());
        Self { title: title.into(), entries, selected }
    }

    /// Only entries that lead somewhere can be selected.
    pub fn move_selection(&mut self, steps: isize) {
        let leads = |place: &usize| self.entries[*place].target.is_some();
        let places: Vec<usize> = (0..self.entries.len()).filter(leads).collect();
        if let Some(here) = places.iter().position(|place| Some(*place) == self.selected) {
            self.selected = Some(places[here.saturating_add_signed(steps).min(places.len() - 1)]);
        }
    }

    pub fn target(&self) -> Option<Target> {
        self.entries.get(self.selected?)?.target
    }
}

pub(crate) struct Visit {
    frame: FrameNumber,
    tab: Tab,
    selections: Selections,
    overlay: Option<Overlay>,
}

impl State {
    pub fn follow_selected(&mut self) {
        self.settle();
        let target = self.selected(self.focus()).and_then(self.rows(self.focus()).target);
        match target {
            Some(target) => self.follow(target),
            None => self.notice = Some("there is no cause to follow here".to_owned()),
        }
    }

    pub fn follow(&mut self, target: Target) {
        if let Target::WhyOtherEvent(id) = target {
            self.swap_sides();
            self.show(Tab::Diff, List::Ours, Some(id.0 as usize - 1));
            return self.follow(Target::WhyEvent(id));
        }
        // The picture may lag behind the cursor, and the question is about what it shows.
        if let Target::WhyPixel(_) = target {
            self.go_to(self.in_view.frame);
        }
        self.cursor.set_playing(false);
        self.settle();
        self.remember();
        self.overlay = self.explain(target).map(Overlay::Why);
        let index = &self.side.index;
        match target {
            Target::Event(id) => {
                self.selections.events_about = None;
                self.show(Tab::Events, List::Events, Some(id.0 as usize - 1));
            }
            Target::Object(guid) => {
                self.show(Tab::Objects, List::Objects, index.catalog().place_of(guid))
            }
            Target::Message(place) => {
                (self.selections.messages_of, self.selections.messages_where) = (None, None);
                self.show(Tab::Messages, List::Messages, Some(place));
            }
            Target::EventsAbout(subject) => {
                self.selections.events_about = Some(subject);
                self.show(Tab::Events, List::Events, None);
            }
            Target::MessagesOf(kind) => {
                (self.selections.messages_of, self.selections.messages_where) = (Some(kind), None);
                self.show(Tab::Messages, List::Messages, None);
            }
            _ => {}
        }
    }

    fn explain(&mut self, target: Target) -> Option<Sheet> {
        let (lead, question) = match target {
            Target::WhyEvent(id) => ("", Question::Event(id)),
            Target::WhyObject(guid) => ("", Question::Object(guid)),
            Target::WhyPixel(content) => ("the picture shows ", Question::Pixel(content)),
            Target::Effects(place) => return why::effects(&self.side, place),
            _ => return None,
        };
        let explanation = self.side.why(question).ok()?;
        Some(why::causes(&self.side, lead, &explanation))
    }

    /// An empty text shows every message.
    pub fn filter_messages(&mut self, text: &str) {
        self.remember();
        self.selections.messages_of = None;
        self.selections.messages_where = Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        self.show(Tab::Messages, List::Messages, None);
    }

    fn show(&mut self, tab: Tab, list: List, row: Option<usize>) {
        self.tab = tab;
        self.set_focus(list);
        self.selections.choices.remove(&list);
        if let Some(row) = row {
            self.select(list, row);
        }
    }

    pub fn remember(&mut self) {
        let (selections, overlay) = (self.selections.clone(), self.overlay.clone());
        self.trail.push(Visit { frame: self.frame(), tab: self.tab, selections, overlay });
        self.trail.drain(..self.trail.len().saturating_sub(TRAIL));
    }

    pub fn can_go_back(&self) -> bool {
        !self.trail.is_empty()
    }

    pub fn go_back(&mut self) {
        let Some(Visit { frame, tab, selections, overlay }) = self.trail.pop() else {
            self.overlay = None;
            return;
        };
        (self.tab, self.selections, self.overlay) = (tab, selections, overlay);
        self.go_to(frame);
    }
}
