//! `acreplay cdb-script`

use std::path::PathBuf;

use anyhow::Result;

use crate::output::Output;
use crate::{Verdict, print};

/// Print a cdb script that counts the retail client's hooks, for `attach --cdb`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    acreplay cdb-script -o hooks.cdb\n  \
    cdb -pd -pn acclient.exe -cf hooks.cdb\n  \
    acreplay attach evening.acr --cdb acreplay-cdb.log")]
pub(crate) struct Args {
    /// Write it to this file. Windows PowerShell's > would make it UTF-16, which cdb cannot read
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let script = acreplay_recorder::cdb_script();
    if let Some(path) = &args.output {
        let output = Output::new(path, args.force)?;
        output.write(script)?;
        output.commit()?;
    } else {
        print::text(script)?;
    }
    Ok(Verdict::Fine)
}
