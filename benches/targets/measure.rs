//! Times whole programs, side by side.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A program and its arguments.
pub(crate) struct Program(Vec<OsString>);

impl Program {
    /// `words` are split at spaces, and each `{}` among them is the next of `paths`.
    pub(crate) fn new(words: &str, paths: &[&Path]) -> Self {
        let mut paths = paths.iter();
        let word = |word: &str| match word {
            "acreplay" => env!("CARGO_BIN_EXE_acreplay").into(),
            "{}" => paths.next().map(|path| path.into()).unwrap_or_default(),
            _ => word.into(),
        };
        Self(words.split(' ').map(word).collect())
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).env_remove("ACREPLAY_DATS").stderr(Stdio::null());
        command
    }

    fn failure(&self) -> String {
        format!("cannot run {}", self.0.join(" ".as_ref()).display())
    }

    pub(crate) fn output(&self) -> Result<Vec<u8>> {
        let output = self.command().output().with_context(|| self.failure())?;
        ensure!(output.status.success(), "{}: {}", self.failure(), output.status);
        Ok(output.stdout)
    }

    fn time(&self) -> Result<(Duration, u64)> {
        let started = Instant::now();
        let child = self.command().stdout(Stdio::null()).spawn();
        let used = child.with_context(|| self.failure())?.wait4()?;
        ensure!(used.status.success(), "{}: {}", self.failure(), used.status);
        Ok((started.elapsed(), used.rusage.maxrss))
    }
}

pub(crate) struct Cost {
    /// The median wall time.
    pub(crate) seconds: f64,
    /// The most that any run had resident.
    pub(crate) megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} s, {:.0} MB", self.seconds, self.megabytes)
    }
}

/// The programs take turns, so that a busy moment slows them alike. A first round warms the caches.
pub(crate) fn side_by_side<const N: usize>(
    rounds: usize,
    programs: [Program; N],
) -> Result<[Cost; N]> {
    let mut runs = [const { Vec::new() }; N];
    for _ in 0..=rounds {
        for (program, runs) in programs.iter().zip(&mut runs) {
            runs.push(program.time()?);
        }
    }
    Ok(runs.map(|mut runs| {
        runs.remove(0);
        runs.sort();
        let bytes = runs.iter().map(|(_, bytes)| *bytes).max().unwrap_or(0);
        Cost { seconds: runs[rounds / 2].0.as_secs_f64(), megabytes: bytes as f64 / 1e6 }
    }))
}
