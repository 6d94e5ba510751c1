//! `acreplay serve`

use std::ffi::OsString;
use std::net::SocketAddr;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use acreplay_db::Session;
use acreplay_harness::{Crash, LockstepReport, Plan, Served, TrafficRecorder, shot_name};
use acreplay_replayer::{Moment, MomentRange, Replayer};
use acreplay_serve::{Ending, Options, Playlist, Report, Speed, Supplied};
use acreplay_sim::parse_seconds;
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::console::Console;
use super::driving::{Driving, Request, Shooting, note_supplied, warnings};
use super::trial::ANY_PORT;
use crate::capture::{address, client};
use crate::output::{Output, cannot_write, ensure_not_input};
use crate::replay::{Flags, store_run};
use crate::{Verdict, interrupt, print, progress};

/// Play a session to a real client, as if from a live server
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  acreplay serve storm.acr --range teleport:1.. -i\n  \
    acreplay serve storm.acr --listen 0 -o seen.acr -- my-client --server {host}:{port}\n  \
    acreplay serve storm.acr --lockstep --shot-at 2m --screenshots shots -- my-client {host} {port}")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,
    /// This port and the next; 0 finds a free pair
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9000", value_parser = address::parse)]
    listen: SocketAddr,
    /// Play from A up to B, first sending the objects alive at A [default: the session's window]
    #[arg(long, value_name = "A..B")]
    range: Option<MomentRange>,
    /// How many times faster than recorded
    #[arg(long, value_name = "N", default_value = "1", conflicts_with = "lockstep")]
    speed: Speed,
    /// Do not move the player along the recorded path
    #[arg(long)]
    free_player: bool,
    /// Take commands from stdin: Enter or pause and play, speed N, quit
    #[arg(short, long, conflicts_with = "lockstep")]
    interactive: bool,
    /// Pause there until told to play; may be repeated. Implies --interactive
    #[arg(long, value_name = "MOMENT", conflicts_with = "lockstep")]
    pause_at: Vec<Moment>,
    /// Record what was served, and the client's observed run, as a new session
    #[arg(short, long, value_name = "SESSION")]
    output: Option<PathBuf>,
    /// Replace the output and the pictures if they exist
    #[arg(long)]
    force: bool,
    /// Take the client's JSON Lines probes on this UDP address [default: a free port, for a client that
    /// is started here]
    #[arg(long, value_name = "ADDR", value_parser = address::parse)]
    probe: Option<SocketAddr>,
    /// Show no status line, as for a client that draws on the terminal itself
    #[arg(short, long)]
    quiet: bool,
    /// Print the result as JSON; the client's output then goes to stderr
    #[arg(long)]
    json: bool,
    /// A client to start; {host} and {port} in its arguments are filled in
    #[arg(last = true, value_name = "CLIENT")]
    client: Vec<OsString>,
    #[command(flatten)]
    driving: Driving,

    #[command(flatten)]
    shooting: Shooting,

    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    replay: Flags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Timing (real time, such as 90s or 2ms)")]
struct Timing {
    /// Give up if no client has entered the world by then
    #[arg(long, value_name = "TIME", value_parser = duration)]
    login_limit: Option<Duration>,
    /// Give up if playing has not ended by then
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Give up on a client that sends nothing for this long [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    silence_limit: Option<Duration>,
    /// How long to wait for a client to leave portal space [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    patience: Option<Duration>,
    /// Keep the client in the world this long after the end [default: 0s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    linger: Option<Duration>,
    /// The least time between packets [default: 2ms]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    packet_gap: Option<Duration>,
}

pub(crate) fn duration(text: &str) -> Result<Duration> {
    let seconds = parse_seconds(text).or((text == "0").then_some(0.0));
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.context("expected a time with its unit, such as 90s, 3m10s or 2ms")
}

impl Args {
    fn options(&self) -> Options {
        let (mut options, timing) = (Options::default(), &self.timing);
        options.speed = self.speed;
        options.login_limit = timing.login_limit;
        options.time_limit = timing.time_limit;
        options.silence_limit = timing.silence_limit.unwrap_or(options.silence_limit);
        options.patience = timing.patience.unwrap_or(options.patience);
        options.linger = timing.linger.unwrap_or(options.linger);
        options.packet_gap = timing.packet_gap.unwrap_or(options.packet_gap);
        options
    }

    fn plan(&self, replayer: &Replayer) -> Result<Plan> {
        let mut launch = client::launch(&self.client, ProgressBar::hidden(), self.json);
        launch.probe = self.probe.or((!self.client.is_empty()).then_some(ANY_PORT));
        launch.unattended = self.is_interactive();
        let mut plan = self.driving.plan(
            &self.shooting,
            Request {
                replayer,
                choices: &self.replay.choices(),
                listen: self.listen,
                range: self.range.as_ref(),
                free_player: self.free_player,
                options: self.options(),
                launch,
            },
        )?;
        for moment in &self.pause_at {
            let (frame, Range { start, end }) = (replayer.frame_at(moment)?, &plan.frames);
            ensure!(
                plan.frames.contains(&frame),
                "--pause-at {moment} is frame {frame}, and frames {start}..{end} are served"
            );
            plan.options.pauses.push(frame);
        }
        if !plan.launch.shots.is_empty() {
            plan.launch.screenshots.get_or_insert_with(|| "screenshots".into());
        }
        Ok(plan)
    }

    fn is_interactive(&self) -> bool {
        self.interactive || !self.pause_at.is_empty()
    }
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let replayer =
        Replayer::new(progress::reading("Reading", &args.session)?, &args.replay.choices())?;
    ensure!(
        args.output.is_none() || !args.shooting.offline,
        "--offline serves nothing for -o to record"
    );
    args.output.iter().try_for_each(|path| ensure_not_input(path, &args.session))?;
    let output = args.output.as_ref().map(|path| Output::new(path, args.force)).transpose()?;
    let mut plan = args.plan(&replayer)?;
    progress::close();
    note_supplied(&plan);

    // An earlier picture must not pass for this run's.
    let folder = plan.launch.screenshots.clone().unwrap_or_default();
    let shots: Vec<_> =
        plan.launch.shots.iter().map(|it| folder.join(shot_name(*it) + ".png")).collect();
    for shot in &shots {
        Output::making_folders(shot, args.force)?.removing_earlier()?;
    }
    plan.launch
        .screenshots
        .iter()
        .try_for_each(|it| std::fs::create_dir_all(it).with_context(|| cannot_write(it)))?;
    let (frames, settings) = (plan.frames.clone(), replayer.settings());
    let status = if args.quiet { ProgressBar::hidden() } else { progress::bar("", frames.end.0) };
    status.set_style(ProgressStyle::with_template("{msg}  {wide_bar}")?);
    plan.launch.echo = client::launch(&args.client, status.clone(), args.json).echo;

    let (mut ready, interrupted) = (plan.prepare()?, interrupt::defer()?);
    let (address, source) = (ready.address(), replayer.session().facts()?.source);
    ready.traffic = output.as_ref().map(|it| TrafficRecorder::new(it.draft(), source));
    address.iter().for_each(|address| print::note(format!("listening on {address}")));
    args.probe
        .and(ready.client.probe_address())
        .iter()
        .for_each(|at| print::note(format!("taking probes on {at}")));

    let mut console = Console::open(args.is_interactive(), status);
    let served = ready.run(interrupted, &mut move |playback| console.attend(playback))?;
    progress::close();
    warnings(&served).into_iter().for_each(print::warning);
    let Served { ending, report, observed, problem, crash, lockstep, .. } = served;
    match &crash {
        // Its stderr has just been passed on.
        Some(crash) => print::warning(crash.without_stderr()),
        None => {
            observed
                .failure()
                .iter()
                .for_each(|it| print::warning(format!("the client ended with {it}")));
            problem.iter().for_each(print::warning);
        }
    }

    let mut saved = None;
    if let Some(output) = output.filter(|_| report.client.is_some()) {
        let mut choices = args.replay.choices();
        // An override names a frame of the served session, and pins may have come from its run.
        choices.override_time = None;
        (choices.pin_time, choices.pin_day_group) =
            (Some(settings.pin_time), Some(settings.pin_day_group));
        store_run(output.draft(), &choices)?;
        observed.store(&Session::open(output.draft())?)?;
        output.commit_session()?;
        saved = args.output.as_ref().map(|path| path.display().to_string());
    }

    let hooks = observed.observer.hook_totals().into_iter();
    let summary = Summary {
        address,
        range: [frames.start.0, frames.end.0],
        client_exit_code: observed.exit.and_then(|status| status.code()),
        hooks: hooks.map(|(name, count)| (name, count.into())).collect(),
        output: saved,
        supplied: plan.playlist.iter().flat_map(Playlist::supplied).collect(),
        shots: shots.iter().filter(|it| it.exists()).map(|it| it.display().to_string()).collect(),
        problem: problem
            .or(crash.as_ref().filter(|_| ending == Ending::Stuck).map(|it| it.cause.clone())),
        crash,
        lockstep,
        report,
    };
    print::either(args.json, &summary, summary.text(ending))?;
    let is_fine = matches!(ending, Ending::Played | Ending::Stopped);
    Ok(if is_fine { Verdict::Fine } else { Verdict::Failed })
}

#[derive(Serialize)]
struct Summary {
    address: Option<SocketAddr>,
    range: [u64; 2],
    #[serde(flatten)]
    report: Report,
    client_exit_code: Option<i32>,
    hooks: serde_json::Map<String, serde_json::Value>,
    output: Option<String>,
    supplied: Vec<Supplied>,
    shots: Vec<String>,
    problem: Option<String>,
    crash: Option<Crash>,
    lockstep: Option<LockstepReport>,
}

impl Summary {
    fn text(&self, ending: Ending) -> String {
        let Report { frame, messages, packets, resent, .. } = self.report;
        let [start, end] = self.range;
        let client = match (self.report.client, self.report.logged_in) {
            (None, _) => "none connected".to_owned(),
            (Some(client), false) => format!("{client}, never entered the world"),
            (Some(client), true) => client.to_string(),
        };
        let mut rows = vec![
            ("Ending", ending.to_string()),
            ("Client", client),
            ("Reached", format!("frame {frame} ({}) of {start}..{end}", frame.clock())),
            ("Sent", format!("{messages} messages in {packets} packets, {resent} of them again")),
        ];
        rows.retain(|(name, _)| self.address.is_some() || ["Ending", "Reached"].contains(name));
        rows.extend(self.shots.iter().map(|path| ("Shot", path.clone())));
        let oddities = [
            ("Resends refused", self.report.resends_refused),
            ("Waits timed out", self.report.waits_timed_out),
            ("Bad checksums", self.report.bad_checksums),
            ("Datagrams ignored", self.report.ignored),
        ];
        let oddities = oddities.into_iter().filter(|(_, count)| *count > 0);
        rows.extend(oddities.map(|(name, count)| (name, count.to_string())));
        let fired = self.hooks.iter().filter(|(_, count)| **count != 0);
        rows.extend(fired.map(|(name, count)| (name.as_str(), count.to_string())));
        rows.extend(self.output.clone().map(|path| ("Recorded", path)));
        let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        rows.iter().map(|(name, value)| format!("{name:width$}  {value}\n")).collect()
    }
}
