//! `acreplay info`.

use std::fmt;
use std::path::{Path, PathBuf};

use acreplay_db::{BySender, Checksums, Losses, Run, Session};
use acreplay_replayer::loss::{self, Lost};
use anyhow::Result;
use indicatif::HumanBytes;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Verdict, print};

/// For each sender. JSON has them all.
const GAPS_LISTED: usize = 5;

/// Summarise a session and list its runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay info storm.acr")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    show(&args.session, args.json)
}

pub(super) fn show(path: &Path, json: bool) -> Result<Verdict> {
    let report = Report::of(&Session::open(path)?)?;
    report.gaps.as_ref().and_then(loss::warning).iter().for_each(print::warning);
    print::either(json, &report, &report)?;
    Ok(Verdict::Fine)
}

/// `None` is unknown, as the recorder's totals are after a crash.
#[derive(Serialize)]
struct Report {
    format_version: u32,
    duration_s: f64,
    datagrams: Option<BySender>,
    messages: Option<BySender>,
    clock_syncs: Option<BySender>,
    checksums: Option<Checksums>,
    lost_packets: Option<BySender>,
    gaps: Option<Losses>,
    frames: u64,
    window: Option<std::ops::Range<u64>>,
    source: &'static str,
    origin_unix_us: i64,
    build: String,
    finished: bool,
    file_bytes: u64,
    datagrams_stored: u64,
    datagrams_not_stored: Option<u64>,
    packed_records: usize,
    problems: Vec<String>,
    runs: Vec<RunReport>,
}

#[derive(Serialize)]
struct RunReport {
    name: String,
    source: &'static str,
    client: String,
    build: String,
    model_version: Option<u32>,
    content: String,
    settings: Map<String, Value>,
    frames: Option<u64>,
    digest: Option<String>,
    events: u64,
    pictures: usize,
}

impl Report {
    fn of(session: &Session) -> Result<Self> {
        let facts = session.facts()?;
        let totals = facts.outcome.as_ref().map(|outcome| outcome.totals);
        let runs = session.runs()?.into_iter();
        // Unknown if the datagrams are damaged, which `verify` reports.
        let gaps = loss::losses(session).ok();
        Ok(Self {
            format_version: facts.format_version,
            duration_s: facts.duration.seconds(),
            datagrams: totals.map(|totals| totals.datagrams),
            messages: totals.map(|totals| totals.messages),
            clock_syncs: totals.map(|totals| totals.clock_syncs),
            checksums: totals.map(|totals| totals.checksums),
            lost_packets: gaps.as_ref().map(Losses::packets),
            gaps,
            frames: facts.frames(),
            window: facts.window,
            source: facts.source.name(),
            origin_unix_us: facts.origin.0,
            build: facts.build,
            finished: facts.finished,
            file_bytes: session.size()?,
            datagrams_stored: facts.datagrams,
            datagrams_not_stored: facts.outcome.as_ref().map(|outcome| outcome.not_stored),
            packed_records: session.packed_ids()?.len(),
            problems: facts.outcome.map(|outcome| outcome.problems).unwrap_or_default(),
            runs: runs.map(|run| RunReport::of(session, run)).collect::<Result<_>>()?,
        })
    }
}

impl RunReport {
    fn of(session: &Session, run: Run) -> Result<Self> {
        let pictures = session.pictures(run.id)?.len();
        let (source, model_version) = (run.source.name(), run.model_version());
        let Run { name, client, build, content, settings, frames, digest, events, .. } = run;
        Ok(Self {
            name,
            source,
            client,
            build,
            model_version,
            content,
            settings,
            frames,
            digest,
            events,
            pictures,
        })
    }
}

fn or_unknown(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "unknown".to_owned(), |value| value.to_string())
}

fn by_sender(counts: Option<BySender>) -> Option<String> {
    counts.map(|BySender { client, server }| format!("{client} client, {server} server"))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |label: &str, value: String| writeln!(f, "{label:<13}{value}");
        let Self { source, build, format_version, duration_s, frames, .. } = self;
        line("source", format!("{source}, recorded by {build}"))?;
        line("file", format!("{}, format {format_version}", HumanBytes(self.file_bytes)))?;
        if !self.finished {
            let advice = "if the recording has stopped, run `acreplay compact`";
            line("unfinished", advice.to_owned())?;
        }
        line("length", format!("{duration_s:.2} s, {frames} frames"))?;
        if let Some(window) = &self.window {
            line("window", format!("frames {}..{}", window.start, window.end))?;
        }
        let stored = || self.datagrams_stored.to_string();
        line("datagrams", by_sender(self.datagrams).unwrap_or_else(stored))?;
        if let Some(lost @ 1..) = self.datagrams_not_stored {
            line("not stored", format!("{lost} datagrams"))?;
        }
        line("messages", or_unknown(by_sender(self.messages)))?;
        line("clock syncs", or_unknown(by_sender(self.clock_syncs)))?;
        let checksums = self.checksums.map(|Checksums { good, bad, unverifiable }| {
            format!("{good} good, {bad} bad, {unverifiable} unverifiable")
        });
        line("checksums", or_unknown(checksums))?;
        line("lost packets", or_unknown(by_sender(self.lost_packets)))?;
        let senders =
            self.gaps.iter().flat_map(|it| [("client", &it.client), ("server", &it.server)]);
        for (sender, gaps) in senders {
            let (first, rest) = gaps.split_at(gaps.len().min(GAPS_LISTED));
            for lost in first.iter().map(Lost::in_gap).chain(Lost::in_gaps(rest)) {
                line("", format!("{sender}: {lost}"))?;
            }
        }
        if self.packed_records > 0 {
            line("packed", format!("{} content records", self.packed_records))?;
        }
        for problem in &self.problems {
            line("problem", problem.clone())?;
        }
        if self.runs.is_empty() {
            line("runs", "none".to_owned())?;
        }
        for run in &self.runs {
            let RunReport { name, source, client, build, content, events, .. } = run;
            let (frames, digest) = (or_unknown(run.frames), or_unknown(run.digest.as_ref()));
            let model = run.model_version.map(|it| format!(", model version {it}"));
            let model = model.unwrap_or_default();
            line("run", format!("{name}: {source}, {client} {build}, {content} content{model}"))?;
            line("", format!("{frames} frames, {events} events, digest {digest}"))?;
            if run.pictures > 0 {
                line("", format!("saved pictures: {}", run.pictures))?;
            }
        }
        Ok(())
    }
}
