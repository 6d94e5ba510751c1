//! Drives a session through the simulation.
