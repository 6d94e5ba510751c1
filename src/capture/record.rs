//! `acreplay record`

mod status;

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fmt, fs, io, thread};

use acreplay_db::{Session, Totals};
use acreplay_recorder::{Observer, Proxy, ProxyStatus, Recorded, Recording};
use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use self::status::StatusLine;
use super::client::{Client, Launch, Pins};
use super::{address, write_totals};
use crate::output::Output;
use crate::replay::{self, Flags};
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
        let choices = self.flags.choices();
        if !self.no_run {
            status::rehearse(&choices)?;
        }
        let interrupted = interrupt::defer()?;
        let (proxy, observer) = (Proxy::bind(self.listen, self.server)?, Observer::new());
        let listen = |at| observer.listen(at).with_context(|| format!("cannot listen on {at}"));
        let probe = self.probe.map(listen).transpose()?;

        let mut status = StatusLine::new(self.quiet, &observer);
        let address = proxy.address();
        let mut launch = Launch::new(&self.client, address);
        launch.probe = probe.as_ref().map(|probe| probe.address());
        launch.pins =
            Pins { time: choices.pin_time.flatten(), day_group: choices.pin_day_group.flatten() };
        launch.keep_stdout_clean = self.json;
        launch.status = status.bar();
        // The client goes first, so that a mistyped one leaves an earlier session as it was.
        let mut client = (!self.client.is_empty()).then(|| launch.start(&observer)).transpose()?;
        self.make_room()?;
        let recording = proxy.record(&self.output, &observer)?;
        status.bar().suspend(|| {
            launch.probe.iter().for_each(|at| print::note(format!("taking probes on {at}")));
            print::note(format!("listening on {address} for the server at {}", self.server));
        });
        if !self.no_run {
            status.model(&self.output, &choices);
        }

        watch(&recording, client.as_mut(), interrupted, &mut status);
        observer.stop_clock();
        let client_exit = client.and_then(Client::finish);
        drop(probe);
        let shown = status.close();
        let recorded = recording.finish();
        recorded.warnings.iter().skip(shown).for_each(print::warning);
        let mut summary = self.summary(recorded, client_exit)?;

        // A replay can be run again, so its failure must not cost the observed run.
        let modelled = (!self.no_run).then(|| replay::store_run(&self.output, &choices));
        let session = Session::open(&self.output)?;
        let observed = observer.store(&session, launch.observed_run())?;
        let silent = "no probe came, so there is no observed run";
        let silent = (self.probe.is_some() && observed.is_none()).then(|| silent.to_owned());
        for warning in observer.warning().into_iter().chain(silent) {
            print::warning(&warning);
            summary.warnings.push(warning);
        }
        let modelled = modelled.transpose().context("the recording is kept, without its replay")?;
        modelled.and_then(|report| report.content_caveat).iter().for_each(print::note);
        summary.runs = session.runs()?.into_iter().map(|run| run.name).collect();
        if self.json { print::json(&summary) } else { print::text(&summary) }?;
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

    fn summary(&self, recorded: Recorded, client_exit: Option<ExitStatus>) -> Result<Summary> {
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
        let failed = client_exit.filter(|exit| !exit.success());
        for warning in lost.into_iter().chain(failed.map(|exit| format!("the client's {exit}"))) {
            print::warning(&warning);
            warnings.push(warning);
        }
        Ok(Summary {
            session: self.output.display().to_string(),
            duration_s: facts?.duration.seconds(),
            totals: status.totals,
            not_stored: status.not_stored,
            client_exit_code: client_exit.and_then(|exit| exit.code()),
            runs: Vec::new(),
            warnings,
        })
    }
}

fn watch(
    recording: &Recording,
    mut client: Option<&mut Client>,
    interrupted: &AtomicBool,
    status: &mut StatusLine,
) {
    loop {
        status.show(recording);
        thread::sleep(TICK);
        let interrupted = interrupted.load(Ordering::Relaxed);
        let patience = if interrupted { LOGGING_OFF } else { Duration::ZERO };
        if client.as_mut().and_then(|client| client.wait(patience)).is_some() || interrupted {
            return;
        }
    }
}

#[derive(Serialize)]
struct Summary {
    session: String,
    duration_s: f64,
    #[serde(flatten)]
    totals: Totals,
    not_stored: u64,
    /// Of a client that ended by itself.
    client_exit_code: Option<i32>,
    runs: Vec<String>,
    warnings: Vec<String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_totals(f, &self.session, self.duration_s, self.totals)?;
        let runs = if self.runs.is_empty() { "none".to_owned() } else { self.runs.join(", ") };
        writeln!(f, "  runs         {runs}")
    }
}
