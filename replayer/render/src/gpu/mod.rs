//! Everything that talks to wgpu. It knows buffers, pipelines and passes, and nothing of the game.

mod adapter;
mod device;
mod layout;
mod painter;
mod pipelines;
mod targets;

pub use adapter::choose_adapter;
pub(crate) use device::{Gpu, texture_bytes};
pub(crate) use layout::{Geometry, Globals, Instance, Lamp, TerrainVertex, Vertex};
pub(crate) use painter::{Depth, Draw, DrawList, Painter, SHADOW_MAP_SIDE};
pub(crate) use pipelines::Technique;
