//! Commands about a session file itself.
