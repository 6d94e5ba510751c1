//! Draws a simulated frame with wgpu.
