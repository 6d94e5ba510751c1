//! Where two runs of a session part, and what comes of it.
//!
//! Each [`Side`] is a stored run or a replay. [`Differences`] walks the two a frame at a time.

mod cause;
mod difference;
mod side;
mod state;
mod walk;

pub use difference::{Account, Difference, Evidence, Happening};
pub use side::Side;
pub use walk::{Differences, first_difference};
