//! Drawing: the game becomes a [`Scene`], which the [`Renderer`] puts on the screen.

mod pipelines;
mod renderer;
mod scene;
mod screenshot;
mod sky;

pub(crate) use renderer::Renderer;
pub(crate) use scene::Scene;
