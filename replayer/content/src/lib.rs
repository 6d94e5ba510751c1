//! DAT records, their container, and the built-in world.
