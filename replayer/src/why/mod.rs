//! Why something is on the screen or is not, and why an event happened.
//!
//! These are pure functions of a [`Simulation`](acreplay_sim::Simulation) at the moment in question
//! and a [`History`]. Each gives an [`Explanation`], which prints as sentences.

mod chain;
mod explanation;
mod forgotten;
mod life;
mod loss;
mod object;
mod packet;
mod pixel;

use std::borrow::Cow;

use acreplay_sim::{Event, EventId, EventKind};

pub use self::chain::{Chain, Link, Repeats};
pub use self::explanation::{Explanation, Note};
pub use self::life::{Named, objects_named};
use self::loss::Dependence;
pub use self::object::{Decision, object};
pub use self::packet::{Packet, fields_behind, message_fields};
pub use self::pixel::{PixelContent, PixelContent as Sight, pixel, pixel as sight};

/// A replay's events from the first one on. It may go past the moment in question.
pub trait History {
    /// Ids count from 1 without gaps, so the first `None` is the end.
    fn event(&self, id: EventId) -> Option<Cow<'_, Event>>;
}

impl History for [Event] {
    fn event(&self, id: EventId) -> Option<Cow<'_, Event>> {
        self.get(usize::try_from(id.0.checked_sub(1)?).ok()?).map(Cow::Borrowed)
    }
}

fn in_order(history: &(impl History + ?Sized)) -> impl Iterator<Item = Cow<'_, Event>> {
    (1..).map_while(|id| history.event(EventId(id)))
}

/// `None` if the history has no such event.
pub fn event(history: &(impl History + ?Sized), id: EventId) -> Option<Explanation> {
    let event = history.event(id)?;
    let mut explanation = Explanation::new(event.frame, event.kind.to_string());
    explanation.owner = event.kind.owner();
    explanation.chain = Chain::behind(history, id);
    // These happen for want of an earlier message.
    if let EventKind::MessageHeld { .. }
    | EventKind::MessageIgnored { .. }
    | EventKind::ScriptRefused { .. } = event.kind
    {
        explanation.dependence = Dependence::ON_SERVER;
    }
    Some(explanation)
}
