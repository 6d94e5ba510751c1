//! The `-- CLIENT...` of a command, and where its output goes.

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::Arc;

use acreplay_harness::{Launch, Stream};
use indicatif::ProgressBar;

/// The client's output is printed above `status`. Its stdout goes to stderr if `stdout_is_ours`, as
/// when we print JSON.
pub(crate) fn launch(command: &[OsString], status: ProgressBar, stdout_is_ours: bool) -> Launch {
    let mut launch = Launch::default();
    (launch.command, launch.unset) = (command.to_vec(), crate::drivers::added());
    launch.echo = Some(Arc::new(move |stream, bytes, lines| {
        // Errors are dropped: the client must be able to go on when our own output is closed.
        let write = |bytes| match stream == Stream::Stdout && !stdout_is_ours {
            true => drop(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())),
            false => drop(io::stderr().write_all(bytes)),
        };
        // The status line would wipe out half a line.
        if status.is_hidden() {
            write(bytes);
        } else if !lines.is_empty() {
            status.suspend(|| write(lines));
        }
    }));
    launch
}
