//! An event, its cause, and so on back to a datagram or a setting.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use acreplay_content::RecordId;
use acreplay_sim::{Event, EventId, EventKind, FrameNumber, Owner};
use serde::{Serialize, Serializer};

use super::History;

/// A loop that has gone round less often is shown link by link.
const LEAST_ROUNDS: usize = 2;
const SCRIPTS_NAMED: usize = 3;

/// The effect first, and each link caused by the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Chain(Vec<Link>);

/// Prints as a sentence, and serializes with that sentence as `text`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Link {
    Event(Event),
    Repeats(Repeats),
}

/// The earlier rounds of a script that calls itself, directly or through others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Repeats {
    /// The newest of the events that it stands for.
    pub(crate) id: EventId,
    pub(crate) frame: FrameNumber,
    /// What started the first round.
    pub(crate) cause: EventId,
    pub(crate) since: FrameNumber,
    pub(crate) owner: Owner,
    pub(crate) scripts: BTreeSet<RecordId>,
    pub(crate) rounds: usize,
    /// How many events it stands for.
    pub(crate) events: usize,
}

fn queued(event: &Event) -> Option<(Owner, RecordId)> {
    match event.kind {
        EventKind::ScriptQueued { owner, script, .. } => Some((owner, script)),
        _ => None,
    }
}

impl Chain {
    /// Empty if the history has no such event.
    pub(crate) fn behind(history: &(impl History + ?Sized), id: EventId) -> Self {
        let causes = std::iter::successors(history.event(id), |it| history.event(it.cause?));
        let events: Vec<_> = causes.collect();
        let mut places: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (place, event) in events.iter().enumerate() {
            if let Some(script) = queued(event) {
                places.entry(script).or_default().push(place);
            }
        }

        let (mut links, mut place) = (Vec::new(), 0);
        while let Some(event) = events.get(place) {
            links.push(Link::Event(Event::clone(event)));
            place += 1;
            let Some((owner, script)) = queued(event) else { continue };
            let all = &places[&(owner, script)];
            let earlier = &all[all.partition_point(|&other| other < place)..];
            if let Some(&first) = earlier.last().filter(|_| earlier.len() >= LEAST_ROUNDS) {
                let (newest, start) = (&events[place], &events[first]);
                let scripts = events[place..=first].iter().filter_map(|event| queued(event));
                links.push(Link::Repeats(Repeats {
                    id: newest.id,
                    frame: newest.frame,
                    cause: start.id,
                    since: start.frame,
                    owner,
                    scripts: scripts.map(|(_, script)| script).collect(),
                    rounds: earlier.len(),
                    events: first - place,
                }));
                place = first;
            }
        }
        Self(links)
    }

    pub fn links(&self) -> &[Link] {
        &self.0
    }

    /// Where it starts. That event has a `datagram`, unless a setting brought it about.
    pub fn root(&self) -> Option<&Event> {
        match self.0.last()? {
            Link::Event(event) => Some(event),
            Link::Repeats(_) => None,
        }
    }
}

impl Link {
    pub fn id(&self) -> EventId {
        match self {
            Self::Event(event) => event.id,
            Self::Repeats(repeats) => repeats.id,
        }
    }

    pub fn frame(&self) -> FrameNumber {
        match self {
            Self::Event(event) => event.frame,
            Self::Repeats(repeats) => repeats.frame,
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Repeats { owner, scripts, rounds, since, .. } = match self {
            Self::Event(event) => return event.kind.fmt(f),
            Self::Repeats(repeats) => repeats,
        };
        let named: Vec<_> = scripts.iter().take(SCRIPTS_NAMED).map(RecordId::to_string).collect();
        write!(f, "{owner} has gone round a loop of {}", named.join(", "))?;
        if scripts.len() > SCRIPTS_NAMED {
            write!(f, " and {} more", scripts.len() - SCRIPTS_NAMED)?;
        }
        write!(f, " {rounds} times since frame {since}")
    }
}

impl Serialize for Link {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Told<'a, T> {
            #[serde(skip_serializing_if = "Option::is_none")]
            kind: Option<&'static str>,
            #[serde(flatten)]
            fields: &'a T,
            text: String,
        }
        let text = self.to_string();
        match self {
            Self::Event(fields) => Told { kind: None, fields, text }.serialize(serializer),
            Self::Repeats(fields) => {
                Told { kind: Some("repeats"), fields, text }.serialize(serializer)
            }
        }
    }
}
