//! `content verify`: decodes every record of the user's DAT files.

use std::fmt;
use std::path::PathBuf;

use acreplay_content::{DatRole, Dats, Verification};
use anyhow::Result;

use crate::{Verdict, print, progress};

/// Decode every record of the DAT files to its exact length
///
/// Exits 1 if any record cannot be read. The report holds ids, offsets and counts, so it can be
/// attached to a bug report.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  acreplay content verify --dats \"C:\\Turbine\\Asheron's Call\""
)]
pub(crate) struct Args {
    /// The folder that holds client_portal.dat
    #[arg(long, value_name = "DIR", env = "ACREPLAY_DATS")]
    dats: PathBuf,
    /// How many failures to list for each type
    #[arg(long, value_name = "N", default_value_t = 5)]
    failures: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let dats = Dats::open(&args.dats)?;
    if !dats.has(DatRole::Cell) {
        let (folder, name) = (args.dats.display(), DatRole::Cell.file_name());
        print::warning(format!("{folder} has no {name}, so it gives no terrain or dungeons"));
    }
    let bar = progress::bar("Decoding records", 0);
    let report = dats.verify(args.failures, move |done, total| {
        if done % 256 == 1 {
            bar.set_length(total);
            bar.set_position(done);
        }
    });
    if args.json {
        print::json(&report)?;
    } else {
        print::text(Report(&report))?;
    }
    Ok(if report.failed == 0 { Verdict::Fine } else { Verdict::Failed })
}

struct Report<'a>(&'a Verification);

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.0;
        for file in &report.files {
            let iteration = file.iteration.map_or("unknown".to_owned(), |total| total.to_string());
            let (name, records, bytes) = (&file.name, file.records, file.bytes);
            writeln!(f, "{name}: {records} records, {bytes} bytes, iteration {iteration}")?;
        }
        let mut row = |name: &str, [decoded, failed, skipped]: [&dyn fmt::Display; 3]| {
            write!(f, "\n{name:<22}{decoded:>9}{failed:>9}{skipped:>9}")
        };
        row("Type", [&"Decoded", &"Failed", &"Skipped"])?;
        for kind in &report.types {
            row(&kind.name, [&kind.decoded, &kind.failed, &kind.skipped])?;
        }
        row("Total", [&report.decoded, &report.failed, &report.skipped])?;
        writeln!(f, "\n")?;
        if report.skipped > 0 {
            writeln!(f, "Skipped records are of types that a replay does not use.")?;
        }
        if report.failed == 0 {
            return writeln!(f, "No failures.");
        }
        writeln!(f, "Failures ({} of {}):", report.failures.len(), report.failed)?;
        report.failures.iter().try_for_each(|damage| writeln!(f, "  {damage}"))
    }
}
