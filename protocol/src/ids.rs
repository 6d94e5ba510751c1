//! A newtype for each kind of number on the wire.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an id: expected up to 8 hex digits, such as 0xA9B4FFFF")]
pub struct ParseIdError(String);

pub(crate) fn parse_hex(text: &str) -> Result<u32, ParseIdError> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
    u32::from_str_radix(digits, 16).map_err(|_| ParseIdError(text.to_owned()))
}

/// Prints, parses and serializes a `u32` newtype as hex. `$new` builds one from its number, and
/// `$parse` reads that number from text.
macro_rules! hex_text {
    ($name:ident, $digits:literal, $new:expr) => {
        $crate::ids::hex_text!($name, $digits, $new, $crate::ids::parse_hex);
    };
    ($name:ident, $digits:literal, $new:expr, $parse:path) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $crate::ids::pad_hex(f, self.0, $digits)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::ParseIdError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $parse(text).map($new)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    serializer.serialize_u32(self.0)
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                $crate::ids::deserialize_hex(input, $parse).map($new)
            }
        }
    };
}
pub(crate) use hex_text;

/// With at least this many digits. It does not allocate, since most events hold an id.
pub(crate) fn pad_hex(f: &mut std::fmt::Formatter<'_>, id: u32, digits: u32) -> std::fmt::Result {
    let digits = digits.max(8 - id.leading_zeros() / 4) as usize;
    let mut text = *b"0x00000000";
    for (place, digit) in text[2..2 + digits].iter_mut().rev().enumerate() {
        *digit = b"0123456789ABCDEF"[(id >> (4 * place)) as usize % 16];
    }
    f.pad(str::from_utf8(&text[..2 + digits]).unwrap_or_default())
}

/// Text formats may spell an id as a string or, as TOML users will, as a bare number.
pub(crate) fn deserialize_hex<'de, D: serde::Deserializer<'de>>(
    input: D,
    parse: fn(&str) -> Result<u32, ParseIdError>,
) -> Result<u32, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an id of up to 8 hex digits, such as \"0x80000001\"")]
    enum Spelling {
        Number(u32),
        Text(String),
    }
    if !input.is_human_readable() {
        return u32::deserialize(input);
    }
    match Spelling::deserialize(input)? {
        Spelling::Number(number) => Ok(number),
        Spelling::Text(text) => parse(&text).map_err(serde::de::Error::custom),
    }
}

/// An object's identity.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guid(pub u32);
hex_text!(Guid, 8, Guid);

/// A record in the game's data files. The top byte gives its type.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DataId(pub u32);
hex_text!(DataId, 8, DataId);

/// `0xXXYYCCCC`: landblock column, landblock row, and the cell within that landblock.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub u32);
hex_text!(CellId, 8, CellId);

impl CellId {
    pub const fn landblock(self) -> LandblockId {
        LandblockId::from_cell(self)
    }

    /// In a building or a dungeon. The id alone does not say which.
    pub const fn is_indoors(self) -> bool {
        self.0 & 0xFFFF >= 0x100
    }
}

/// `0xXXYYFFFF`: a 192 m square of the world. It also parses from `0xXXYY`, and from any of its
/// cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LandblockId(u32);
hex_text!(LandblockId, 8, LandblockId::from_number, parse_landblock);

/// Leading zeros tell a cell of landblock 0x0000 from the short form of another landblock.
fn parse_landblock(text: &str) -> Result<u32, ParseIdError> {
    let is_long = text.trim_start_matches("0x").trim_start_matches("0X").len() > 4;
    parse_hex(text).map(|id| if is_long { id | 0xFFFF } else { id })
}

impl LandblockId {
    pub const fn new(x: u8, y: u8) -> Self {
        Self(u32::from_be_bytes([x, y, 0xFF, 0xFF]))
    }

    /// A number below 0xFFFF is the short form. The world has no column or row 0xFF.
    const fn from_number(id: u32) -> Self {
        Self::from_cell(CellId(if id < 0xFFFF { id << 16 } else { id }))
    }

    pub(crate) const fn from_cell(cell: CellId) -> Self {
        Self(cell.0 | 0xFFFF)
    }

    /// The column, growing east.
    pub const fn x(self) -> u8 {
        self.0.to_be_bytes()[0]
    }

    /// The row, growing north.
    pub const fn y(self) -> u8 {
        self.0.to_be_bytes()[1]
    }

    pub const fn get(self) -> u32 {
        self.0
    }

    pub const fn cell(self, index: u16) -> CellId {
        CellId(self.0 & 0xFFFF_0000 | index as u32)
    }
}

impl From<CellId> for LandblockId {
    fn from(cell: CellId) -> Self {
        Self::from_cell(cell)
    }
}

/// A wrapping counter that tells fresh news of an object from stale. It has no total order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp(pub u16);

impl Stamp {
    /// Equal is not newer.
    pub const fn is_newer_than(self, stored: Stamp) -> bool {
        if self.0.abs_diff(stored.0) > 0x7FFF { self.0 < stored.0 } else { self.0 > stored.0 }
    }

    pub const fn is_older_than(self, stored: Stamp) -> bool {
        stored.is_newer_than(self)
    }

    #[must_use]
    pub const fn next(self) -> Stamp {
        Stamp(self.0.wrapping_add(1))
    }
}

/// Which side sent a datagram.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Sender {
    Client,
    Server,
}
