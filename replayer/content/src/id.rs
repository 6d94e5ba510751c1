//! The names of records.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The id of a record within one DAT file. A field that names no record holds [`RecordId::NONE`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Debug)]
#[debug("{self}")]
pub struct RecordId(pub u32);

impl RecordId {
    pub const NONE: Self = Self(0);
    pub const REGION: Self = Self(0x1300_0000);
    pub const ITERATION: Self = Self(0xFFFF_0001);

    pub const fn is_none(self) -> bool {
        self.0 == 0
    }

    /// This id, unless it is none.
    pub const fn some(self) -> Option<Self> {
        if self.is_none() { None } else { Some(self) }
    }

    /// The LandBlock that lies `x` blocks east and `y` blocks north.
    pub const fn land_block(x: u8, y: u8) -> Self {
        Self(u32::from_be_bytes([x, y, 0xFF, 0xFF]))
    }

    /// For an id of the cell file: its block's position, east and north.
    pub const fn block(self) -> (u8, u8) {
        let [x, y, ..] = self.0.to_be_bytes();
        (x, y)
    }

    /// For an id of the cell file: another cell of the same block.
    pub const fn with_cell(self, cell: u16) -> Self {
        Self(self.0 & 0xFFFF_0000 | cell as u32)
    }

    /// For an id of the cell file: the LandBlockInfo of its block.
    pub const fn block_info(self) -> Self {
        self.with_cell(0xFFFE)
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("0x{:08X}", self.0))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a record id; expected up to 8 hex digits, such as 0x330007DB")]
pub struct ParseIdError(String);

impl FromStr for RecordId {
    type Err = ParseIdError;

    /// Hexadecimal in either case, with or without `0x`.
    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        let lower = text.trim().to_ascii_lowercase();
        let digits = lower.strip_prefix("0x").unwrap_or(&lower);
        u32::from_str_radix(digits, 16).map(Self).map_err(|_| ParseIdError(text.to_owned()))
    }
}

impl Serialize for RecordId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for RecordId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
        } else {
            u32::deserialize(deserializer).map(Self)
        }
    }
}

/// One of the two id spaces. The high-resolution file adds to the portal's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DatFile {
    Portal,
    Cell,
}

impl DatFile {
    pub(crate) const fn file_name(self) -> &'static str {
        match self {
            Self::Portal => "client_portal.dat",
            Self::Cell => "client_cell_1.dat",
        }
    }
}

/// Names one record. The id alone does not: 0x0100FFFF is both a mesh and a landblock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordKey {
    pub file: DatFile,
    pub id: RecordId,
}

impl RecordKey {
    pub const fn portal(id: RecordId) -> Self {
        Self { file: DatFile::Portal, id }
    }

    pub const fn cell(id: RecordId) -> Self {
        Self { file: DatFile::Cell, id }
    }
}

impl fmt::Display for RecordKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file {
            DatFile::Portal => write!(f, "portal record {}", self.id),
            DatFile::Cell => write!(f, "cell record {}", self.id),
        }
    }
}
