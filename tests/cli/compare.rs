//! Commands that find where two runs part.
