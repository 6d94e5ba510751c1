//! Why a record could not be had.

use std::fmt;

use serde::Serialize;

use crate::{RecordId, RecordKey};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unresolved {
    /// The content has no record of the wanted type with this id.
    #[error("the content has no {0}")]
    Missing(RecordKey),
    #[error(transparent)]
    Damaged(#[from] Damage),
}

/// A record that cannot be read or written, and where the trouble is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[non_exhaustive]
pub struct Damage {
    pub file: String,
    /// None for a part of the directory that no particular record was wanted from.
    pub id: RecordId,
    pub offset: u64,
    /// What `offset` counts from.
    pub within: Within,
    pub cause: String,
}

impl Damage {
    /// For a [`Source`](crate::Source) that holds a record but cannot produce any of its bytes.
    pub fn new(file: impl Into<String>, id: RecordId, cause: impl fmt::Display) -> Self {
        Self { file: file.into(), id, offset: 0, within: Within::Record, cause: cause.to_string() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Within {
    File,
    Record,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, id, offset, within, cause } = self;
        let within = match within {
            Within::File => "file",
            Within::Record => "record",
        };
        match id.some() {
            Some(id) => write!(f, "{file}: record {id}, at byte {offset} of the {within}: {cause}"),
            None => write!(f, "{file}: at byte {offset} of the {within}: {cause}"),
        }
    }
}
