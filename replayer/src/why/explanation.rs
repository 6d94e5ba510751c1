//! An answer, with its evidence.

use std::fmt;

use acreplay_sim::{Event, EventId, FrameNumber, Owner};
use serde::Serialize;

use super::{Chain, Decision, Dependence, Packet};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    pub frame: FrameNumber,
    /// The answer, as a sentence without its capital and full stop.
    pub summary: String,
    /// The object, static or sky object that it is about.
    pub owner: Option<Owner>,
    /// This and `decision` are given for a server object.
    pub(crate) drawn: Option<bool>,
    pub(crate) decision: Option<Decision>,
    /// What else bears on the answer.
    pub notes: Vec<Note>,
    /// Empty if no event is responsible.
    pub chain: Chain,
    /// Where the chain starts, once [`Explanation::find_packet`] has looked.
    pub(crate) packet: Option<Packet>,
    #[serde(skip)]
    pub(crate) dependence: Dependence,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// A sentence without its capital and full stop.
    pub(crate) text: String,
    /// The event to ask about next.
    pub event: Option<EventId>,
}

impl Explanation {
    pub(super) fn new(frame: FrameNumber, summary: String) -> Self {
        Self {
            frame,
            summary,
            owner: None,
            drawn: None,
            decision: None,
            notes: Vec::new(),
            chain: Chain::default(),
            packet: None,
            dependence: Dependence::default(),
        }
    }

    pub(super) fn note(&mut self, text: impl Into<String>) {
        self.notes.push(Note { text: text.into(), event: None });
    }

    pub(super) fn note_about(&mut self, event: EventId, text: impl Into<String>) {
        self.notes.push(Note { text: text.into(), event: Some(event) });
    }

    /// Tells an event in its own words.
    pub(super) fn note_event(&mut self, event: &Event) {
        self.note_about(event.id, format!("at frame {}, {}", event.frame, event.kind));
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut letters = self.text.chars();
        let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
        let event = self.event.map(|id| format!(" (event {id})")).unwrap_or_default();
        write!(f, "{capital}{}{event}.", letters.as_str())
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "At frame {} ({}), {}.", self.frame, self.frame.clock(), self.summary)?;
        for note in &self.notes {
            writeln!(f, "{note}")?;
        }
        if !self.chain.links().is_empty() {
            writeln!(f, "\n{:>8} {:>11} {:>8}", "frame", "time", "event")?;
        }
        for (number, link) in self.chain.links().iter().enumerate() {
            let (frame, id) = (link.frame(), link.id());
            let lead = if number == 0 { "" } else { "because " };
            writeln!(f, "{frame:>8} {:>11} {id:>8}  {lead}{link}", frame.clock())?;
        }
        match (&self.packet, self.chain.root().map(|root| root.datagram)) {
            (Some(packet), _) => write!(f, "\n{packet}"),
            (None, Some(Some(index))) => writeln!(f, "\nIt starts with datagram {index}."),
            (None, Some(None)) => writeln!(f, "\nIt starts with a replay setting."),
            (None, None) => Ok(()),
        }
    }
}
