//! Serving a session.
