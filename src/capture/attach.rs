//! `acreplay attach`

use std::fmt;
use std::path::PathBuf;

use acreplay_db::{NewRun, Run, RunSource, Session};
use acreplay_recorder::{Alignment, LogKind, Logs};
use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Verdict, print};

/// Add an observed run to a session, from another client's logs
///
/// Files that are given together make one run, and their counts add up.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay attach evening.acr --acdream stdout.log --acdream frames.csv --offset -3.5s\n  \
    acreplay attach evening.acr --cdb acreplay-cdb.log --name retail")]
pub(crate) struct Args {
    /// The session file, which is changed in place
    session: PathBuf,
    #[command(flatten)]
    files: Files,
    /// Added to every time in the files, to give the session's: 12s, 1m30s, -3.5s, or frames
    /// [default: by the time of day where a file has it, else 0]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = parse_offset)]
    offset: Option<f64>,
    /// What to call the run [default: the kind of its first file]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// The client's name, kept with the run
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
    /// The client's version or commit, kept with the run
    #[arg(long, value_name = "VERSION")]
    build: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Files {
    /// acdream's output with its [pes] lines, or its CSV of frame times
    #[arg(long, value_name = "LOG")]
    acdream: Vec<PathBuf>,
    /// A log of `acreplay cdb-script`, or typed totals
    #[arg(long, value_name = "LOG")]
    cdb: Vec<PathBuf>,
    /// Probes, one JSON object a line
    #[arg(long, value_name = "FILE")]
    probe: Vec<PathBuf>,
    /// Typed totals, such as `GameSky::Draw = 24,576`
    #[arg(long, value_name = "FILE")]
    totals: Vec<PathBuf>,
}

/// In seconds.
fn parse_offset(text: &str) -> Result<f64> {
    let size = text.strip_prefix(['-', '+']).unwrap_or(text);
    let frame = size.parse::<acreplay_replayer::Moment>().ok().and_then(|it| it.fixed_frame());
    let frame = frame.context("expected a time such as 12s or -1m30s, or a number of frames")?;
    Ok(frame.0 as f64 / if text.starts_with('-') { -60.0 } else { 60.0 })
}

impl Args {
    pub(crate) fn run(self) -> Result<Verdict> {
        let session = Session::open(&self.session)?;
        let mut logs = Logs::new(session.facts()?, self.offset);
        let Files { acdream, cdb, probe, totals } = &self.files;
        let (mut run, mut files) = (None, Vec::new());
        for (kind, paths, name, client) in [
            (LogKind::Acdream, acdream, "acdream", "acdream"),
            (LogKind::Cdb, cdb, "cdb", "retail"),
            (LogKind::Probe, probe, "probe", "unknown"),
            (LogKind::Totals, totals, "totals", "unknown"),
        ] {
            for path in paths {
                run.get_or_insert_with(|| self.describe_run(name, client));
                let alignment = logs.read(kind, path)?;
                files.push(FileReport { path: path.display().to_string(), alignment });
            }
        }
        let id = logs.store(&session, run.context("no file to attach")?)?;
        logs.warnings().iter().for_each(print::warning);

        let run = session.runs()?.into_iter().find(|run| run.id == id);
        let Run { name, source, frames, hooks, .. } = run.context("the run has gone")?;
        let report = Report {
            run: name,
            source: source.name(),
            frames,
            hooks: hooks.into_iter().map(|(hook, count)| (hook, count.into())).collect(),
            frame_times: session.frame_times(id).count(),
            files,
            warnings: logs.warnings(),
        };
        print::either(self.json, &report, &report)?;
        Ok(Verdict::Fine)
    }

    fn describe_run(&self, name: &str, client: &str) -> NewRun {
        let mut run = NewRun::new(self.name.as_deref().unwrap_or(name), RunSource::Observed);
        run.client = self.client.as_deref().unwrap_or(client).to_owned();
        run.build = self.build.clone().unwrap_or(run.build);
        run
    }
}

#[derive(Serialize)]
struct Report<'a> {
    run: String,
    source: &'static str,
    /// How long the client was watched, at 60 frames a second.
    frames: Option<u64>,
    hooks: Map<String, Value>,
    frame_times: usize,
    files: Vec<FileReport>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct FileReport {
    path: String,
    alignment: Option<Alignment>,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.frames.map(|frames| format!(", {:.1} s long", frames as f64 / 60.0));
        writeln!(f, "Added the observed run {:?}{}", self.run, length.unwrap_or_default())?;
        for FileReport { path, alignment } in &self.files {
            match alignment {
                Some(Alignment { offset_s, by_wall_clock, .. }) => {
                    let how = if *by_wall_clock { ", going by the time of day" } else { "" };
                    writeln!(f, "  {path}: its clock starts at {offset_s:.2} s{how}")?;
                }
                None => writeln!(f, "  {path}: no times")?,
            }
        }
        for (hook, count) in self.hooks.iter().filter(|(_, count)| **count != 0) {
            writeln!(f, "  {hook:<46}{:>10}", count.to_string())?;
        }
        if self.frame_times > 0 {
            writeln!(f, "  {:<46}{:>10}", "frames timed", self.frame_times)?;
        }
        Ok(())
    }
}
