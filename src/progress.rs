//! Progress bars. They show only on a terminal, and make way for whatever is printed.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use acreplay_db::{Result, Session};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle, WeakProgressBar};

static SHOWN: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

/// A bar in place of any earlier one. It clears itself when dropped.
pub(crate) fn bar(label: &'static str, total: u64) -> ProgressBar {
    clear();
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total)
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear);
    *SHOWN.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.downgrade());
    bar
}

/// Opens a session with a bar that follows each pass through its datagrams.
pub(crate) fn reading(label: &'static str, path: &Path) -> Result<Session> {
    let session = Session::open(path)?;
    // A session whose facts are damaged has no bar, and its reader says why.
    let bar = bar(label, session.facts().map_or(0, |facts| facts.datagrams));
    Ok(session.watched(move |datagram| bar.set_position(datagram)))
}

fn shown() -> Option<ProgressBar> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?.upgrade()
}

/// For good: the result is about to be printed.
pub(crate) fn clear() {
    if let Some(bar) = shown() {
        bar.finish_and_clear();
        bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
}

pub(crate) fn suspend(print: impl FnOnce()) {
    match shown() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}
