//! Commands that bring traffic and other clients' logs into a session.
