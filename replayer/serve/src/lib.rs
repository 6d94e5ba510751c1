//! Plays a session to another client.
