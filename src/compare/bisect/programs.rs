//! Running the user's build, and the acreplay that it made.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, io};

use anyhow::{Context, Result, bail};

use super::{Args, CannotJudge};

/// Set for the acreplay that a step is handed over to, which gets the same arguments.
const HANDED_OVER: &str = "ACREPLAY_BISECT_BUILT";

#[cfg(not(windows))]
fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/S /C \"{line}\""));
    command
}

pub(super) fn build(args: &Args) -> Result<()> {
    let Some(line) = &args.build else { return Ok(()) };
    let _span = tracing::info_span!("build").entered();
    let status = shell(line).stdin(Stdio::null()).stdout(io::stderr()).status();
    match status.context("cannot start the shell for --build")? {
        status if status.success() => Ok(()),
        status => bail!(CannotJudge(format!("the build failed with {status}"))),
    }
}

/// Builds, and gives the exit code of another acreplay if the step is that one's to judge. It is
/// when `--acreplay` names one, and when the build has replaced this very program, whose own
/// judgement would be that of the commit before.
pub(super) fn build_and_hand_over(args: &Args) -> Result<Option<u8>> {
    if env::var_os(HANDED_OVER).is_some() {
        return Ok(None);
    }
    let own = env::current_exe()?;
    let before = written(&own);
    build(args)?;
    let replaced = Some(&own).filter(|own| written(own) != before);
    let Some(program) = args.acreplay.as_ref().or(replaced) else { return Ok(None) };

    // A bare name is the file that was built, and never an acreplay on the PATH.
    let mut command = Command::new(std::path::absolute(program)?);
    let status = command.args(env::args_os().skip(1)).env(HANDED_OVER, "1").status();
    let program = program.display();
    match status.map(|status| (status.code(), status)) {
        Ok((Some(code @ (0 | 1 | 125)), _)) => Ok(Some(code as u8)),
        Ok((_, status)) => bail!(CannotJudge(format!("{program} ended with {status}"))),
        Err(error) => bail!(CannotJudge(format!("cannot start {program}: {error}"))),
    }
}

fn written(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()
}
