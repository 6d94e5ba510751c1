//! Commands that explain, export and query a session.
