//! Reference captures of the original client: their manifest, and how far we are from them.
//!
//! `docs/corpus.md` describes the manifest.

mod clip;
mod comparison;
mod coverage;
mod date;
mod files;
mod gaps;
mod row;
mod row_replay;
mod sheet;
#[cfg(test)]
mod tests;
mod validation;
mod words;

use std::io;
use std::path::PathBuf;

pub use comparison::{CompareOptions, Comparisons, RowComparer};
pub(crate) use coverage::Coverage;
pub use validation::RowStatus;
pub use validation::{Manifest, Problem};
pub use words::Gap;

#[deprecated = "renamed to `RowComparer`"]
pub type Studio<'a> = RowComparer<'a>;

/// Why a manifest cannot be used at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", .path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{}:{line}: {message}", .path.display())]
    Invalid { path: PathBuf, line: u64, message: String },
    #[error(transparent)]
    Render(#[from] acreplay_render::Error),
    #[error(transparent)]
    Dats(#[from] acreplay_content::OpenError),
}

type Result<T, E = Error> = std::result::Result<T, E>;
