//! `acreplay export`

use std::fmt;
use std::path::{Path, PathBuf};

use acreplay_db::Source;
use acreplay_replayer::MomentRange;
use acreplay_traces::{Kinds, Selection, Sink, Table, TraceCounts};
use anyhow::{Context, Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use serde::Serialize;

use crate::output::{Output, cannot_write, ensure_not_input};
use crate::replay::Flags;
use crate::{Verdict, print, progress};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Format {
    /// A trace for ui.perfetto.dev, in session time
    Chrome,
    /// The tables of `sql`
    Csv,
    /// The datagrams, for Wireshark
    Pcapng,
}

/// Write a session as a Chrome trace, as CSV tables or as a capture
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay export storm.acr --format chrome -o storm.json.gz\n  \
    acreplay export storm.acr --format csv -o tables --range burst:1..\n  \
    acreplay export storm.acr --format pcapng -o storm.pcapng")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// What to write [default: by the extension]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The file, gzipped if it ends in .gz. For CSV, a name without .csv is a folder for all tables
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Only from A up to B: frames, times or landmarks
    #[arg(long, value_name = "A..B")]
    range: Option<MomentRange>,
    /// Only these kinds of event, as for `events`; also emitter, script, teleport, object, entity,
    /// block, sky and counter
    #[arg(long)]
    kind: Vec<Kinds>,
    /// For CSV, only these tables [default: events for a file, all for a folder]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Table::ALL.iter().map(|table| table.name())))]
    table: Vec<String>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: Flags,
}

#[derive(Serialize)]
struct Report {
    format: Format,
    #[serde(flatten)]
    export: Export,
}

#[derive(Serialize)]
struct Export {
    files: Vec<Written>,
    /// A sentence for each damaged chunk.
    left_out: Vec<String>,
}

#[derive(Serialize)]
struct Written {
    file: String,
    bytes: u64,
    #[serde(flatten)]
    holds: Holds,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Holds {
    Trace(TraceCounts),
    Table { table: &'static str, rows: u64 },
    Capture { packets: u64 },
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.')?.1 {
            "json" => Some(Self::Chrome),
            "csv" => Some(Self::Csv),
            "pcapng" => Some(Self::Pcapng),
            _ => None,
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let format = args.format.or(Format::of(&args.output));
    let format = format.context("give --format, or a name that ends in .json, .csv or .pcapng")?;
    ensure!(format == Format::Csv || args.table.is_empty(), "--table is for --format csv");
    let export = match format {
        Format::Chrome => chrome(args),
        Format::Csv => csv(args),
        Format::Pcapng => pcapng(args),
    }?;
    let report = Report { format, export };
    for damage in &report.export.left_out {
        print::warning(format!("{}: {damage}; the export goes without it", args.session.display()));
    }
    print::either(args.json, &report, &report)?;
    Ok(Verdict::Fine)
}

fn chrome(args: &Args) -> Result<Export> {
    let selection = args.select(&[Table::EVENTS])?;
    let frames = selection.session().facts()?.frames();
    let bar = progress::bar("Exporting", selection.range.as_ref().map_or(frames, |it| it.end.0));
    args.write(&selection, std::slice::from_ref(&args.output), |_, sink| {
        let counts = acreplay_traces::write_chrome(&selection, sink, |done| bar.set_position(done));
        counts.map(Holds::Trace)
    })
}

fn pcapng(args: &Args) -> Result<Export> {
    ensure!(args.kind.is_empty(), "--kind selects events, and a capture has none");
    let selection = args.select(&[])?;
    let files = args.write(&selection, std::slice::from_ref(&args.output), |_, sink| {
        acreplay_traces::write_pcapng(&selection, sink).map(|packets| Holds::Capture { packets })
    })?;
    if selection.session().facts()?.source == Source::Scenario {
        print::note(
            "an imported capture gets no built-in land; to replay this one as the scenario, run \
             `content export DIR` and pass --dats DIR",
        );
    }
    Ok(files)
}

fn csv(args: &Args) -> Result<Export> {
    let is_file = Format::of(&args.output) == Some(Format::Csv);
    let is_named = |it: &Table| args.table.iter().any(|name| name.eq_ignore_ascii_case(it.name()));
    let tables: Vec<Table> = match (args.table.is_empty(), is_file) {
        (true, true) => vec![Table::EVENTS],
        (true, false) => Table::ALL.to_vec(),
        (false, _) => Table::ALL.iter().copied().filter(is_named).collect(),
    };
    let in_folder = |table: &Table| args.output.join(format!("{}.csv", table.name()));
    let paths: Vec<PathBuf> = match tables.len() {
        _ if !is_file => tables.iter().map(in_folder).collect(),
        1 => vec![args.output.clone()],
        _ => bail!("a .csv file holds one table; for several, give -o a folder"),
    };
    let selection = args.select(&tables)?;
    ensure!(is_file || !args.output.is_file(), "{} is a file, not a folder", args.output.display());
    args.write(&selection, &paths, |number, sink| {
        let rows = acreplay_traces::write_csv(&selection, tables[number], sink)?;
        Ok(Holds::Table { table: tables[number].name(), rows })
    })
}

impl Args {
    fn select(&self, tables: &[Table]) -> Result<Selection> {
        let session = progress::reading("Exporting", &self.session)?.skipping_damage();
        let session = crate::session::without_secrets(session)?;
        let mut selection = match &self.range {
            None => super::open_for(tables, session, &self.replay)?,
            Some(range) => {
                let replayer = self.replay.replayer(session)?;
                let range = replayer.frames_in(range)?;
                let mut selection = Selection::from(replayer);
                selection.range = Some(range);
                selection
            }
        };
        selection.kinds = self.kind.iter().cloned().collect();
        Ok(selection)
    }

    /// The files appear once all of them are written.
    fn write(
        &self,
        selection: &Selection,
        paths: &[PathBuf],
        mut fill: impl FnMut(usize, &mut Sink) -> acreplay_traces::Result<Holds>,
    ) -> Result<Export> {
        let reserve = |path: &PathBuf| {
            ensure_not_input(path, &self.session)?;
            let in_folder = *path != self.output;
            if in_folder {
                Output::making_folders(path, self.force)
            } else {
                Output::new(path, self.force)
            }
        };
        let outputs = paths.iter().map(reserve).collect::<Result<Vec<_>>>()?;
        let mut files = Vec::new();
        for (number, (output, path)) in outputs.iter().zip(paths).enumerate() {
            let failure = || cannot_write(path);
            let mut sink = Sink::create(output.draft()).with_context(failure)?;
            let holds = fill(number, &mut sink).with_context(failure)?;
            sink.finish().with_context(failure)?;
            let (file, bytes) = (path.display().to_string(), output.draft().metadata()?.len());
            files.push(Written { file, bytes, holds });
        }
        Output::commit_all(&outputs)?;
        Ok(Export { files, left_out: selection.session().skipped() })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Written { file, bytes, holds } in &self.export.files {
            write!(f, "Wrote {file} ({}): ", indicatif::HumanBytes(*bytes))?;
            match holds {
                Holds::Trace(TraceCounts { slices, counters, flows, .. }) => writeln!(
                    f,
                    "{slices} slices, {counters} counter samples, {flows} arrows\n\
                     Open it at https://ui.perfetto.dev"
                ),
                Holds::Table { rows, .. } => writeln!(f, "{rows} rows"),
                Holds::Capture { packets } => writeln!(f, "{packets} packets"),
            }?;
        }
        Ok(())
    }
}
