//! Expectations for fixtures.
