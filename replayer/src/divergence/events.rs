//! Compares the events that two runs have on one frame, and picks the one to report.

use std::collections::{BTreeMap, HashMap};

use acreplay_db as db;
use acreplay_sim::{Event, EventKind, FrameNumber, Subsystem};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Divergence, RunFrame};

/// An event without its id and its datagram's number, which shift after one extra event.
struct ComparedEvent<'a> {
    place: usize,
    kind: &'a str,
    subsystem: Subsystem,
    entity: Option<String>,
    text: String,
}

impl<'a> ComparedEvent<'a> {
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

/// Leaving out the sky also leaves out the scripts and emitters of its objects.
fn compared<'a>(events: &'a [db::Event], ignored: &[Subsystem]) -> Vec<ComparedEvent<'a>> {
    let is_ignored = |event: &ComparedEvent| {
        let is_of_sky = event.entity.as_ref().is_some_and(|it| it.starts_with("sky:"));
        ignored.contains(&event.subsystem) || is_of_sky && ignored.contains(&Subsystem::Sky)
    };
    events.iter().enumerate().filter_map(ComparedEvent::of).filter(|it| !is_ignored(it)).collect()
}

/// How the events of one kind differ between two runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct KindCounts {
    /// Both have one on the same frame and about the same entity, with other fields.
    pub changed: u64,
    pub only_a: u64,
    pub only_b: u64,
}

pub(super) fn count_kinds(
    runs: [RunFrame; 2],
    ignored: &[Subsystem],
    kinds: &mut BTreeMap<String, KindCounts>,
) {
    let events = runs.map(RunFrame::events);
    let [a, b] = events.each_ref().map(|events| compared(events, ignored));
    let mut alike = BTreeMap::<_, [u64; 2]>::new();
    for (side, events) in [unmatched(&a, &b), unmatched(&b, &a)].into_iter().enumerate() {
        events.iter().for_each(|it| alike.entry((it.kind, &it.entity)).or_default()[side] += 1);
    }
    for ((kind, _), [a, b]) in alike {
        let (counts, changed) = (kinds.entry(kind.to_owned()).or_default(), a.min(b));
        counts.changed += changed;
        counts.only_a += a - changed;
        counts.only_b += b - changed;
    }
}

/// Those of `own` that `other` lacks, or has fewer of.
fn unmatched<'a>(
    own: &'a [ComparedEvent<'a>],
    other: &[ComparedEvent],
) -> Vec<&'a ComparedEvent<'a>> {
    let mut surplus: HashMap<&str, isize> = HashMap::new();
    other.iter().for_each(|event| *surplus.entry(&event.text).or_default() += 1);
    let is_unmatched = |event: &&'a ComparedEvent| {
        let surplus = surplus.entry(&event.text).or_default();
        *surplus -= 1;
        *surplus < 0
    };
    own.iter().filter(is_unmatched).collect()
}

/// The event that starts the difference, and the other run's version of it if there is one. The
/// first unequal pair would mislead: one extra event shifts all that follow it.
fn first_unequal<'a>(
    a: &'a [ComparedEvent<'a>],
    b: &'a [ComparedEvent<'a>],
) -> Option<[Option<&'a ComparedEvent<'a>>; 2]> {
    let (only_a, only_b) = (unmatched(a, b), unmatched(b, a));
    let counterpart = |event: &ComparedEvent, among: &[&'a ComparedEvent<'a>]| {
        let alike = || among.iter().copied().filter(|it| it.kind == event.kind);
        let same_entity = among.iter().copied().find(|it| it.entity == event.entity);
        (alike().find(|it| it.entity == event.entity))
            .or(same_entity.filter(|it| it.subsystem == event.subsystem))
    };
    let rank = |event: &ComparedEvent| (event.subsystem, event.place);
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
    pub fn in_events(frame: FrameNumber, runs: [&[db::Event]; 2]) -> Option<Self> {
        Self::outside(&[], frame, runs)
    }

    fn outside(
        ignored: &[Subsystem],
        frame: FrameNumber,
        [a, b]: [&[db::Event]; 2],
    ) -> Option<Self> {
        let is_same = |(a, b): (&db::Event, &db::Event)| a.kind == b.kind && a.details == b.details;
        if a.len() == b.len() && a.iter().zip(b).all(is_same) {
            return None;
        }
        let [a, b] = [a, b].map(|events| compared(events, ignored));
        let pair = first_unequal(&a, &b)?;
        let first = pair.into_iter().flatten().next()?;
        let [stored, replayed] = pair.map(|event| event.map(|event| event.text.clone()));
        Some(Self {
            frame,
            exact: true,
            earliest_frame: frame,
            subsystem: Some(first.subsystem),
            stored,
            replayed,
            places: pair.map(|event| event.map(|event| event.place)),
            entity: first.entity.clone(),
        })
    }
}

pub(super) fn compare(
    frame: FrameNumber,
    [a, b]: [RunFrame; 2],
    ignored: &[Subsystem],
) -> Option<Divergence> {
    // Nearly every frame agrees, and then no event need be turned into text.
    let agrees = match (a, b) {
        (RunFrame::Simulated(a, _), RunFrame::Simulated(b, _)) => {
            compared_kinds(a).eq(compared_kinds(b))
        }
        (RunFrame::Stored(stored, _), RunFrame::Simulated(events, _)) => {
            are_stored_as(events, stored)
        }
        _ => false,
    };
    if agrees { None } else { Divergence::outside(ignored, frame, [&a.events(), &b.events()]) }
}

fn are_stored_as(events: &[Event], stored: &[db::Event]) -> bool {
    let mut details = Vec::new();
    let is_same = |(event, stored): (&Event, &db::Event)| {
        details.clear();
        event.kind.name() == stored.kind
            && (event.kind.subsystem().is_none()
                || serde_json::to_writer(&mut details, &event.details()).is_ok()
                    && details == stored.details.as_bytes())
    };
    events.len() == stored.len() && events.iter().zip(stored).all(is_same)
}

fn compared_kinds(events: &[Event]) -> impl Iterator<Item = &EventKind> {
    events.iter().map(|event| &event.kind).filter(|kind| kind.subsystem().is_some())
}

/// Whether an event is compared, and has no equal among another run's events of its frame.
pub fn is_unmatched(event: &Event, others: &[Event]) -> bool {
    let text =
        |event: &Event| ComparedEvent::of((0, &crate::stored_event(event))).map(|it| it.text);
    let mut same_kind = others.iter().filter(|it| it.kind.name() == event.kind.name());
    event.kind.subsystem().is_some()
        && !compared_kinds(others).any(|kind| *kind == event.kind)
        && !same_kind.any(|other| text(other) == text(event))
}
