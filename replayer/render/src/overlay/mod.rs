//! Text and layout over finished pixels, in main memory, so that it is the same on every adapter.

mod labels;
mod markers;
mod sheet;
mod text;

pub(crate) use labels::{Label, place_labels};
pub(crate) use markers::{Marker, draw_markers};
pub use sheet::ContactSheet;
