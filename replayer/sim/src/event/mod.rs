//! What happened, and why. Decisions not to act are events too.

mod reason;
mod sentence;

use std::sync::Arc;

use acreplay_content::{DatFile, RecordId, ScriptType};
use acreplay_protocol::{CellId, Guid, LandblockId, MessageKind, Sender};
use serde::{Serialize, Serializer};

pub use reason::*;

use crate::{EventId, FrameNumber, Limit, Owner, Subsystem, Tier};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    pub id: EventId,
    pub frame: FrameNumber,
    /// An earlier event. `None` where the chain starts: at a datagram or a setting.
    pub cause: Option<EventId>,
    /// For the start of a chain, the index of the datagram that brought it.
    pub datagram: Option<u64>,
    pub kind: EventKind,
}

/// Declares each kind once: its name in JSON, the digest it feeds, and its fields.
macro_rules! event_kinds {
    ($($(#[$doc:meta])* $variant:ident = $name:literal $(in $subsystem:ident)? { $($fields:tt)* })+) => {
        /// Serializes as its fields alone, and prints as a sentence.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum EventKind {
            $($(#[$doc])* #[non_exhaustive] $variant { $($fields)* },)+
        }

        impl EventKind {
            pub const NAMES: &[&str] = &[$($name),+];

            pub const fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)+
                }
            }

            /// The digest that events of this name feed. `None` for those that only explain.
            pub fn subsystem_of(name: &str) -> Option<Subsystem> {
                match name {
                    $($name => None$(.or(Some(Subsystem::$subsystem)))?,)+
                    _ => None,
                }
            }

            pub fn subsystem(&self) -> Option<Subsystem> {
                match self {
                    $(Self::$variant { .. } => None$(.or(Some(Subsystem::$subsystem)))?,)+
                }
            }
        }
    };
}

event_kinds! {
    /// Only for messages that the simulation acts on.
    Message = "message" {
        sender: Sender,
        #[serde(serialize_with = "as_text")]
        message: MessageKind,
        guid: Option<Guid>,
    }
    /// The first time that a record is asked for in vain.
    Unresolved = "unresolved" { file: DatFile, record: RecordId, damage: Option<Arc<str>> }
    LimitReached = "limit_reached" { owner: Option<Owner>, limit: Limit, cap: usize }

    /// `correction` is how far the sync is ahead of the clock, in seconds.
    ClockSync = "clock_sync" in Clock {
        sender: Sender, server_time: f64, correction: Option<f64>, decision: SyncDecision,
    }
    TimeOverride = "time_override" in Clock { fraction: Option<f32> }

    MessageHeld = "message_held" in Objects { guid: Guid, waiting_for: Guid }
    MessageIgnored = "message_ignored" in Objects { guid: Option<Guid>, reason: Ignored }
    /// `inferred` when a game event named the player, with no PlayerCreate so far.
    PlayerKnown = "player_known" in Objects { guid: Guid, inferred: bool }
    LoggedOff = "logged_off" in Objects {}
    PlayerMoved = "player_moved" in Objects { cell: CellId, how: Arrival }
    TeleportStarted = "teleport_started" in Objects {}
    TeleportFinished = "teleport_finished" in Objects { frames: u64 }
    TeleportStuck = "teleport_stuck" in Objects { frames: u64 }
    ObjectCreated = "object_created" in Objects {
        guid: Guid, name: Arc<str>, setup: Option<RecordId>, cell: Option<CellId>,
    }
    ObjectUpdated = "object_updated" in Objects { guid: Guid, change: Change, cell: Option<CellId> }
    ObjectRemoved = "object_removed" in Objects { guid: Guid, reason: Removal }
    ObjectView = "object_view" in Objects { guid: Guid, in_view: bool }

    StreamCenter = "stream_center" in Streaming {
        landblock: LandblockId, surroundings: Surroundings,
    }
    /// `skipped` is there when the block enters Near.
    BlockTier = "block_tier" in Streaming {
        landblock: LandblockId, from: Tier, to: Tier, reason: TierReason,
        #[serde(skip_serializing_if = "Option::is_none")]
        skipped: Option<Skipped>,
    }
    BlockStatics = "block_statics" in Streaming {
        landblock: LandblockId, statics: usize, cells: usize,
    }
    Rehydration = "rehydration" in Streaming {
        guid: Guid, landblock: LandblockId, decision: Rehydration,
    }
    /// `placeholder` when the content lacks its Setup.
    EntityBuilt = "entity_built" in Streaming { guid: Guid, placeholder: bool }
    EntityWithheld = "entity_withheld" in Streaming { guid: Guid, reason: NoEntity }
    EntityDropped = "entity_dropped" in Streaming { guid: Guid, reason: NoEntity }

    /// While it runs, the sky is drawn on every frame and updated on every second one.
    SkyState = "sky_state" in Sky { running: bool }
    DayGroup = "day_group" in Sky { day: i64, group: usize, name: Arc<str>, pinned: bool }
    /// `fingerprint` covers this keyframe and the one that it blends into.
    SkyKeyframe = "sky_keyframe" in Sky { index: usize, begin: f32, fingerprint: Fingerprint }
    /// The time of day has opened or closed the window of a sky object, or replaced its model.
    SkyTransition = "sky_transition" in Sky { day_fraction: f32 }
    SkyObjectCreated = "sky_object_created" in Sky { owner: Owner, model: RecordId }
    SkyObjectDestroyed = "sky_object_destroyed" in Sky { owner: Owner, model: RecordId }
    Environs = "environs" in Sky { value: u32, effect: &'static str }

    /// Its first and last hooks fall due at `start` and `end`.
    ScriptQueued = "script_queued" in Scripts {
        owner: Owner, script: RecordId, trigger: Trigger, start: FrameNumber, end: FrameNumber,
    }
    ScriptRefused = "script_refused" in Scripts {
        owner: Owner, script: Option<RecordId>, script_type: Option<ScriptType>,
        trigger: Trigger, reason: NoScript,
    }
    ScriptsDiscarded = "scripts_discarded" in Scripts { owner: Owner, scripts: usize }
    /// `script` is an Animation for a hook of an animation.
    Hook = "hook" in Scripts { owner: Owner, script: RecordId, hook: &'static str }
    /// `delay` is the draw below the hook's pause, in seconds.
    CallPes = "call_pes" in Scripts { owner: Owner, script: RecordId, delay: f32 }
    /// Logged, never played. `heard` is false when the hook lost its draw.
    Sound = "sound" in Scripts {
        owner: Owner, wave: Option<RecordId>, sound_type: Option<u32>, volume: f32, heard: bool,
    }

    /// `emitter` is unique among the owner's live emitters. `fingerprint` covers `info`.
    EmitterCreated = "emitter_created" in Emitters {
        owner: Owner, emitter: EmitterId, info: RecordId, blocking: bool, fingerprint: Fingerprint,
    }
    EmitterRefused = "emitter_refused" in Emitters {
        owner: Owner, info: RecordId, blocking: bool, reason: NoEmitter,
    }
    EmitterStopped = "emitter_stopped" in Emitters { owner: Owner, emitter: EmitterId, reason: Stop }
    EmitterRange = "emitter_range" in Emitters { owner: Owner, emitter: EmitterId, in_range: bool }
    /// `births` counts its particles over its whole life.
    EmitterRemoved = "emitter_removed" in Emitters {
        owner: Owner, emitter: EmitterId, reason: EmitterEnd, births: u64,
    }
}

impl EventKind {
    /// The object, static or sky object that this is about.
    pub fn owner(&self) -> Option<Owner> {
        match *self {
            Self::Message { guid, .. } | Self::MessageIgnored { guid, .. } => {
                guid.map(Owner::Object)
            }
            Self::MessageHeld { guid, .. }
            | Self::PlayerKnown { guid, .. }
            | Self::ObjectCreated { guid, .. }
            | Self::ObjectUpdated { guid, .. }
            | Self::ObjectRemoved { guid, .. }
            | Self::ObjectView { guid, .. }
            | Self::Rehydration { guid, .. }
            | Self::EntityBuilt { guid, .. }
            | Self::EntityWithheld { guid, .. }
            | Self::EntityDropped { guid, .. } => Some(Owner::Object(guid)),
            Self::LimitReached { owner, .. } => owner,
            Self::SkyObjectCreated { owner, .. }
            | Self::SkyObjectDestroyed { owner, .. }
            | Self::ScriptQueued { owner, .. }
            | Self::ScriptRefused { owner, .. }
            | Self::ScriptsDiscarded { owner, .. }
            | Self::Hook { owner, .. }
            | Self::CallPes { owner, .. }
            | Self::Sound { owner, .. }
            | Self::EmitterCreated { owner, .. }
            | Self::EmitterRefused { owner, .. }
            | Self::EmitterStopped { owner, .. }
            | Self::EmitterRange { owner, .. }
            | Self::EmitterRemoved { owner, .. } => Some(owner),
            _ => None,
        }
    }
}

impl Event {
    /// Serializes as every field but `id`, `frame`, `kind` and `cause`.
    pub fn details(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Details<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            datagram: Option<u64>,
            #[serde(flatten)]
            kind: &'a EventKind,
        }
        Details { datagram: self.datagram, kind: &self.kind }
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<D> {
            id: EventId,
            frame: FrameNumber,
            kind: &'static str,
            cause: Option<EventId>,
            #[serde(flatten)]
            details: D,
        }
        let &Self { id, frame, cause, .. } = self;
        Whole { id, frame, kind: self.kind.name(), cause, details: self.details() }
            .serialize(serializer)
    }
}

fn as_text<S: Serializer>(value: &impl std::fmt::Display, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(value)
}

/// The spawns outside a loading block, which get no event each, by the decision they would get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    pub no_world_mesh: usize,
    pub player: usize,
    pub other_landblock: usize,
}

macro_rules! hex_number {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "0x{:08X}", self.0)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                as_text(self, serializer)
            }
        }
    };
}

hex_number! {
    /// Private to its owner. Automatic ids count up from 0xFFFF0000.
    EmitterId
}

hex_number! {
    /// A short hash of content, so that a change to it shows on the frame where it first matters.
    Fingerprint
}

impl Fingerprint {
    pub(crate) const fn from_hash(hash: u64) -> Self {
        Self(hash as u32)
    }
}
