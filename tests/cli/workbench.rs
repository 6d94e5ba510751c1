//! The command that opens the terminal workbench.
