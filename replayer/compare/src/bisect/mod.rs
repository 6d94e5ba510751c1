//! Judging one commit against a baseline.
