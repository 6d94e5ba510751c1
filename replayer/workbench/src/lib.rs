//! The state of the workbench: a frame cursor, selections, and the rows of each list.
//!
//! It knows no terminal or window. A front end calls the methods of [`State`], and draws it.

#![doc(hidden)]

mod client;
mod cursor;
mod differences;
mod fields;
mod filter;
mod follow;
mod marks;
mod moves;
mod pictures;
mod rows;
pub mod search;
mod side;
mod state;
mod tabs;
mod why;
pub mod words;

pub use client::{Client, ClientView};
pub use cursor::{Cursor, Goal};
pub use differences::Differences;
pub use fields::Field;
pub use follow::{Entry, Overlay, Sheet, Target, Tone};
pub use marks::TimelineMark;
pub use moves::{Direction, Mark};
pub use pictures::{PictureThread, Renderers, Snapshot};
pub use rows::Rows;
pub use side::Side;
pub use state::{InView, Selections, State};
pub use tabs::{List, Tab};
