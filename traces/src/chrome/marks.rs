//! A mark for each event, and arrows from message to script to hook to emitter.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use acreplay_db::Session;
use acreplay_sim::{Event, EventId, EventKind, FrameNumber, Subsystem};

use super::messages::Messages;
use super::writer::{Anchor, Nanos, Trace, Track, event_args};
use crate::{Kinds, Result};

/// An arrow reaches back over this many events at most, which bounds memory.
const ARROW_REACH: usize = 1 << 18;
const FRAME: Nanos = Nanos(16_666_000);
const LONGEST_SLOT: Nanos = Nanos(400_000);

pub(super) struct Marks<'a> {
    range: &'a Range<FrameNumber>,
    kinds: &'a Kinds,
    messages: Messages,
    named: BTreeSet<Track>,
    /// For each recent event, the newest first: its own step, or else the nearest among its causes.
    anchors: VecDeque<Option<Anchor>>,
}

/// In the order in which one thing leads to another, so that arrows point down.
fn track_of(kind: &EventKind) -> (Track, &'static str) {
    let (number, name) = match (kind, kind.subsystem()) {
        (EventKind::Message { .. }, _) => (1, "messages"),
        (_, Some(Subsystem::Clock)) => (2, "clock"),
        (_, Some(Subsystem::Objects)) => (3, "objects"),
        (_, Some(Subsystem::Streaming)) => (4, "streaming"),
        (_, Some(Subsystem::Sky)) => (5, "sky"),
        (EventKind::Hook { .. }, _) => (7, "hooks"),
        (_, Some(Subsystem::Scripts)) => (6, "scripts"),
        (_, Some(Subsystem::Emitters)) => (8, "emitters"),
        _ => (9, "problems"),
    };
    (Track(number), name)
}

/// Viewers tie arrows only to slices that have a length. Every other event is an instant.
fn step_name(kind: &EventKind) -> Option<String> {
    Some(match kind {
        EventKind::Message { message, .. } => {
            message.name().map_or_else(|| message.to_string(), str::to_owned)
        }
        EventKind::SkyObjectCreated { owner, .. } => format!("create {owner}"),
        EventKind::ScriptQueued { script, .. } => format!("queue {script}"),
        EventKind::Hook { hook, .. } => format!("{hook} hook"),
        EventKind::EmitterCreated { info, .. } => format!("create {info}"),
        _ => return None,
    })
}

fn instant_name(kind: &EventKind) -> String {
    let outcome = match kind {
        EventKind::ClockSync { decision, .. } => decision.name(),
        EventKind::Rehydration { decision, .. } => decision.name(),
        EventKind::MessageIgnored { reason, .. } => reason.name(),
        EventKind::ObjectUpdated { change, .. } => change.name(),
        EventKind::ObjectRemoved { reason, .. } => reason.name(),
        EventKind::BlockTier { reason, .. } => reason.name(),
        EventKind::EntityWithheld { reason, .. } | EventKind::EntityDropped { reason, .. } => {
            reason.name()
        }
        EventKind::ScriptRefused { reason, .. } => reason.name(),
        EventKind::EmitterRefused { reason, .. } => reason.name(),
        _ => return kind.name().to_owned(),
    };
    format!("{}: {outcome}", kind.name())
}

impl<'a> Marks<'a> {
    pub(super) fn new(session: &Session, range: &'a Range<FrameNumber>, kinds: &'a Kinds) -> Self {
        Self {
            range,
            kinds,
            messages: Messages::new(session),
            named: BTreeSet::new(),
            anchors: VecDeque::new(),
        }
    }

    /// The events of a frame have an order and no times, so they share the frame out. Viewers
    /// would stack them hundreds deep at one time.
    pub(super) fn frame(&mut self, trace: &mut Trace<'_>, events: &[Event]) -> Result<()> {
        let Some(first) = events.first().filter(|it| self.range.contains(&it.frame)) else {
            return Ok(());
        };
        let slot = (FRAME.0 / events.len() as u64).min(LONGEST_SLOT.0);
        let mut next = Nanos::from(first.frame).0;
        for event in events {
            let mut anchor = event.cause.and_then(|cause| self.anchor_of(cause, event.id));
            if self.kinds.has(event.kind.name()) {
                let track = self.track(trace, &event.kind)?;
                let start = Anchor { track, at: Nanos(next) };
                if let Some(name) = step_name(&event.kind) {
                    let fields = self.messages.fields(event, events)?;
                    trace.step(&name, start, Nanos(slot * 3 / 4), (event, fields))?;
                    let own = Anchor { track, at: Nanos(next + slot / 4) };
                    if let Some(cause) = anchor.replace(own) {
                        trace.arrow(event.id, cause, own)?;
                    }
                } else {
                    let name = (&*instant_name(&event.kind), event.kind.name());
                    trace.instant(name, start, event_args(event))?;
                }
                next += slot;
            }
            self.anchors.truncate(ARROW_REACH - 1);
            self.anchors.push_front(anchor);
        }
        Ok(())
    }

    fn anchor_of(&self, cause: EventId, effect: EventId) -> Option<Anchor> {
        *self.anchors.get(usize::try_from(effect.0.checked_sub(cause.0 + 1)?).ok()?)?
    }

    fn track(&mut self, trace: &mut Trace<'_>, kind: &EventKind) -> Result<Track> {
        let (track, name) = track_of(kind);
        if self.named.insert(track) {
            trace.track(track, name)?;
        }
        Ok(track)
    }
}
