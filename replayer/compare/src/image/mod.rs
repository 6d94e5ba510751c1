//! Comparing pictures by region.
