//! The DAT container: a header, chains of blocks, and a B-tree of entries.

mod blocks;
mod dat;
mod dats;
mod header;
mod node;
mod verify;
mod writer;

use std::io;
use std::path::PathBuf;

pub use dat::Dat;
pub use dats::Dats;
pub use header::DatRole;
pub use verify::{FileSummary, TypeSummary, Verification};
pub use writer::{DatWriter, WriteError, write_dat};

/// The largest record, before or after decompression. A 2048 by 2048 texture takes half of it.
pub const MAX_RECORD_SIZE: usize = 32 << 20;

/// Why a folder of DATs, or one file, cannot be used at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    #[error("cannot read {}: {error}", path.display())]
    Io { path: PathBuf, error: io::Error },
    #[error("{} is a file; give the folder that holds client_portal.dat", .0.display())]
    NotAFolder(PathBuf),
    #[error("{} has no client_portal.dat; give the folder that the game is installed in", .0.display())]
    NoPortal(PathBuf),
    #[error("{} and {} differ only in letter case; remove one", .0.display(), .1.display())]
    Ambiguous(PathBuf, PathBuf),
    #[error("{}, at byte {offset}: {cause}", path.display())]
    Invalid { path: PathBuf, offset: u64, cause: String },
}

/// Something wrong at a place in a file. The caller knows which file and which record.
#[derive(Debug)]
struct Flaw {
    offset: u64,
    cause: String,
}

impl Flaw {
    fn at(offset: impl Into<u64>, cause: impl ToString) -> Self {
        Self { offset: offset.into(), cause: cause.to_string() }
    }
}

/// The little-endian word at `offset`, which the caller knows to be in range.
fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes([bytes[offset], bytes[offset + 1], bytes[offset + 2], bytes[offset + 3]])
}

fn put_word(bytes: &mut [u8], offset: usize, value: u32) {
    bytes[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
}
