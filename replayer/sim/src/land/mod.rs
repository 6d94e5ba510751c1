//! Landblocks: which are loaded, and what stands in them.

mod layout;
mod scenery;
mod streaming;

pub(crate) use self::layout::Layouts;
pub(crate) use self::streaming::{Streaming, blocks_around};
pub use layout::layout_of;
