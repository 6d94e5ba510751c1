//! Interrupts as signals.

use std::io;

use nix::libc::{self, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// A signal that is ignored, as under `nohup`, stays so.
pub(super) fn listen(handle: fn(i32)) -> io::Result<()> {
    listen_for([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|signal| !is_ignored(*signal)), handle)
}

/// A script's background job starts with it ignored, and `kill -INT` is how the script ends it.
pub(super) fn insist_on_ctrl_c(handle: fn(i32)) -> io::Result<()> {
    if is_ignored(SIGINT) { listen_for([SIGINT], handle) } else { Ok(()) }
}

fn listen_for(signals: impl IntoIterator<Item = i32>, handle: fn(i32)) -> io::Result<()> {
    let mut signals = Signals::new(signals)?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(handle)).map(drop)
}

#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// A shell stops its script only for a program that died of the signal.
pub(super) fn die_of(signal: i32) {
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}
