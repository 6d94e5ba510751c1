//! The script queue, and CallPES.

use std::collections::VecDeque;
use std::sync::Arc;

use acreplay_content::{PhysicsScriptTable, RecordId, ScriptType};

use super::{Actor, Context, Step};
use crate::library::Script;
use crate::place::EPSILON;
use crate::{EventId, EventKind, FrameNumber, Limit, NoScript, Owner, Trigger};

#[derive(Clone, Copy, Debug)]
pub(crate) enum ScriptRequest {
    Id(RecordId),
    /// A type and an intensity, for the owner's script table.
    Type(ScriptType, f32),
}

/// First in, first out: an owner's scripts never overlap.
#[derive(Clone, Debug, Default)]
pub(super) struct Queue(VecDeque<Queued>);

#[derive(Clone, Debug)]
struct Queued {
    script: Arc<Script>,
    /// In seconds, and not rounded to a frame, so that a loop does not drift.
    start: f64,
    fired: usize,
    event: EventId,
}

/// A CallPES that waits out its delay.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timer {
    due: FrameNumber,
    script: RecordId,
    event: EventId,
}

impl Queue {
    pub(super) fn next_hook(&self) -> FrameNumber {
        self.0.front().map_or(FrameNumber::NEVER, |queued| {
            FrameNumber::update_at(queued.start + queued.script.hooks[queued.fired].seconds)
        })
    }
}

/// Finds a script with hooks, or reports why there is none.
pub(crate) fn resolve(
    owner: Owner,
    table: Option<RecordId>,
    request: ScriptRequest,
    trigger: Trigger,
    context: &mut Context<'_>,
    cause: EventId,
) -> Option<Arc<Script>> {
    let (script_type, id) = match request {
        ScriptRequest::Id(id) => (None, Ok(id)),
        ScriptRequest::Type(script_type, intensity) => {
            let id = table.ok_or(NoScript::NoTable).and_then(|table| {
                let table = context.get::<PhysicsScriptTable>(table, cause);
                let table = table.ok_or(NoScript::UnresolvedTable)?;
                table.script(script_type, intensity).ok_or(NoScript::NoEntry)
            });
            (Some(script_type), id)
        }
    };
    let reason = match id.map(|id| context.library.script(id, context.journal, cause)) {
        Ok(Some(script)) if !script.hooks.is_empty() => return Some(script),
        Ok(Some(_)) => NoScript::Empty,
        Ok(None) => NoScript::Unresolved,
        Err(reason) => reason,
    };
    let script = id.ok();
    context
        .journal
        .emit(cause, EventKind::ScriptRefused { owner, script, script_type, trigger, reason });
    None
}

impl Actor {
    pub(crate) fn play(
        &mut self,
        request: ScriptRequest,
        trigger: Trigger,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        let owner = self.owner;
        let Some(script) = resolve(owner, self.script_table, request, trigger, context, cause)
        else {
            return;
        };
        if self.queue.0.len() >= Limit::QueuedScripts.cap() {
            let limit = context.journal.limit(cause, Some(owner), Limit::QueuedScripts);
            return self.refuse(Some(script.id), trigger, NoScript::Limit, context, limit);
        }
        let after_last = self.queue.0.back().map(|last| last.start + last.script.length());
        let start = after_last.unwrap_or(context.now().seconds());
        let frame = |seconds| FrameNumber::update_at(seconds).max(context.now().update());
        let (first, end) = (frame(start + script.hooks[0].seconds), frame(start + script.length()));
        let kind = EventKind::ScriptQueued { owner, script: script.id, trigger, start: first, end };
        let event = context.journal.emit(cause, kind);
        self.queue.0.push_back(Queued { script, start, fired: 0, event });
    }

    pub(crate) fn play_default(&mut self, context: &mut Context<'_>, cause: EventId) {
        let trigger = Trigger::DefaultHook;
        match self.default_script {
            Some((script_type, intensity)) => {
                self.play(ScriptRequest::Type(script_type, intensity), trigger, context, cause);
            }
            None => self.refuse(None, trigger, NoScript::NoDefault, context, cause),
        }
    }

    fn refuse(
        &self,
        script: Option<RecordId>,
        trigger: Trigger,
        reason: NoScript,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        let owner = self.owner;
        let kind = EventKind::ScriptRefused { owner, script, script_type: None, trigger, reason };
        context.journal.emit(cause, kind);
    }

    /// `pause` is the upper bound of a random delay, not the delay.
    pub(super) fn call_pes(
        &mut self,
        script: RecordId,
        pause: f32,
        context: &mut Context<'_>,
        cause: EventId,
    ) {
        let delayed = pause >= EPSILON;
        let delay = if delayed { self.delays.between(0.0, pause) } else { 0.0 };
        let event =
            context.journal.emit(cause, EventKind::CallPes { owner: self.owner, script, delay });
        if !delayed {
            self.play(ScriptRequest::Id(script), Trigger::Call, context, event);
        } else if self.has_room_for_timed_hook(context, event) {
            let due = FrameNumber::update_at(context.now().seconds() + f64::from(delay));
            self.timers.push(Timer { due, script, event });
        }
    }

    pub(super) fn has_room_for_timed_hook(
        &self,
        context: &mut Context<'_>,
        cause: EventId,
    ) -> bool {
        let room = self.timers.len() + self.look.ramps() < Limit::TimedHooks.cap();
        if !room {
            context.journal.limit(cause, Some(self.owner), Limit::TimedHooks);
        }
        room
    }

    /// Newest first.
    pub(super) fn run_timed_hooks(&mut self, context: &mut Context<'_>) {
        self.look.advance(context.now());
        for index in (0..self.timers.len()).rev() {
            if self.timers[index].due <= context.now() {
                let Timer { script, event, .. } = self.timers.remove(index);
                self.play(ScriptRequest::Id(script), Trigger::Call, context, event);
            }
        }
    }

    pub(super) fn next_timed_hook(&self, now: FrameNumber) -> FrameNumber {
        let ramps = if self.look.ramps() > 0 { now } else { FrameNumber::NEVER };
        self.timers.iter().map(|timer| timer.due).fold(ramps, FrameNumber::min)
    }

    /// No hook is skipped for lateness. A script leaves the queue only after its last hook has
    /// run, so one that calls itself starts again exactly where it ends.
    pub(super) fn run_scripts(&mut self, step: &mut Step<'_>, context: &mut Context<'_>) {
        while self.queue.next_hook() <= context.now() {
            let Queued { script, fired, event, .. } = self.queue.0[0].clone();
            if step.hooks >= Limit::HooksPerUpdate.cap() {
                let limit = context.journal.limit(event, Some(self.owner), Limit::HooksPerUpdate);
                return self.discard_scripts(context, limit);
            }
            self.execute(script.hooks[fired].hook.kind, script.id, step, context, event);
            if fired + 1 < script.hooks.len() {
                self.queue.0[0].fired += 1;
            } else {
                self.queue.0.pop_front();
            }
        }
    }

    pub(super) fn discard_scripts(&mut self, context: &mut Context<'_>, cause: EventId) {
        let scripts = self.queue.0.len() + self.timers.len();
        if scripts > 0 {
            context.journal.emit(cause, EventKind::ScriptsDiscarded { owner: self.owner, scripts });
            self.queue.0.clear();
            self.timers.clear();
        }
    }
}
