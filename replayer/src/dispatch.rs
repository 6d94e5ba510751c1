//! Hook counts, derived from events so that no two views of a run can disagree.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use acreplay_content::{HookKind, RecordId};
use acreplay_db::HookSpan;
use acreplay_sim::{Event, EventKind, FrameNumber, Owner};
use serde::{Serialize, Serializer};

use crate::CountSpan;

/// A function of the retail client that a debugger could count. Prints as its retail name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Function {
    SkyDraw,
    SkyUseTime,
    SkyCreateDeleteObjects,
    CallPes,
    CreateEmitter,
    CreateBlockingEmitter,
    StopEmitter,
    DestroyEmitter,
    /// The `Execute` of the hook type with this name.
    Execute(&'static str),
}

impl Function {
    /// The seven of the retail trace, in its order.
    pub const TRACED: [Self; 7] = [
        Self::SkyDraw,
        Self::SkyUseTime,
        Self::SkyCreateDeleteObjects,
        Self::CallPes,
        Self::Execute("CallPES"),
        Self::Execute("CreateParticle"),
        Self::CreateEmitter,
    ];

    /// Everything that a modelled run measures, [`Function::TRACED`] first.
    pub fn all() -> impl Iterator<Item = Self> {
        let emitters = [Self::CreateBlockingEmitter, Self::StopEmitter, Self::DestroyEmitter];
        let rest =
            emitters.into_iter().chain(HookKind::NAMES.iter().map(|name| Self::Execute(name)));
        Self::TRACED.into_iter().chain(rest.filter(|function| !Self::TRACED.contains(function)))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::SkyDraw => "GameSky::Draw",
            Self::SkyUseTime => "GameSky::UseTime",
            Self::SkyCreateDeleteObjects => "GameSky::CreateDeletePhysicsObjects",
            Self::CallPes => "CPhysicsObj::CallPES",
            Self::CreateEmitter => "CPhysicsObj::create_particle_emitter",
            Self::CreateBlockingEmitter => "CPhysicsObj::create_blocking_particle_emitter",
            Self::StopEmitter => "CPhysicsObj::stop_particle_emitter",
            Self::DestroyEmitter => "CPhysicsObj::destroy_particle_emitter",
            Self::Execute(hook) => return f.pad(&format!("{hook}Hook::Execute")),
        })
    }
}

/// A function called once on each of `calls` frames, `stride` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    pub function: Function,
    /// The script or animation whose hook led to the call.
    pub script: Option<RecordId>,
    pub owner: Option<Owner>,
    pub first: FrameNumber,
    pub stride: u64,
    pub calls: u64,
}

impl Dispatch {
    pub fn calls_in(&self, range: &Range<FrameNumber>) -> u64 {
        self.within(range).map_or(0, |part| part.calls)
    }

    /// The part of it that falls in a range, if any does.
    pub(crate) fn within(&self, range: &Range<FrameNumber>) -> Option<Self> {
        let part = CountSpan::from(self).within(&(range.start.0..range.end.0));
        (part.frames > 0).then_some(Self {
            first: FrameNumber(part.first),
            calls: part.frames,
            ..*self
        })
    }

    pub(crate) fn stored(&self) -> HookSpan {
        HookSpan {
            hook: self.function.to_string(),
            script: self.script.map(|script| script.0),
            owner: self.owner.map(|owner| owner.to_string()),
            first_frame: Some(self.first.0),
            stride: self.stride,
            frames: self.calls,
            count: 1,
        }
    }
}

/// Turns a run's events, given in order, into dispatches.
#[derive(Clone, Debug, Default)]
pub struct Dispatches {
    sky_since: Option<FrameNumber>,
    /// The script of the latest hook event. The calls that a hook makes come directly after it.
    script: Option<RecordId>,
}

impl Dispatches {
    /// The sky's calls come as one span each when it stops.
    pub fn of(&mut self, event: &Event) -> impl Iterator<Item = Dispatch> + use<> {
        let mut stopped = None;
        let functions = match event.kind {
            EventKind::SkyState { running, .. } => {
                stopped = std::mem::replace(&mut self.sky_since, running.then_some(event.frame));
                [None, None]
            }
            EventKind::Hook { script, hook, .. } => {
                self.script = Some(script);
                let called = match hook {
                    "StopParticle" => Some(Function::StopEmitter),
                    "DestroyParticle" => Some(Function::DestroyEmitter),
                    _ => None,
                };
                [Some(Function::Execute(hook)), called]
            }
            EventKind::CallPes { .. } => [Some(Function::CallPes), None],
            EventKind::EmitterCreated { blocking, .. }
            | EventKind::EmitterRefused { blocking, .. } => [
                Some(if blocking {
                    Function::CreateBlockingEmitter
                } else {
                    Function::CreateEmitter
                }),
                None,
            ],
            _ => [None, None],
        };
        let (script, owner, first) = (self.script, event.kind.owner(), event.frame);
        let once = move |function| Dispatch { function, script, owner, first, stride: 1, calls: 1 };
        functions.into_iter().flatten().map(once).chain(sky(stopped, first))
    }

    /// The calls of a sky that is still running, on the frames before `end`.
    pub fn open_until(&self, end: FrameNumber) -> impl Iterator<Item = Dispatch> + use<> {
        sky(self.sky_since, end)
    }
}

fn sky(since: Option<FrameNumber>, end: FrameNumber) -> impl Iterator<Item = Dispatch> {
    let strides =
        [(Function::SkyDraw, 1), (Function::SkyUseTime, 2), (Function::SkyCreateDeleteObjects, 2)];
    strides.into_iter().filter_map(move |(function, stride)| {
        let first = FrameNumber(since?.0.next_multiple_of(stride));
        let calls = end.0.saturating_sub(first.0).div_ceil(stride);
        (calls > 0).then_some(Dispatch {
            function,
            script: None,
            owner: None,
            first,
            stride,
            calls,
        })
    })
}

/// Serializes as a map from every name of [`Function::all`] to its count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HookTotals(BTreeMap<Function, u64>);

impl HookTotals {
    pub fn add(&mut self, function: Function, calls: u64) {
        *self.0.entry(function).or_default() += calls;
    }

    pub fn get(&self, function: Function) -> u64 {
        self.0.get(&function).copied().unwrap_or(0)
    }
}

impl Serialize for HookTotals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_map(Function::all().map(|function| (function.to_string(), self.get(function))))
    }
}

/// A count over so many frames, as a rate.
pub fn per_minute(count: u64, frames: u64) -> f64 {
    count as f64 * (60 * FrameNumber::PER_SECOND) as f64 / frames.max(1) as f64
}
