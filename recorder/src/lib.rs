//! Turns game traffic into sessions.
