//! The names of things that run scripts, and of their emitters.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use acreplay_protocol::{Guid, LandblockId};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Whatever can be drawn and can run scripts. Owners update in this order.
///
/// Prints as `0x80000001`, `static:0xA9B4FFFF:3` or `sky:7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// An object that the server created.
    Object(Guid),
    /// An index into the statics of a block's [`Layout`](crate::Layout).
    Static { block: LandblockId, index: u32 },
    /// A position in the day group's list of sky objects.
    Sky(u32),
}

impl Owner {
    /// One number, because the schedule compares owners all the time.
    pub(crate) fn rank(self) -> u64 {
        match self {
            Self::Object(guid) => guid.0.into(),
            Self::Static { block, index } => {
                1 << 48 | u64::from(block.get()) << 32 | u64::from(index)
            }
            Self::Sky(slot) => 2 << 48 | u64::from(slot),
        }
    }
}

impl Ord for Owner {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Owner {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Object(guid) => guid.fmt(f),
            Self::Static { block, index } => f.pad(&format!("static:{block}:{index}")),
            Self::Sky(slot) => f.pad(&format!("sky:{slot}")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an owner: expected 0x80000001, static:0xA9B4FFFF:3 or sky:7")]
pub struct ParseOwnerError(String);

impl FromStr for Owner {
    type Err = ParseOwnerError;

    fn from_str(text: &str) -> Result<Self, ParseOwnerError> {
        let lower = text.to_ascii_lowercase();
        let parsed = match lower.split(':').collect::<Vec<_>>()[..] {
            [guid] => guid.parse().ok().map(Self::Object),
            ["sky", slot] => slot.parse().ok().map(Self::Sky),
            ["static", block, index] => (block.parse().ok().zip(index.parse().ok()))
                .map(|(block, index)| Self::Static { block, index }),
            _ => None,
        };
        parsed.ok_or_else(|| ParseOwnerError(text.to_owned()))
    }
}

impl Serialize for Owner {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Owner {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Events count from 1 in the order they happened.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    derive_more::Display,
)]
#[serde(transparent)]
pub struct EventId(pub u64);
