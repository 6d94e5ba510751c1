//! Windows will not remove an open database, so a second acreplay does that once this one has ended.

use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io, thread};

const FOLDER: &str = "ACREPLAY_SWEEP";
/// Without a console, a second Ctrl-C does not reach it.
const DETACHED_PROCESS: u32 = 8;
const PAUSE: Duration = Duration::from_millis(50);
const ATTEMPTS: u32 = 100;

pub(super) fn hire(folder: &Path) -> io::Result<()> {
    let mut sweeper = Command::new(env::current_exe()?);
    sweeper.env(FOLDER, folder).creation_flags(DETACHED_PROCESS);
    sweeper.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

/// Returns whether this program was started to sweep.
pub(crate) fn work() -> bool {
    let Some(folder) = env::var_os(FOLDER) else { return false };
    let name = Path::new(&folder).file_name().unwrap_or_default();
    for _ in 0..ATTEMPTS {
        if !name.to_string_lossy().starts_with(super::PREFIX) || fs::remove_dir_all(&folder).is_ok()
        {
            break;
        }
        thread::sleep(PAUSE);
    }
    true
}
