//! Numbers the events and keeps the digests.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::random::mix;
use crate::{Event, EventId, EventKind, Fingerprint, FrameNumber, Limit, Owner};

/// In the order that a cause flows through them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[strum(serialize_all = "lowercase")]
pub enum Subsystem {
    Clock,
    Objects,
    Streaming,
    Sky,
    Scripts,
    Emitters,
}

impl Subsystem {
    pub const ALL: &[Self] =
        &[Self::Clock, Self::Objects, Self::Streaming, Self::Sky, Self::Scripts, Self::Emitters];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Clock => "clock",
            Self::Objects => "objects",
            Self::Streaming => "streaming",
            Self::Sky => "sky",
            Self::Scripts => "scripts",
            Self::Emitters => "emitters",
        }
    }
}

/// A running hash of all that each subsystem has done. Prints as one hash of them all.
///
/// Event ids and datagram numbers stay out, so that one extra event moves one digest only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::Display)]
#[display("{:016x}", _0.iter().copied().fold(0, mix))]
pub struct Digests([u64; Subsystem::ALL.len()]);

impl Digests {
    pub const fn of(&self, subsystem: Subsystem) -> u64 {
        self.0[subsystem as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    pub(crate) now: FrameNumber,
    /// Those of the current frame.
    pub(crate) events: Vec<Event>,
    pub(crate) digests: Digests,
    last: EventId,
    scratch: Vec<u8>,
}

impl Journal {
    pub(crate) fn emit(&mut self, cause: EventId, kind: EventKind) -> EventId {
        self.push(Some(cause), None, kind)
    }

    /// An event that comes from outside: from a datagram, or else from a setting.
    pub(crate) fn root(&mut self, datagram: Option<u64>, kind: EventKind) -> EventId {
        self.push(None, datagram, kind)
    }

    pub(crate) fn limit(&mut self, cause: EventId, owner: Option<Owner>, limit: Limit) -> EventId {
        self.emit(cause, EventKind::LimitReached { owner, limit, cap: limit.cap() })
    }

    /// Folds in state that no event carries, such as a position or a particle's birth.
    pub(crate) fn fold(&mut self, subsystem: Subsystem, numbers: impl IntoIterator<Item = f32>) {
        // Processors differ in the bits of a NaN.
        let bits = |number: f32| if number.is_nan() { 0 } else { u64::from(number.to_bits()) };
        self.fold_bits(subsystem, numbers.into_iter().map(bits).fold(0, mix));
    }

    pub(crate) fn fold_bits(&mut self, subsystem: Subsystem, bits: impl Into<u64>) {
        let digest = &mut self.digests.0[subsystem as usize];
        *digest = mix(mix(*digest, self.now.0), bits.into());
    }

    fn push(&mut self, cause: Option<EventId>, datagram: Option<u64>, kind: EventKind) -> EventId {
        if let Some(subsystem) = kind.subsystem() {
            // The JSON is a fixed contract, unlike the layout of the enum.
            self.scratch.clear();
            self.scratch.extend_from_slice(kind.name().as_bytes());
            write_json(&mut self.scratch, &kind);
            let digest = &mut self.digests.0[subsystem as usize];
            *digest = xxh3_64_with_seed(&self.scratch, mix(*digest, self.now.0));
        }
        self.last.0 += 1;
        self.events.push(Event { id: self.last, frame: self.now, cause, datagram, kind });
        self.last
    }
}

pub(crate) fn fingerprint(value: &impl Serialize) -> Fingerprint {
    let mut json = Vec::new();
    write_json(&mut json, value);
    Fingerprint::from_hash(xxh3_64(&json))
}

fn write_json(out: &mut Vec<u8>, value: &impl Serialize) {
    // Plain data written to memory cannot fail.
    let _ = serde_json::to_writer(out, value);
}
