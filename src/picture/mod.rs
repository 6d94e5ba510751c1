//! Commands that draw.

mod destination;
mod keep;
pub(crate) mod render;
mod report;
mod video;
