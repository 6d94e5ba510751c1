//! Every described record type, each beside its layout.
//!
//! A flag that only says whether a field is stored has no field of its own: it follows from an
//! `Option`, an empty list or a none id.

mod bsp;
mod cell;
mod environment;
mod geometry;
mod hook;
mod iteration;
mod material;
mod mesh;
mod motion;
mod particle;
mod record;
mod region;
mod scene;
mod script;
mod script_type;
mod setup;
mod sky;

pub use bsp::*;
pub use cell::*;
pub use environment::*;
pub use geometry::*;
pub use hook::*;
pub use iteration::*;
pub use material::*;
pub use mesh::*;
pub use motion::*;
pub use particle::*;
pub use record::*;
pub use region::*;
pub use scene::*;
pub use script::*;
pub use script_type::*;
pub use setup::*;
pub use sky::*;
