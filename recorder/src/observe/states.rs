//! The objects that a client says it knows, over time.
//!
//! Only changes are kept. They are stored as the events of the observed run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use acreplay_db::{self as db, Event, Run, RunSource, RunWriter, Session};
use acreplay_protocol::{CellId, Guid};
use serde::{Deserialize, Serialize};

/// States and changes together. An hour of 20 moving objects, listed 60 times a second, fits.
const MOST_ENTRIES: usize = 5_000_000;

// The kinds of the stored events. A state follows the changes that lead to it.
const LISTED: &str = "object_listed";
const UNLISTED: &str = "object_unlisted";
const STATE: &str = "state";

/// What a client says of an object that it knows. `None` is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProbedObject {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawn: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellId>,
    /// In metres from the south-west corner of the landblock, as are `y` and `z`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub z: Option<f32>,
}

/// Every object that a client knew on one frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClientState {
    pub frame: u64,
    pub objects: BTreeMap<Guid, ProbedObject>,
}

/// The state probes of one run. Of several on one frame, the last counts.
#[derive(Clone, Debug, Default)]
pub struct ClientStates {
    /// `None` says that the object is no longer listed.
    changes: Vec<(Guid, Option<ProbedObject>)>,
    /// Each state's frame, and how many changes lead to it.
    states: Vec<(u64, usize)>,
    /// Where each object's changes are.
    by_object: BTreeMap<Guid, Vec<usize>>,
    latest: BTreeMap<Guid, ProbedObject>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StatesError {
    #[error(transparent)]
    Session(#[from] db::Error),
    #[error("{}: event {event} of its run {run:?} cannot be read: {cause}", .session.display())]
    Unreadable { session: PathBuf, run: String, event: u64, cause: String },
}

#[derive(Serialize, Deserialize)]
struct StoredChange {
    guid: Guid,
    #[serde(flatten)]
    object: ProbedObject,
}

impl ClientStates {
    /// `None` if the run has none: it is modelled, or its client sent no state probe.
    pub fn stored(session: &Session, run: &Run) -> Result<Option<Self>, StatesError> {
        if run.source != RunSource::Observed {
            return Ok(None);
        }
        let mut states = Self::default();
        for event in session.events(run.id) {
            let event = event?;
            states.read(&event).map_err(|cause| StatesError::Unreadable {
                session: session.path().to_owned(),
                run: run.name.clone(),
                event: event.id,
                cause,
            })?;
        }
        Ok((!states.is_empty()).then_some(states))
    }

    fn read(&mut self, event: &Event) -> Result<(), String> {
        self.check_room(event.frame, 1)?;
        match event.kind.as_str() {
            STATE => self.close(event.frame),
            LISTED | UNLISTED => {
                let StoredChange { guid, object } =
                    serde_json::from_str(&event.details).map_err(|error| error.to_string())?;
                self.change(guid, (event.kind == LISTED).then_some(object));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn store(&self, writer: &mut RunWriter) -> db::Result<()> {
        let (mut id, mut done) = (0, 0);
        let mut write = |frame, kind: &str, details: String| {
            id += 1;
            writer.event(&Event { id, frame, cause: None, kind: kind.to_owned(), details })
        };
        for &(frame, end) in &self.states {
            for &(guid, object) in &self.changes[done..end] {
                let change = StoredChange { guid, object: object.unwrap_or_default() };
                let kind = if object.is_some() { LISTED } else { UNLISTED };
                // Numbers, ids and booleans cannot fail to serialize.
                write(frame, kind, serde_json::to_string(&change).unwrap_or_default())?;
            }
            write(frame, STATE, "{}".to_owned())?;
            done = end;
        }
        Ok(())
    }

    /// After an error, nothing has been added.
    pub(super) fn push(
        &mut self,
        frame: u64,
        objects: &BTreeMap<Guid, ProbedObject>,
    ) -> Result<(), String> {
        let gone = self.latest.keys().filter(|guid| !objects.contains_key(guid));
        let changed = objects.iter().filter(|(guid, it)| self.latest.get(guid) != Some(it));
        let changes: Vec<_> = (gone.map(|guid| (*guid, None)))
            .chain(changed.map(|(guid, object)| (*guid, Some(*object))))
            .collect();
        self.check_room(frame, changes.len() + 1)?;
        changes.into_iter().for_each(|(guid, object)| self.change(guid, object));
        self.close(frame);
        Ok(())
    }

    fn check_room(&self, frame: u64, entries: usize) -> Result<(), String> {
        if let Some(last) = self.frames().next_back().filter(|last| *last > frame) {
            return Err(format!(
                "a state of frame {frame} follows one of frame {last}; they must be in order"
            ));
        }
        if self.changes.len() + self.states.len() + entries > MOST_ENTRIES {
            return Err(format!("it is over the limit of {MOST_ENTRIES} states and changes"));
        }
        Ok(())
    }

    fn change(&mut self, guid: Guid, object: Option<ProbedObject>) {
        self.by_object.entry(guid).or_default().push(self.changes.len());
        self.changes.push((guid, object));
        apply(&mut self.latest, guid, object);
    }

    fn close(&mut self, frame: u64) {
        self.states.pop_if(|(last, _)| *last == frame);
        self.states.push((frame, self.changes.len()));
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// The frames that have a state, ascending.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
        self.states.iter().map(|(frame, _)| *frame)
    }

    /// Every state, in order.
    pub fn iter(&self) -> impl Iterator<Item = ClientState> {
        let (mut objects, mut done) = (BTreeMap::new(), 0);
        self.states.iter().map(move |&(frame, end)| {
            let changes = &self.changes[std::mem::replace(&mut done, end)..end];
            changes.iter().for_each(|&(guid, object)| apply(&mut objects, guid, object));
            ClientState { frame, objects: objects.clone() }
        })
    }

    /// The latest state on or before `frame`.
    pub fn at(&self, frame: u64) -> Option<ClientState> {
        let &(frame, end) =
            self.states[..self.states.partition_point(|it| it.0 <= frame)].last()?;
        let objects = self.by_object.iter().filter_map(|(guid, places)| {
            let latest = places[..places.partition_point(|place| *place < end)].last()?;
            Some((*guid, self.changes[*latest].1?))
        });
        Some(ClientState { frame, objects: objects.collect() })
    }
}

fn apply(objects: &mut BTreeMap<Guid, ProbedObject>, guid: Guid, object: Option<ProbedObject>) {
    match object {
        Some(object) => objects.insert(guid, object),
        None => objects.remove(&guid),
    };
}
