//! Packets, fragments and messages of the Asheron's Call wire protocol.
