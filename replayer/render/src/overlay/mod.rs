//! Text and layout over finished pixels, in main memory, so that it is the same on every adapter.

mod labels;
mod sheet;
mod text;

pub(crate) use labels::{Label, place_labels};
pub use sheet::ContactSheet;
