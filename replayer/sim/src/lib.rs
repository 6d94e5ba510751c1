//! The deterministic client simulation.
