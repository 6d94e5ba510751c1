//! Chains of causes.
