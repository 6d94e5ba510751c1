//! Where two accounts of a session part.

use std::collections::HashMap;
use std::iter::Peekable;

use acreplay_db::{self as db, FrameValues, Items, Run, Session};
use acreplay_sim::{Digests, Event, EventKind, FrameNumber, Subsystem};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Result, stored_event};

/// Where a replay first parts from a stored run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Divergence {
    pub frame: FrameNumber,
    /// False if only a digest differs, so that the two parted at or before `frame`.
    pub exact: bool,
    pub subsystem: Option<Subsystem>,
    /// The event on each side, as its kind and its fields. `None` where that side has none.
    pub stored: Option<String>,
    pub replayed: Option<String>,
    /// Where those two are among the events of the frame.
    #[serde(skip)]
    pub places: [Option<usize>; 2],
    /// The object, static, sky object or landblock that they are about.
    pub entity: Option<String>,
}

/// An event without its id and its datagram's number, which shift after one extra event.
struct Deed<'a> {
    place: usize,
    kind: &'a str,
    subsystem: Subsystem,
    entity: Option<String>,
    text: String,
}

impl<'a> Deed<'a> {
    /// Events that only explain, such as messages, feed no digest and are not compared.
    fn of((place, event): (usize, &'a db::Event)) -> Option<Self> {
        let subsystem = EventKind::subsystem_of(&event.kind)?;
        let mut fields: Map<String, Value> =
            serde_json::from_str(&event.details).unwrap_or_default();
        fields.shift_remove("datagram");
        let entity = ["owner", "guid", "landblock"].iter().find_map(|it| fields.get(*it)?.as_str());
        let entity = entity.map(str::to_owned);
        let text = format!("{} {}", event.kind, Value::Object(fields));
        Some(Self { place, kind: &event.kind, subsystem, entity, text })
    }
}

/// Those of `own` that `other` lacks, or has fewer of.
fn unmatched<'a>(own: &'a [Deed<'a>], other: &[Deed]) -> Vec<&'a Deed<'a>> {
    let mut spare: HashMap<&str, isize> = HashMap::new();
    other.iter().for_each(|deed| *spare.entry(&deed.text).or_default() += 1);
    let is_unmatched = |deed: &&'a Deed| {
        let spare = spare.entry(&deed.text).or_default();
        *spare -= 1;
        *spare < 0
    };
    own.iter().filter(is_unmatched).collect()
}

/// The event that is to blame and its counterpart, if it has one. The events that merely follow an
/// extra one are out of step too, so the first pair that differs will not do.
fn culprits<'a>(a: &'a [Deed<'a>], b: &'a [Deed<'a>]) -> Option<[Option<&'a Deed<'a>>; 2]> {
    let (only_a, only_b) = (unmatched(a, b), unmatched(b, a));
    let counterpart = |deed: &Deed, among: &[&'a Deed<'a>]| {
        let alike = || among.iter().copied().filter(|it| it.kind == deed.kind);
        let same_entity = among.iter().copied().find(|it| it.entity == deed.entity);
        (alike().find(|it| it.entity == deed.entity))
            .or(same_entity.filter(|it| it.subsystem == deed.subsystem))
    };
    let rank = |deed: &Deed| (deed.subsystem, deed.place);
    match (only_a.first(), only_b.first()) {
        (Some(&first), other) if other.is_none_or(|other| rank(first) <= rank(other)) => {
            Some([Some(first), counterpart(first, &only_b)])
        }
        (_, Some(&first)) => Some([counterpart(first, &only_a), Some(first)]),
        _ => a.iter().zip(b).find(|(a, b)| a.text != b.text).map(|(a, b)| [Some(a), Some(b)]),
    }
}

impl Divergence {
    /// Compares the events that two runs have on one frame.
    pub fn in_events(frame: FrameNumber, [a, b]: [&[db::Event]; 2]) -> Option<Self> {
        let is_same = |(a, b): (&db::Event, &db::Event)| a.kind == b.kind && a.details == b.details;
        if a.len() == b.len() && a.iter().zip(b).all(is_same) {
            return None;
        }
        let [a, b]: [Vec<Deed>; 2] =
            [a, b].map(|events| events.iter().enumerate().filter_map(Deed::of).collect());
        let pair = culprits(&a, &b)?;
        let culprit = pair.into_iter().flatten().next()?;
        let [stored, replayed] = pair.map(|deed| deed.map(|deed| deed.text.clone()));
        Some(Self {
            frame,
            exact: true,
            subsystem: Some(culprit.subsystem),
            stored,
            replayed,
            places: pair.map(|deed| deed.map(|deed| deed.place)),
            entity: culprit.entity.clone(),
        })
    }

    fn in_digest(frame: FrameNumber, subsystem: Subsystem) -> Self {
        let (subsystem, places) = (Some(subsystem), [None; 2]);
        Self { frame, exact: false, subsystem, stored: None, replayed: None, places, entity: None }
    }
}

/// How many bytes of a stored frame are read past its first difference, to find what is to blame.
const MOST_READ_ON: usize = 256 << 20;

fn is_stored_as(event: &Event, stored: &db::Event, scratch: &mut Vec<u8>) -> bool {
    scratch.clear();
    stored.kind == event.kind.name()
        && serde_json::to_writer(&mut *scratch, &event.details()).is_ok()
        && stored.details.as_bytes() == scratch
}

/// Reads a stored run alongside a replay, and stops at the first difference.
pub(crate) struct Comparison {
    events: Peekable<Items<db::Event>>,
    checkpoints: Peekable<Items<FrameValues>>,
    scratch: Vec<u8>,
    pub(crate) divergence: Option<Divergence>,
}

impl Comparison {
    pub(crate) fn new(session: &Session, run: &Run) -> Self {
        let (events, checkpoints) = (session.events(run.id), session.checkpoints(run.id));
        Self {
            events: events.peekable(),
            checkpoints: checkpoints.peekable(),
            scratch: Vec::new(),
            divergence: None,
        }
    }

    pub(crate) fn frame(
        &mut self,
        frame: FrameNumber,
        events: &[Event],
        digests: Digests,
    ) -> Result<()> {
        if self.divergence.is_some() {
            return Ok(());
        }
        let is_due =
            |it: &db::Result<db::Event>| it.as_ref().map_or(true, |it| it.frame <= frame.0);
        // Nearly every frame agrees, and then no event need be kept.
        let (mut agreeing, mut stored) = (0, self.events.next_if(is_due).transpose()?);
        while let Some((stored_one, event)) = stored.as_ref().zip(events.get(agreeing))
            && is_stored_as(event, stored_one, &mut self.scratch)
        {
            (agreeing, stored) = (agreeing + 1, self.events.next_if(is_due).transpose()?);
        }
        if stored.is_some() || agreeing < events.len() {
            let replayed: Vec<_> = events.iter().map(stored_event).collect();
            let (mut all, mut room) = (replayed[..agreeing].to_vec(), MOST_READ_ON);
            while let Some(event) = stored.filter(|_| room > 0) {
                room = room.saturating_sub(
                    size_of::<db::Event>() + event.kind.len() + event.details.len(),
                );
                all.push(event);
                stored = self.events.next_if(is_due).transpose()?;
            }
            self.divergence = Divergence::in_events(frame, [&all, &replayed]);
        }

        let due = self.checkpoints.next_if(|it| it.as_ref().map_or(true, |it| it.frame <= frame.0));
        if let Some(stored) = due.transpose()?.filter(|_| self.divergence.is_none()) {
            let differs = |subsystem: &Subsystem| {
                let mut values = stored.values.iter();
                values
                    .any(|(name, then)| name == subsystem.name() && *then != digests.of(*subsystem))
            };
            let subsystem = Subsystem::ALL.iter().copied().find(differs);
            self.divergence = subsystem.map(|subsystem| Divergence::in_digest(frame, subsystem));
        }
        Ok(())
    }
}
