//! DAT records, their container, and the built-in world.
//!
//! A [`Source`] yields the bytes of a record; [`Content`] decodes and caches them. Numbers come
//! out as the file has them, so a float may be NaN and an index may point nowhere.

mod codec;
mod container;
mod content;
mod error;
mod id;
mod records;
mod source;
pub mod terrain;
pub mod world;

pub use container::*;
pub use content::Content;
pub use error::{Damage, Unresolved, Within};
pub use id::{DatFile, ParseIdError, RecordId, RecordKey};
pub use records::*;
pub use source::{Memory, Overlay, Source};
