//! `acreplay import`

use std::fmt;
use std::path::{Path, PathBuf};

use acreplay_db::{BySender, Totals};
use acreplay_protocol::{MessageKind, Opcode, Sender};
use acreplay_recorder::{
    ClientAddress, ClientSeen, Contents, ImportError, ImportOptions, ImportReport, import,
};
use anyhow::{Result, anyhow};
use serde::Serialize;

use super::{report_losses, write_totals};
use crate::output::{Output, ensure_not_input};
use crate::{Verdict, print, progress};

/// Turn packet captures into a session, leaving out passwords and account names
#[derive(clap::Args)]
#[command(after_help = "Example:\n  acreplay import evening.pcapng -o evening.acr")]
pub(crate) struct Args {
    /// pcap or pcapng files or Dereth's .jsonl, plain or packed with gzip, zstd, xz or lz4, in any order
    #[arg(required = true, value_name = "CAPTURE")]
    captures: Vec<PathBuf>,
    /// The session to write
    #[arg(short, long, value_name = "SESSION")]
    output: PathBuf,
    /// Whose traffic to take when there are several clients: IP or IP:PORT; may be repeated
    #[arg(long, value_name = "ADDR")]
    client: Vec<ClientAddress>,
    /// Store the traffic only, without a modelled run
    #[arg(long)]
    no_run: bool,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    replay: crate::replay::Flags,
}

impl Args {
    pub(crate) fn run(self) -> Result<Verdict> {
        self.captures.iter().try_for_each(|capture| ensure_not_input(&self.output, capture))?;
        let output = Output::new(&self.output, self.force)?;
        let report = self.import_to(output.draft())?;
        report.warnings.iter().for_each(print::warning);
        let lost = report_losses(output.draft())?;
        if !self.no_run {
            crate::replay::store_run(output.draft(), &self.replay.choices())?;
        }
        output.commit_session()?;

        let summary = Summary::new(&self.output, &report, lost);
        print::either(self.json, &summary, &summary)?;
        Ok(Verdict::Fine)
    }

    fn import_to(&self, session: &Path) -> Result<ImportReport> {
        let mut options = ImportOptions::default();
        options.clients.clone_from(&self.client);
        let sizes = self.captures.iter().filter_map(|path| path.metadata().ok());
        let bar = progress::bar("Importing", sizes.map(|metadata| metadata.len()).sum());
        import(&self.captures, session, &options, |read| bar.set_position(read)).map_err(|error| {
            match &error {
                ImportError::SeveralClients(clients) if !clients.is_empty() => {
                    anyhow!("{error}\nWhich one? Name it, as in --client {}", clients[0].address)
                }
                _ => error.into(),
            }
        })
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    session: String,
    duration_s: f64,
    #[serde(flatten)]
    totals: Totals,
    lost_packets: BySender,
    captured_twice: u64,
    #[serde(skip)]
    other_traffic: u64,
    files: Vec<FileSummary<'a>>,
    clients: &'a [ClientSeen],
    message_kinds: Vec<KindSummary>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct FileSummary<'a> {
    path: String,
    #[serde(flatten)]
    contents: &'a Contents,
}

#[derive(Serialize)]
struct KindSummary {
    sender: Sender,
    opcode: Opcode,
    /// Of a game event or a game action.
    #[serde(rename = "type")]
    inner_type: Option<Opcode>,
    name: Option<&'static str>,
    count: u64,
}

impl KindSummary {
    fn new(sender: Sender, kind: MessageKind, count: u64) -> Self {
        Self {
            sender,
            opcode: kind.opcode(),
            inner_type: kind.inner_type(),
            name: kind.name(),
            count,
        }
    }
}

impl<'a> Summary<'a> {
    fn new(session: &Path, report: &'a ImportReport, lost_packets: BySender) -> Self {
        let files = report.files.iter();
        let kinds = [Sender::Client, Sender::Server].into_iter().flat_map(|sender| {
            let kinds = report.totals.of(sender).kinds.iter();
            kinds.map(move |(kind, count)| KindSummary::new(sender, *kind, *count))
        });
        Self {
            session: session.display().to_string(),
            duration_s: report.duration.seconds(),
            totals: report.stored_totals(),
            lost_packets,
            other_traffic: report.other_traffic(),
            captured_twice: report.captured_twice,
            files: files
                .map(|(path, contents)| FileSummary { path: path.display().to_string(), contents })
                .collect(),
            clients: &report.clients,
            message_kinds: kinds.collect(),
            warnings: &report.warnings,
        }
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_totals(f, &self.session, self.duration_s, self.totals, self.lost_packets)?;
        let (other, twice) = (self.other_traffic, self.captured_twice);
        if other + twice > 0 {
            writeln!(f, "  left out     {other} of other traffic, {twice} captured twice")?;
        }
        Ok(())
    }
}
