//! Commands that hold fixtures and reference images to what is expected.
