//! `acreplay cdb-script`

use anyhow::Result;

use crate::{Verdict, print};

/// Print a cdb script that counts the retail client's hooks, for `attach --cdb`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    acreplay cdb-script > hooks.cdb\n  \
    cdb -pd -pn acclient.exe -cf hooks.cdb\n  \
    acreplay attach evening.acr --cdb acreplay-cdb.log")]
pub(crate) struct Args {}

pub(super) fn run() -> Result<Verdict> {
    print::text(acreplay_recorder::cdb_script())?;
    Ok(Verdict::Fine)
}
