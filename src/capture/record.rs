//! `acreplay record`

mod status;

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{fmt, fs, io, thread};

use acreplay_db::{BySender, Session, Totals};
use acreplay_harness::{Client, Observed, Preset};
use acreplay_recorder::{Proxy, ProxyStatus, Recorded};
use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use self::status::StatusLine;
use super::{address, client, report_losses, write_totals};
use crate::output::Output;
use crate::replay::{self, Flags};
use crate::serve::driving;
use crate::{Verdict, interrupt, print};

const TICK: Duration = Duration::from_millis(100);
/// Ctrl-C reaches the client too, and its logging off belongs in the recording.
const LOGGING_OFF: Duration = Duration::from_millis(500);

/// Record a game live, through a proxy between the client and its server
///
/// Records until Ctrl-C, or until the client exits if it was started from here. Passwords and
/// account names are left out.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay record --listen 9100 --server play.example.org:9000 -o evening.acr\n  \
    acreplay record --listen 0 --server 9000 -o evening.acr -- my-client --server {host}:{port}")]
pub(crate) struct Args {
    /// Where the client connects: this port and the next. A port alone is on loopback, and 0 finds
    /// a free pair
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9100")]
    #[arg(value_parser = address::parse)]
    listen: SocketAddr,
    /// The game server: HOST:PORT
    #[arg(long, value_name = "ADDR", value_parser = address::parse)]
    server: SocketAddr,
    /// The session to write
    #[arg(short, long, value_name = "SESSION")]
    output: PathBuf,
    /// Also take the client's hook counts, as JSON Lines in UDP datagrams to this address
    #[arg(long, value_name = "ADDR", value_parser = address::parse)]
    probe: Option<SocketAddr>,
    /// Do not store a modelled run at the end
    #[arg(long)]
    no_run: bool,
    /// Show no status line, as for a client that draws on the terminal itself
    #[arg(short, long)]
    quiet: bool,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
    /// Print the result as JSON; the client's output then goes to stderr
    #[arg(long)]
    json: bool,
    /// Give the client its arguments and variables: openac, acdream, dereth or a .toml file
    #[arg(long, value_name = "NAME", requires = "client", value_parser = driving::preset)]
    preset: Option<Preset>,

    /// A client to start and watch. {host} and {port} in its arguments become the proxy's
    #[arg(last = true, value_name = "CLIENT")]
    client: Vec<OsString>,
    #[command(flatten)]
    flags: Flags,
}

impl Args {
    pub(crate) fn run(self) -> Result<Verdict> {
        // A recording is written in place, so that a crash leaves it where the user looks.
        drop(Output::new(&self.output, self.force)?);
        acreplay_db::ensure_can_record(&self.output)?;
        let choices = self.flags.choices();
        if !self.no_run {
            status::check_settings(&choices)?;
        }
        let interrupted = interrupt::defer()?;
        let proxy = Proxy::bind(self.listen, self.server)?;
        let (address, mut status) = (proxy.address(), StatusLine::new(self.quiet));
        let mut launch = client::launch(&self.client, status.bar.clone(), self.json);
        (launch.probe, launch.pin_time) = (self.probe, choices.pin_time.flatten());
        launch.pin_day_group = choices.pin_day_group.flatten();
        (launch.preset, launch.dats) = (self.preset.clone(), driving::dats(&choices));
        let mut client = Client::new(launch)?;
        // The client goes first, so that a mistyped one leaves an earlier session as it was.
        client.start(address)?;
        self.make_room()?;
        let recording = proxy.record(&self.output, client.observer())?;
        status.bar.suspend(|| {
            client.probe_address().inspect(|at| print::note(format!("taking probes on {at}")));
            print::note(format!("listening on {address} for the server at {}", self.server));
        });
        if !self.no_run {
            status.model(&self.output, &choices);
        }

        while client.wait(Duration::ZERO).is_none() && !interrupted.load(Ordering::Relaxed) {
            status.show(&recording, client.observer());
            thread::sleep(TICK);
        }
        client.wait(LOGGING_OFF);
        let observed = client.finish();
        let shown = status.close();
        let recorded = recording.finish();
        recorded.warnings.iter().skip(shown).for_each(print::warning);
        let mut summary = self.summary(recorded, &observed)?;

        // A replay can be run again, so its failure must not cost the observed run.
        let modelled = (!self.no_run).then(|| replay::store_run(&self.output, &choices));
        let session = Session::open(&self.output)?;
        let stored = observed.store(&session)?;
        let silent = "no probe came, so there is no observed run";
        let silent = (self.probe.is_some() && stored.is_none()).then(|| silent.to_owned());
        for warning in observed.observer.warning().into_iter().chain(silent) {
            print::warning(&warning);
            summary.warnings.push(warning);
        }
        let modelled = modelled.transpose().context("the recording is kept, without its replay")?;
        modelled.and_then(|report| report.content_caveat).iter().for_each(print::note);
        summary.runs = session.runs()?.into_iter().map(|run| run.name).collect();
        print::either(self.json, &summary, &summary)?;
        Ok(Verdict::Fine)
    }

    fn make_room(&self) -> Result<()> {
        match fs::remove_file(&self.output) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(error).with_context(|| format!("cannot replace {}", self.output.display()))
            }
            _ => Ok(acreplay_db::remove_side_files(&self.output)?),
        }
    }

    fn summary(&self, recorded: Recorded, observed: &Observed) -> Result<Summary> {
        let Recorded { status, mut warnings, failure, .. } = recorded;
        let facts = Session::open(&self.output).and_then(|session| session.facts());
        if let Some(failure) = failure {
            let kept = facts.map_or("an unknown number".to_owned(), |it| it.datagrams.to_string());
            return Err(anyhow!(failure).context(format!(
                "the session holds {kept} of {} datagrams, and is not finished; make room and run \
                 `acreplay compact`",
                status.seen
            )));
        }
        let lost = (status.not_stored > 0).then(|| {
            let ProxyStatus { not_stored, seen, .. } = status;
            format!("{not_stored} of {seen} datagrams were forwarded but could not be stored")
        });
        let failed = observed.failure().map(|exit| format!("the client's {exit}"));
        for warning in lost.into_iter().chain(failed) {
            print::warning(&warning);
            warnings.push(warning);
        }
        Ok(Summary {
            session: self.output.display().to_string(),
            duration_s: facts?.duration.seconds(),
            totals: status.totals,
            lost_packets: report_losses(&self.output)?,
            not_stored: status.not_stored,
            client_exit_code: observed.exit.and_then(|exit| exit.code()),
            runs: Vec::new(),
            warnings,
        })
    }
}

#[derive(Serialize)]
struct Summary {
    session: String,
    duration_s: f64,
    #[serde(flatten)]
    totals: Totals,
    lost_packets: BySender,
    not_stored: u64,
    /// Of a client that ended by itself.
    client_exit_code: Option<i32>,
    runs: Vec<String>,
    warnings: Vec<String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_totals(f, &self.session, self.duration_s, self.totals, self.lost_packets)?;
        let runs = if self.runs.is_empty() { "none".to_owned() } else { self.runs.join(", ") };
        writeln!(f, "  runs         {runs}")
    }
}
