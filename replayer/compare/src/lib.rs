//! Checks, diffs, bisection and reference images.

pub mod bisect;
pub mod check;
pub mod corpus;
pub mod diff;
pub mod image;
