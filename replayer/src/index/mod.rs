//! A whole session in memory, for seeking.
