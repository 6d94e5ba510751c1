//! `acreplay doctor`: this machine, and the user's DATs against what is published of retail's.

mod census;
mod data;
mod known;
mod machine;

use std::fmt;
use std::path::{Path, PathBuf};

use acreplay_sim::MODEL_VERSION;
use anyhow::Result;
use serde::Serialize;

use self::data::Data;
use self::machine::Part;
use crate::{Verdict, print};

/// Check this machine and your DAT files, for a first run or a bug report
///
/// The report holds no personal path. Exits 1 for a finding that will affect a replay.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay doctor --dats \"C:\\Turbine\\Asheron's Call\"")]
pub(crate) struct Args {
    /// The folder that holds client_portal.dat
    #[arg(long, value_name = "DIR", env = "ACREPLAY_DATS")]
    dats: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    version: &'static str,
    model_version: u32,
    system: String,
    machine: Vec<Part>,
    dats: Option<Data>,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let (mut machine, dats) = std::thread::scope(|scope| {
        let dats = scope.spawn(|| args.dats.as_deref().map(data::examine));
        (machine::examine(), dats.join())
    });
    let dats = dats.map_err(|_| anyhow::anyhow!("the DAT files could not be examined"))?;
    for part in &mut machine {
        part.detail = without_paths(&part.detail);
    }
    let is_affected = dats.iter().flat_map(|it| &it.findings).any(|it| it.affects_replay);
    let report = Report {
        version: env!("CARGO_PKG_VERSION"),
        model_version: MODEL_VERSION,
        system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        machine,
        dats,
    };
    print::either(args.json, &report, &report)?;
    Ok(if is_affected { Verdict::Failed } else { Verdict::Fine })
}

/// These two folders often hold the user's name.
fn without_paths(text: &str) -> String {
    let folders = [(Some(std::env::temp_dir()), "TMPDIR"), (std::env::home_dir(), "~")];
    folders.iter().fold(text.to_owned(), |text, (folder, name)| {
        match folder.as_deref().filter(|it| it.parent().is_some()).and_then(Path::to_str) {
            Some(folder) => text.replace(folder, name),
            None => text,
        }
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, model_version, system, .. } = self;
        writeln!(f, "acreplay {version}, model {model_version}, on {system}\n\nMachine")?;
        for Part { name, works, detail } in &self.machine {
            writeln!(f, "  {name:<19}{:<5}{detail}", if *works { "yes" } else { "no" })?;
        }
        match &self.dats {
            Some(data) => write!(f, "\n{data}"),
            None => writeln!(f, "\nNo DAT files were examined. Give their folder with --dats DIR."),
        }
    }
}
