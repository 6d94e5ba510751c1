//! Commands about game data.
