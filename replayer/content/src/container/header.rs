//! The first 400 bytes of a DAT file.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::{Flaw, put_word, word};
use crate::DatFile;

pub(super) const HEADER_SIZE: usize = 400;

const MAGIC: u32 = 0x5442;
const HIGH_RES_SUBSET: u32 = 0x6946_6948;
const BLOCK_SIZES: RangeInclusive<u32> = 64..=65536;

const TRANSACTION_AT: usize = 0x100;
const OLD_MAGIC_AT: usize = 0x12C;
const MAGIC_AT: usize = 0x140;
const BLOCK_SIZE_AT: usize = 0x144;
const FILE_SIZE_AT: usize = 0x148;
const KIND_AT: usize = 0x14C;
const SUBSET_AT: usize = 0x150;
const ROOT_AT: usize = 0x160;
const PACK_VERSION_AT: usize = 0x174;
const MINOR_VERSION_AT: usize = 0x18C;

/// Which of the game's files a DAT is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DatRole {
    Portal,
    Cell,
    /// Sharper textures, under ids of the portal file.
    HighRes,
    /// The interface's text. A replay does not read it.
    Language,
}

impl DatRole {
    pub const fn file_name(self) -> &'static str {
        match self {
            Self::HighRes => "client_highres.dat",
            Self::Language => "client_local_English.dat",
            _ => self.id_space().file_name(),
        }
    }

    pub const fn id_space(self) -> DatFile {
        match self {
            Self::Portal | Self::HighRes | Self::Language => DatFile::Portal,
            Self::Cell => DatFile::Cell,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub(super) role: DatRole,
    pub(super) block_size: u32,
    pub(super) file_size: u32,
    pub(super) root: u32,
}

impl Header {
    /// Of a file with nothing in it yet.
    pub(super) fn new(role: DatRole) -> Self {
        let block_size = if role == DatRole::Cell { 256 } else { 1024 };
        let file_size = (HEADER_SIZE as u32).next_multiple_of(block_size);
        Self { role, block_size, file_size, root: 0 }
    }

    /// Reads the start of a file that should be `expected`.
    pub(super) fn parse(bytes: &[u8], expected: DatRole) -> Result<Self, Flaw> {
        let flaw = |offset: usize, cause: String| Err(Flaw::at(offset as u64, cause));
        if bytes.len() < HEADER_SIZE {
            return flaw(
                bytes.len(),
                format!("the file ends inside its {HEADER_SIZE}-byte header"),
            );
        }
        match word(bytes, MAGIC_AT) {
            MAGIC => {}
            _ if word(bytes, OLD_MAGIC_AT) == MAGIC => {
                let cause = "this DAT is from before 2005, and that format is not supported; \
                             use the files of a later client";
                return flaw(OLD_MAGIC_AT, cause.to_owned());
            }
            found => {
                return flaw(
                    MAGIC_AT,
                    format!("not a DAT file: expected {MAGIC:#X}, found {found:#X}"),
                );
            }
        }
        let found = match (word(bytes, KIND_AT), word(bytes, SUBSET_AT)) {
            (1, HIGH_RES_SUBSET) => DatRole::HighRes.file_name(),
            (1, _) => DatRole::Portal.file_name(),
            (2, _) => DatRole::Cell.file_name(),
            (3, _) if expected == DatRole::Language => expected.file_name(),
            (3, _) => "language DAT",
            (kind, _) => return flaw(KIND_AT, format!("unknown kind of DAT file {kind}")),
        };
        if found != expected.file_name() {
            let wanted = expected.file_name();
            return flaw(KIND_AT, format!("this is a {found} under the name of {wanted}"));
        }
        let block_size = word(bytes, BLOCK_SIZE_AT);
        if !BLOCK_SIZES.contains(&block_size) {
            return flaw(
                BLOCK_SIZE_AT,
                format!("block size {block_size} is not in {BLOCK_SIZES:?}"),
            );
        }
        let (file_size, root) = (word(bytes, FILE_SIZE_AT), word(bytes, ROOT_AT));
        Ok(Self { role: expected, block_size, file_size, root })
    }

    pub(super) fn to_bytes(self) -> [u8; HEADER_SIZE] {
        let (kind, subset, pack_version) = match self.role {
            DatRole::Portal => (1, 0, 110),
            DatRole::Cell => (2, 1, 22),
            DatRole::HighRes => (1, HIGH_RES_SUBSET, 110),
            DatRole::Language => (3, 1, 110),
        };
        let mut bytes = [0; HEADER_SIZE];
        for (offset, value) in [
            (TRANSACTION_AT, 0x004C_5000),
            (MAGIC_AT, MAGIC),
            (BLOCK_SIZE_AT, self.block_size),
            (FILE_SIZE_AT, self.file_size),
            (KIND_AT, kind),
            (SUBSET_AT, subset),
            (ROOT_AT, self.root),
            (PACK_VERSION_AT, pack_version),
            (MINOR_VERSION_AT, 6657),
        ] {
            put_word(&mut bytes, offset, value);
        }
        bytes
    }
}
