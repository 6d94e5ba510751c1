//! Commands that replay a session and report on it.
