//! Progress bars. They show only on a terminal, one at a time, and make way for what is printed.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use acreplay_db::{Result, Session};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle, WeakProgressBar};

static LINE: Mutex<Line> = Mutex::new(Line { shown: None, is_reading: false, is_closed: false });

struct Line {
    shown: Option<WeakProgressBar>,
    /// Such a bar gives way to any other.
    is_reading: bool,
    is_closed: bool,
}

impl Line {
    fn bar(&self) -> Option<ProgressBar> {
        self.shown.as_ref()?.upgrade()
    }

    fn clear(&self) {
        if let Some(bar) = self.bar() {
            bar.finish_and_clear();
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
    }

    fn show(&mut self, label: &'static str, total: u64, is_reading: bool) -> ProgressBar {
        self.clear();
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(total)
            .with_style(style)
            .with_message(label)
            .with_finish(ProgressFinish::AndClear);
        (self.shown, self.is_reading) = (Some(bar.downgrade()), is_reading);
        bar
    }
}

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It clears itself when dropped.
pub(crate) fn bar(label: &'static str, total: u64) -> ProgressBar {
    line().show(label, total, false)
}

/// Opens a session that shows a bar for each pass through its datagrams.
pub(crate) fn reading(label: &'static str, path: &Path) -> Result<Session> {
    let session = Session::open(path)?;
    // If the facts are damaged, whoever reads the session says so.
    let total = session.facts().map_or(0, |facts| facts.datagrams);
    let bar = Mutex::new(ProgressBar::hidden());
    Ok(session.watched(move |datagram| {
        let (mut bar, mut line) = (bar.lock().unwrap_or_else(PoisonError::into_inner), line());
        if datagram == 0 && !line.is_closed && (line.is_reading || line.bar().is_none()) {
            *bar = line.show(label, total, true);
        }
        bar.set_position(datagram);
    }))
}

/// For good: stdout or the workbench is about to use the terminal.
pub(crate) fn close() {
    let mut line = line();
    line.clear();
    line.is_closed = true;
}

pub(crate) fn suspend(print: impl FnOnce()) {
    let bar = line().bar();
    match bar {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}
