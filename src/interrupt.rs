//! Ctrl-C and requests to terminate, and the scratch folders that must not outlive them.

#[cfg_attr(unix, path = "interrupt/unix.rs")]
#[cfg_attr(windows, path = "interrupt/windows.rs")]
mod signals;
#[cfg(windows)]
pub(crate) mod sweeper;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::{print, progress};

const PREFIX: &str = ".acreplay-";

static DEFERRED: AtomicBool = AtomicBool::new(false);
static REQUESTED: AtomicBool = AtomicBool::new(false);
static SCRATCH: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// From now on an interrupt removes every [`Scratch`] before it ends the program.
pub(crate) fn watch() -> Result<()> {
    signals::listen(handle).context("cannot watch for Ctrl-C")
}

/// From now on an interrupt only sets this flag, for a command that has something to finish.
pub(crate) fn defer() -> Result<&'static AtomicBool> {
    DEFERRED.store(true, Ordering::Relaxed);
    signals::insist_on_ctrl_c(handle).context("cannot watch for Ctrl-C")?;
    Ok(&REQUESTED)
}

/// An interrupt waits for `work`, which must not make or drop a [`Scratch`].
pub(crate) fn hold_off<T>(work: impl FnOnce() -> T) -> T {
    let _folders = folders();
    work()
}

fn handle(signal: i32) {
    if DEFERRED.load(Ordering::Relaxed) {
        return REQUESTED.store(true, Ordering::Relaxed);
    }
    // Held to the end, which stops the command before it reports its drafts as missing.
    let folders = folders();
    progress::close();
    acreplay_tui::release_terminal();
    for folder in folders.iter() {
        // The command may add a file meanwhile.
        let is_gone = (0..3).any(|_| fs::remove_dir_all(folder).is_ok());
        #[cfg(windows)]
        let is_gone = is_gone || sweeper::hire(folder).is_ok();
        if !is_gone {
            print::warning(format!("{} is left behind, and can be deleted", folder.display()));
        }
    }
    signals::die_of(signal);
}

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    SCRATCH.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder that goes when it is dropped, and when the program is interrupted.
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub(crate) fn within(parent: &Path) -> io::Result<Self> {
        let mut folders = folders();
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent);
        // The error would name a folder that the user has never heard of.
        let folder = folder.map_err(|error| io::Error::from(error.kind()))?.keep();
        folders.push(folder.clone());
        Ok(Self(folder))
    }

    pub(crate) fn temporary() -> Result<Self> {
        let parent = std::env::temp_dir();
        Self::within(&parent).with_context(|| format!("cannot write in {}", parent.display()))
    }

    /// A temporary one that also takes every temporary file that the libraries make from now on.
    /// If none can be made, a library that needs a file says so.
    pub(crate) fn for_libraries() -> Option<Self> {
        let scratch = Self::temporary().ok()?;
        let _ = tempfile::env::override_temp_dir(scratch.path());
        Some(scratch)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut folders = folders();
        folders.retain(|folder| *folder != self.0);
        let _ = fs::remove_dir_all(&self.0);
    }
}
