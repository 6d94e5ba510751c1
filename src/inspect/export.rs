//! `acreplay export`

use std::fmt;
use std::path::{Path, PathBuf};

use acreplay_db::Source;
use acreplay_replayer::MomentRange;
use acreplay_traces::{
    Collection, FileCounts, Kinds, ParquetExport, Selection, Shard, Sink, Table, TraceCounts,
};
use anyhow::{Context, Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use serde::Serialize;

use super::collection;
use crate::interrupt::Scratch;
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
    /// The tables of `sql`, typed, for DuckDB and Spark
    Parquet,
    /// The datagrams, as one of Dereth's recordings
    Dereth,
}

/// Write a session as a Chrome trace or a capture, and sessions or captures as tables
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay export storm.acr --format chrome -o storm.json.gz\n  \
    acreplay export storm.acr --format csv -o tables --range burst:1..\n  \
    acreplay export storm.acr --format pcapng -o storm.pcapng\n  \
    acreplay export captures.7z --format parquet -o tables --shard 1/4")]
pub(crate) struct Args {
    /// The session. For CSV and Parquet also a capture, or a folder, zip or 7z with both at any depth
    #[arg(value_name = "PATH")]
    session: PathBuf,
    /// What to write [default: by the extension]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The file, gzipped if it ends in .gz. For Parquet, and for CSV without .csv, a folder of tables
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Only from A up to B: frames, times or landmarks
    #[arg(long, value_name = "A..B")]
    range: Option<MomentRange>,
    /// Only these kinds of event, as for `events`; also emitter, script, teleport, object, entity,
    /// block, sky and counter
    #[arg(long)]
    kind: Vec<Kinds>,
    /// For CSV and Parquet, only these tables [default: events for a file, all for a folder]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Table::ALL.iter().map(|table| table.name())))]
    table: Vec<String>,
    /// For Parquet, only the Ith of N parts of the files, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Replace files that exist. Without it, Parquet goes on where an earlier export stopped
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
    /// Unless the input is one session.
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<FileCounts>,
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
            "jsonl" => Some(Self::Dereth),
            _ => None,
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let format = args.format.or(Format::of(&args.output));
    let format =
        format.context("give --format, or a name that ends in .json, .csv, .pcapng or .jsonl")?;
    let is_tables = matches!(format, Format::Csv | Format::Parquet);
    ensure!(is_tables || args.table.is_empty(), "--table is for --format csv and parquet");
    ensure!(format == Format::Parquet || args.shard.is_none(), "--shard is for --format parquet");
    ensure!(
        is_tables || Collection::is_one_session(&args.session),
        "{} is not a session, and this format holds one; `acreplay import` makes one of a capture",
        args.session.display()
    );
    let export = match format {
        Format::Chrome => chrome(args),
        Format::Csv => csv(args),
        Format::Pcapng => pcapng(args),
        Format::Parquet => parquet(args),
        Format::Dereth => dereth(args),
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
    args.write_one(&selection, |sink| {
        let counts = acreplay_traces::write_chrome(&selection, sink, |done| bar.set_position(done));
        counts.map(Holds::Trace)
    })
}

fn pcapng(args: &Args) -> Result<Export> {
    ensure!(args.kind.is_empty(), "--kind selects events, and a capture has none");
    let selection = args.select(&[])?;
    let files = args.write_one(&selection, |sink| {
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

fn dereth(args: &Args) -> Result<Export> {
    ensure!(args.kind.is_empty(), "--kind selects events, and a recording has none");
    let selection = args.select(&[])?;
    args.write_one(&selection, |sink| {
        let counts = acreplay_traces::write_dereth(&selection, sink)?;
        if counts.servers > 1 {
            print::warning(format!(
                "the session has {} servers and Dereth's own recordings have one, so `pair` goes \
                 past 1",
                counts.servers
            ));
        }
        Ok(Holds::Capture { packets: counts.datagrams })
    })
}

fn parquet(args: &Args) -> Result<Export> {
    let (folder, tables, files) = (&args.output, &args.tables(Table::ALL), args.collection()?);
    ensure!(args.session.exists(), "there is no file or folder {}", args.session.display());
    ensure!(!folder.is_file(), "{} is a file, not a folder", folder.display());
    ensure_not_input(folder, &args.session)?;
    let drafts = std::fs::create_dir_all(folder).and_then(|()| Scratch::within(folder));
    let drafts = drafts.with_context(|| cannot_write(folder))?;
    let export = ParquetExport { folder, drafts: drafts.path(), tables, force: args.force };
    let report = collection::read(&files, |progress| export.write(&files, progress));
    let report = report.map_err(|error| failure(error, folder))?;
    let written = tables.iter().map(|table| {
        let folder = folder.join(table.name());
        let parts = std::fs::read_dir(&folder)?.map(|part| Ok(part?.metadata()?.len()));
        let (file, bytes) = (folder.display().to_string(), parts.sum::<Result<u64>>()?);
        let holds = Holds::Table { table: table.name(), rows: report.rows[table.name()] };
        Ok(Written { file, bytes, holds })
    });
    let files = written.collect::<Result<_>>()?;
    Ok(Export { files, left_out: Vec::new(), inputs: Some(report.inputs) })
}

/// Names the output only if writing is what failed.
fn failure(error: acreplay_traces::Error, output: &Path) -> anyhow::Error {
    match error {
        acreplay_traces::Error::Write(_) => {
            anyhow::Error::from(error).context(cannot_write(output))
        }
        error => error.into(),
    }
}

fn csv(args: &Args) -> Result<Export> {
    let is_file = Format::of(&args.output) == Some(Format::Csv);
    let tables = args.tables(if is_file { &[Table::EVENTS] } else { Table::ALL });
    let in_folder = |table: &Table| args.output.join(format!("{}.csv", table.name()));
    let paths: Vec<PathBuf> = match tables.len() {
        _ if !is_file => tables.iter().map(in_folder).collect(),
        1 => vec![args.output.clone()],
        _ => bail!("a .csv file holds one table; for several, give -o a folder"),
    };
    ensure!(is_file || !args.output.is_file(), "{} is a file, not a folder", args.output.display());
    let holds = |(table, rows): (&Table, u64)| Holds::Table { table: table.name(), rows };
    if Collection::is_one_session(&args.session) {
        let selection = args.select(&tables)?;
        let files = args.write(&paths, |sinks| {
            let sheets = tables.iter().zip(sinks).map(|(table, sink)| {
                Ok(holds((table, acreplay_traces::write_csv(&selection, *table, sink)?)))
            });
            sheets.collect()
        })?;
        return Ok(Export { files, left_out: selection.session().skipped(), inputs: None });
    }
    let (files, mut inputs) = (args.collection()?, None);
    let files = args.write(&paths, |sinks| {
        let (rows, counts) = collection::read(&files, |progress| {
            acreplay_traces::write_csv_of(&files, &tables, sinks, progress)
        })?;
        inputs = Some(counts);
        Ok(tables.iter().zip(rows).map(holds).collect())
    })?;
    Ok(Export { files, left_out: Vec::new(), inputs })
}

impl Args {
    fn tables(&self, default: &[Table]) -> Vec<Table> {
        let is_named =
            |it: &Table| self.table.iter().any(|name| name.eq_ignore_ascii_case(it.name()));
        if self.table.is_empty() {
            default.to_vec()
        } else {
            Table::ALL.iter().copied().filter(is_named).collect()
        }
    }

    fn collection(&self) -> Result<Collection> {
        ensure!(
            self.range.is_none(),
            "--range is for one session, and not for Parquet; every table has frames or seconds to filter by"
        );
        let mut files = Collection::new(&self.session);
        (files.choices, files.kinds) = (self.replay.choices(), self.kind.iter().cloned().collect());
        (files.shard, files.output) = (self.shard, Some(self.output.clone()));
        Ok(files)
    }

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

    fn write_one(
        &self,
        selection: &Selection,
        fill: impl FnOnce(&mut Sink) -> acreplay_traces::Result<Holds>,
    ) -> Result<Export> {
        let files =
            self.write(std::slice::from_ref(&self.output), |sinks| Ok(vec![fill(&mut sinks[0])?]))?;
        Ok(Export { files, left_out: selection.session().skipped(), inputs: None })
    }

    /// The files appear once all of them are written.
    fn write(
        &self,
        paths: &[PathBuf],
        fill: impl FnOnce(&mut [Sink]) -> acreplay_traces::Result<Vec<Holds>>,
    ) -> Result<Vec<Written>> {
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
        let sinks = outputs.iter().map(|output| Sink::create(output.draft()));
        let sinks = sinks.collect::<std::io::Result<Vec<_>>>();
        let mut sinks = sinks.with_context(|| cannot_write(&self.output))?;
        let holds = fill(&mut sinks).map_err(|error| failure(error, &self.output))?;
        let mut files = Vec::new();
        for ((output, path), (sink, holds)) in
            outputs.iter().zip(paths).zip(sinks.into_iter().zip(holds))
        {
            sink.finish().with_context(|| cannot_write(path))?;
            let (file, bytes) = (path.display().to_string(), output.draft().metadata()?.len());
            files.push(Written { file, bytes, holds });
        }
        Output::commit_all(&outputs)?;
        Ok(files)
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
        self.export.inputs.iter().try_for_each(|it| writeln!(f, "{}", collection::describe(it)))
    }
}
