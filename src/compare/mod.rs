//! Commands that find where two runs part.

pub(crate) mod bisect;
pub(crate) mod diff;
mod flags;
pub(crate) mod shrink;
