//! Scenes built by hand, whose right pixels follow from arithmetic.

mod camera;
mod kit;
mod light;
mod order;
mod placeholders;
mod robustness;
mod surfaces;
mod terrain;
