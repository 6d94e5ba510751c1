//! Recording live, and attaching logs.
