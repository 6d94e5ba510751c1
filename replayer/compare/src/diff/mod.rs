//! Where two runs part.
