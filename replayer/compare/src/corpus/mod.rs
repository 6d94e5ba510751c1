//! Reference images from the original client.
