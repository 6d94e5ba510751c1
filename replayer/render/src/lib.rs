//! Draws a simulated frame with wgpu, without a window.
//!
//! A [`Renderer`] is made once for some content and turns each [`Scene`](acreplay_sim::Scene) into
//! a [`Picture`]. A picture depends on the scene, the content, the [`Options`] and the adapter,
//! and on nothing that was drawn before.

mod assets;
mod camera;
mod draw_list;
mod encode;
mod error;
mod gpu;
mod ids;
mod options;
mod overlay;
mod picture;
mod renderer;

pub use camera::{Camera, Pose};
pub use encode::{Animation, Metadata};
pub use error::{Error, ParseError};
pub use gpu::choose_adapter;
pub use ids::{IdBuffer, Region, Shown};
pub use options::{Backend, Hidden, Options, Overlay, Profile, Set, Size};
pub use overlay::ContactSheet;
pub use picture::{Picture, Pixels, Stats};
pub use renderer::Renderer;
