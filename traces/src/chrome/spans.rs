//! An async span for each emitter, script and teleport. They overlap freely, so each has its own id.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use acreplay_protocol::Guid;
use acreplay_sim::{EmitterId, Event, EventId, EventKind, FrameNumber, Owner};
use serde_json::{Value, json};

use super::writer::Trace;
use crate::{Kinds, Result};

/// Keeps the event that began each span, and writes the span when it ends.
pub(super) struct Spans<'a> {
    range: &'a Range<FrameNumber>,
    kinds: &'a Kinds,
    emitters: BTreeMap<(Owner, EmitterId), Event>,
    /// With the frame of the last hook.
    scripts: BTreeMap<(Owner, EventId), (Event, FrameNumber)>,
    teleport: Option<Event>,
    names: BTreeMap<Guid, Arc<str>>,
    /// Their names are kept until their last spans are written.
    removed: BTreeSet<Guid>,
}

impl<'a> Spans<'a> {
    pub(super) fn new(range: &'a Range<FrameNumber>, kinds: &'a Kinds) -> Self {
        let (emitters, scripts, names, removed) = Default::default();
        Self { range, kinds, emitters, scripts, teleport: None, names, removed }
    }

    pub(super) fn frame(
        &mut self,
        trace: &mut Trace<'_>,
        now: FrameNumber,
        events: &[Event],
    ) -> Result<()> {
        events.iter().try_for_each(|event| self.follow(trace, event))?;
        if now.0.is_multiple_of(FrameNumber::PER_SECOND) {
            let over: Vec<_> = self.scripts.extract_if(.., |_, (_, end)| *end <= now).collect();
            for (_, (queued, end)) in over {
                self.close(trace, &queued, end, json!({ "ended": "finished" }))?;
            }
            for guid in std::mem::take(&mut self.removed) {
                self.names.remove(&guid);
            }
        }
        Ok(())
    }

    fn follow(&mut self, trace: &mut Trace<'_>, event: &Event) -> Result<()> {
        match event.kind {
            EventKind::ObjectCreated { guid, ref name, .. } => {
                self.removed.remove(&guid);
                self.names.insert(guid, name.clone());
            }
            EventKind::ObjectRemoved { guid, .. } => _ = self.removed.insert(guid),
            EventKind::EmitterCreated { owner, emitter, .. } => {
                self.emitters.insert((owner, emitter), event.clone());
            }
            EventKind::EmitterRemoved { owner, emitter, reason, births, .. } => {
                if let Some(created) = self.emitters.remove(&(owner, emitter)) {
                    let args = json!({ "ended": reason, "births": births });
                    self.close(trace, &created, event.frame, args)?;
                }
            }
            EventKind::ScriptQueued { owner, end, .. } => {
                self.scripts.insert((owner, event.id), (event.clone(), end));
            }
            EventKind::ScriptsDiscarded { owner, .. } => {
                let own = (owner, EventId(0))..=(owner, event.id);
                let cut: Vec<_> =
                    self.scripts.extract_if(own, |_, it| it.1 >= event.frame).collect();
                for (_, (queued, _)) in cut {
                    self.close(trace, &queued, event.frame, json!({ "ended": "discarded" }))?;
                }
            }
            EventKind::TeleportStarted { .. } => {
                if let Some(unfinished) = self.teleport.replace(event.clone()) {
                    self.write(trace, &unfinished, None)?;
                }
            }
            EventKind::TeleportFinished { .. } => {
                if let Some(started) = self.teleport.take() {
                    self.close(trace, &started, event.frame, json!({ "ended": "arrived" }))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A teleport that has not completed stays open. Everything else is cut off with the trace.
    pub(super) fn finish(self, trace: &mut Trace<'_>) -> Result<()> {
        let emitters = self.emitters.values().map(|created| (created, self.range.end));
        for (event, end) in emitters.chain(self.scripts.values().map(|it| (&it.0, it.1))) {
            let ended = if end < self.range.end { "finished" } else { "cut_off" };
            self.close(trace, event, end.min(self.range.end), json!({ "ended": ended }))?;
        }
        self.teleport.as_ref().map_or(Ok(()), |started| self.write(trace, started, None))
    }

    fn close(
        &self,
        trace: &mut Trace<'_>,
        began: &Event,
        end: FrameNumber,
        args: Value,
    ) -> Result<()> {
        if end < self.range.start { Ok(()) } else { self.write(trace, began, Some((end, args))) }
    }

    fn write(
        &self,
        trace: &mut Trace<'_>,
        began: &Event,
        end: Option<(FrameNumber, Value)>,
    ) -> Result<()> {
        let category = match began.kind {
            _ if !self.kinds.has(began.kind.name()) => return Ok(()),
            EventKind::EmitterCreated { .. } => "emitter",
            EventKind::ScriptQueued { .. } => "script",
            _ => "teleport",
        };
        // Perfetto makes a track of each name. Statics share one, or there would be thousands.
        let name = match began.kind.owner() {
            Some(Owner::Object(guid)) => {
                let name = self.names.get(&guid).map_or("object", |name| name);
                format!("{name} {guid} {category}")
            }
            Some(Owner::Static { .. }) => format!("static {category}"),
            Some(Owner::Sky(_)) => format!("sky {category}"),
            None => category.to_owned(),
        };
        trace.span((&name, category), (began.frame.max(self.range.start), began), end)
    }
}
