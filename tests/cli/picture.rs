//! Commands that draw.
