//! Events in plain words.

use std::fmt::{self, Display, Formatter};

use super::EventKind;
use crate::Tier;

impl Display for Tier {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Unloaded => "Unloaded",
            Self::Far => "Far",
            Self::Near => "Near",
        })
    }
}

/// ` in 0xA9B40019`, or nothing.
fn after(lead: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!("{lead}{value}")).unwrap_or_default()
}

impl Display for EventKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Message { sender, message, guid } => {
                write!(f, "the {sender} sends {message}{}", after(" for ", *guid))
            }
            Self::Unresolved { record, damage: None, .. } => {
                write!(f, "the content lacks {record}")
            }
            Self::Unresolved { damage: Some(damage), .. } => {
                write!(f, "a record is damaged: {damage}")
            }
            Self::LimitReached { owner, limit, cap } => {
                write!(f, "the limit of {cap} {limit} is reached{}", after(" by ", *owner))
            }
            Self::ClockSync { sender, server_time, correction, decision } => {
                let ahead = after(" ", correction.map(|seconds| format!("({seconds:+.3} s)")));
                write!(f, "the {sender} gives the time {server_time:.3}{ahead}: {decision}")
            }
            Self::TimeOverride { fraction: Some(fraction) } => {
                write!(f, "the day fraction is overridden to {fraction} until the next sync")
            }
            Self::TimeOverride { fraction: None } => write!(f, "the sync ends the time override"),
            Self::MessageHeld { guid, waiting_for } => {
                write!(f, "a message for {guid} waits until {waiting_for} is created")
            }
            Self::MessageIgnored { guid, reason } => {
                write!(f, "the message{} is ignored: {reason}", after(" for ", *guid))
            }
            Self::PlayerKnown { guid, inferred: false } => write!(f, "{guid} is the player"),
            Self::PlayerKnown { guid, inferred: true } => {
                write!(f, "{guid} is the player, going by a game event")
            }
            Self::LoggedOff {} => write!(f, "the player leaves the world"),
            Self::PlayerMoved { cell, how } => write!(f, "the player is in {cell} ({how})"),
            Self::TeleportStarted {} => write!(f, "the player enters portal space"),
            Self::TeleportFinished { frames } => {
                write!(f, "the player leaves portal space after {frames} frames")
            }
            Self::TeleportStuck { frames } => {
                write!(f, "the player is still in portal space after {frames} frames")
            }
            Self::ObjectCreated { guid, name, cell, .. } => {
                write!(f, "{guid} {name:?} is created{}", after(" in ", *cell))
            }
            Self::ObjectUpdated { guid, change, cell } => {
                write!(f, "{guid} {change}{}", after(", now in ", *cell))
            }
            Self::ObjectRemoved { guid, reason } => write!(f, "{guid} is removed: {reason}"),
            Self::ObjectView { guid, in_view: true } => write!(f, "{guid} is back in view"),
            Self::ObjectView { guid, in_view: false } => write!(f, "{guid} goes out of view"),
            Self::StreamCenter { landblock, surroundings } => {
                write!(f, "streaming centres on {landblock}, {surroundings}")
            }
            Self::BlockTier { landblock, from, to, reason, .. } => {
                write!(f, "{landblock} goes from {from} to {to}: {reason}")
            }
            Self::BlockStatics { landblock, statics, cells } => {
                write!(f, "{landblock} loads {statics} statics and {cells} indoor cells")
            }
            Self::Rehydration { guid, landblock, decision } => {
                write!(f, "as {landblock} loads, {guid} is {decision}")
            }
            Self::EntityBuilt { guid, placeholder } => {
                let what = if *placeholder { "placeholder" } else { "render entity" };
                write!(f, "{guid} gets a {what}")
            }
            Self::EntityWithheld { guid, reason } => {
                write!(f, "{guid} gets no render entity: {reason}")
            }
            Self::EntityDropped { guid, reason } => {
                write!(f, "{guid} loses its render entity: {reason}")
            }
            Self::SkyState { running: true } => write!(f, "the sky loads"),
            Self::SkyState { running: false } => write!(f, "the sky stops"),
            Self::DayGroup { day, group, name, pinned } => {
                let pinned = if *pinned { " (pinned)" } else { "" };
                write!(f, "day {day} has day group {group}, {name:?}{pinned}")
            }
            Self::SkyKeyframe { index, begin, .. } => {
                write!(f, "sky keyframe {index}, from day fraction {begin}, takes over")
            }
            Self::SkyTransition { day_fraction } => {
                write!(f, "the time of day, {day_fraction:.4}, changes the sky's objects")
            }
            Self::SkyObjectCreated { owner, model } => {
                write!(f, "{owner} appears with model {model}")
            }
            Self::SkyObjectDestroyed { owner, model } => {
                write!(f, "{owner}, with model {model}, is destroyed")
            }
            Self::Environs { value, effect } => write!(f, "environs {value}: {effect}"),
            Self::ScriptQueued { owner, script, trigger, start, end } => {
                write!(f, "{owner} queues {script} {trigger}, for frames {start} to {end}")
            }
            Self::ScriptRefused { owner, script, script_type, reason, .. } => {
                let (script, script_type) = (after(" ", *script), after(" ", *script_type));
                write!(f, "{owner} does not play the script{script_type}{script}: {reason}")
            }
            Self::ScriptsDiscarded { owner, scripts } => {
                write!(f, "{owner} discards its queued and delayed scripts ({scripts})")
            }
            Self::Hook { owner, script, hook } => {
                write!(f, "{script} fires a {hook} hook on {owner}")
            }
            Self::CallPes { owner, script, delay } => {
                let delay = after(" ", (*delay > 0.0).then(|| format!("in {delay:.2} s")));
                write!(f, "{owner} calls {script}{delay}")
            }
            Self::Sound { owner, wave, sound_type, volume, heard } => {
                let sound = after(" ", *wave) + &after(" of type ", *sound_type);
                let verb = if *heard { "makes" } else { "by chance does not make" };
                write!(f, "{owner} {verb} the sound{sound} at volume {volume}")
            }
            Self::EmitterCreated { owner, emitter, info, .. } => {
                write!(f, "{owner} creates emitter {emitter} from {info}")
            }
            Self::EmitterRefused { owner, info, reason, .. } => {
                write!(f, "{owner} creates no emitter from {info}: {reason}")
            }
            Self::EmitterStopped { owner, emitter, reason } => {
                write!(f, "emitter {emitter} of {owner} stops: {reason}")
            }
            Self::EmitterRange { owner, emitter, in_range } => {
                let side = if *in_range { "within" } else { "beyond" };
                write!(f, "emitter {emitter} of {owner} is now {side} its draw distance")
            }
            Self::EmitterRemoved { owner, emitter, reason, births } => {
                write!(f, "emitter {emitter} of {owner} ends after {births} births: {reason}")
            }
        }
    }
}
