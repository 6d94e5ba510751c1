//! Judging another client, by what it reports and draws while the session is played to it.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use acreplay_compare::bisect::{
    CLIENT_BASELINE, Criterion, Judgement, Outcome, ScreenshotError, Screenshots, client_baseline,
};
use acreplay_compare::diff::Side;
use acreplay_db::{Run, RunOutcome, Session};
use acreplay_harness::{self as harness, Observed, Plan, Served};
use acreplay_replayer::{self as replayer, ContentChoice, MomentRange, Replayer};
use acreplay_serve::{Ending, Options, Speed};
use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use serde_json::{Map, Value, json};

use super::{Args, CannotJudge, Report, programs, repeat};
use crate::capture::{address, client};
use crate::interrupt::{self, Scratch};
use crate::print;
use crate::serve::driving::{Driving, Request, Shooting, limit_time, note_supplied, warn_of};
use crate::serve::duration;

/// Among the settings of a run, since the counts of a client that left early are not those of one
/// that stayed.
const ENDING: &str = "ending";
const ANCHOR: &str = "anchor_s";

#[derive(clap::Args)]
#[command(next_help_heading = "Another client")]
pub(super) struct Serving {
    /// Play from A up to B [default: the whole session]
    #[arg(long, value_name = "A..B", requires = "client")]
    range: Option<MomentRange>,
    /// How many times faster than recorded
    #[arg(
        long,
        value_name = "N",
        default_value = "1",
        requires = "client",
        conflicts_with = "lockstep"
    )]
    speed: Speed,
    /// Serve on this port and the next; 0 finds a free pair
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address::parse)]
    listen: SocketAddr,
    /// Take the client's probes on this UDP address
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address::parse)]
    probe: SocketAddr,
    /// Give up on a client that has not entered the world by then
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = duration)]
    login_limit: Duration,
    /// Give up on a client that has not finished by then [default: the login limit, twice the
    /// playing time and a minute]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Keep the client in the world this long after the end, as for its last screenshot
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = duration)]
    linger: Duration,
    /// How long to wait for the client to leave portal space [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    patience: Option<Duration>,

    /// The client to start; {host} and {port} in its arguments are filled in
    #[arg(last = true, value_name = "CLIENT")]
    pub(super) client: Vec<OsString>,

    #[command(flatten)]
    pub(super) driving: Driving,

    #[command(flatten)]
    shooting: Shooting,
}

/// What is played to the client and how it is started, the same on every commit.
struct Setup(Plan);

pub(super) fn step(args: &Args, session: &Session) -> Result<Report> {
    let folder = Scratch::temporary()?;
    let setup = Setup::new(args, session, folder.path())?;
    let baseline = (!args.baseline).then(|| setup.baseline(args, session)).transpose()?;
    programs::build(args)?;
    let interrupted = interrupt::defer()?;

    // Only --baseline may change the session, so trials are stored in a copy.
    let copy = folder.path().join("this-commit.acr");
    let mut original = std::fs::File::open(session.path())?;
    std::io::copy(&mut original, &mut std::fs::File::create(&copy)?)?;
    let copy = Session::open(copy)?;

    let (mut trial, run) = setup.try_client(&copy)?;
    let commit = Side::stored(copy.clone(), run.clone())?;
    let mut report = match baseline {
        Some(baseline) => {
            let [then, now] = [&baseline, &run].map(|run| run.settings.get(ENDING));
            if let Some((then, now)) = then.zip(now).filter(|(then, now)| then != now) {
                bail!(CannotJudge(format!(
                    "serving ended with {now}, and for the baseline {then}"
                )));
            }
            let anchors = [&baseline, &run].map(|run| run.settings.get(ANCHOR).cloned());
            let mut report = args.compare(&Side::stored(session.clone(), baseline)?, &commit)?;
            if let [Some(then), Some(now)] = anchors
                && then != now
                && report.judgement.verdict == Outcome::Bad
            {
                let reason = &report.judgement.reason;
                let why = format!(
                    "{reason}, but its clock began at {now} s and the baseline's at {then} s"
                );
                report.judgement = Judgement::new(Outcome::Skip, why);
            }
            report
        }
        None => {
            let has_counts = !run.hooks.is_empty();
            let hint = "the client reported no hook or wrote no PNG file; see docs/bisect.md";
            args.check_criteria(&commit, has_counts).context(hint)?;
            print::note("running the client again, to measure its own noise");
            let second = Side::stored(copy.clone(), setup.try_client(&copy)?.1)?;
            let mut report = args.compare(&commit, &second)?;
            let agrees = report.judgement.verdict == Outcome::Good;
            if !agrees {
                print::warning(format!(
                    "the client differs from itself beyond the tolerance, so a bisection may blame \
                     the wrong commit: {}. Raise the tolerance, or leave out what varies",
                    report.judgement.reason
                ));
            }
            report.judgement = store_baseline(&mut trial, &run, &copy, session)?;
            report.judgement.reason +=
                if agrees { "; two runs agree" } else { "; two runs differ" };
            report
        }
    };
    let labels = report.diff.iter_mut().flat_map(|diff| [&mut diff.a, &mut diff.b]);
    for label in labels.filter(|label| Path::new(&label.session) == copy.path()) {
        label.session = "this commit".to_owned();
    }
    ensure!(!interrupted.load(Ordering::Relaxed), "interrupted");
    Ok(report)
}

/// Stores a trial, which is `run` in `copy`, as the session's baseline.
fn store_baseline(
    trial: &mut Observed,
    run: &Run,
    copy: &Session,
    session: &Session,
) -> Result<Judgement> {
    let (mut pictures, kept) = (session.add_pictures()?, copy.pictures(run.id)?);
    for picture in &kept {
        pictures.add(&picture.name, &copy.picture(picture)?)?;
    }
    let run = store(trial, session, CLIENT_BASELINE)?;
    pictures.finish(run.id)?;
    let (name, hooks, pictures) = (run.name, run.hooks.len(), kept.len());
    let stored = format!("the baseline is run {name:?} (hooks: {hooks}, pictures: {pictures})");
    Ok(Judgement::new(Outcome::Good, stored))
}

fn store(trial: &mut Observed, session: &Session, name: &str) -> Result<Run> {
    name.clone_into(&mut trial.run.name);
    let id = match trial.store(session)? {
        Some(id) => id,
        // A client may have only pictures.
        None => session.add_run(trial.run.clone())?.finish(&RunOutcome::default())?,
    };
    session.runs()?.into_iter().find(|run| run.id == id).context("the run was not stored")
}

impl Setup {
    /// `scratch` takes the shots if no folder is given.
    fn new(args: &Args, session: &Session, scratch: &Path) -> Result<Self> {
        let serving = &args.serving;
        ensure!(session.facts()?.finished, "the session is unfinished; run `acreplay compact`");
        // The client brings its own DATs, so ours are no reason to refuse.
        let mut choices = args.replay.choices();
        let replayer = match Replayer::new(session.clone(), &choices) {
            Err(replayer::Error::NeedsDats { .. }) => {
                choices.content = ContentChoice::BuiltIn;
                Replayer::new(session.clone(), &choices)
            }
            replayer => replayer,
        }?;
        let mut launch = client::launch(&serving.client, ProgressBar::hidden(), true);
        (launch.probe, launch.unattended) = (Some(serving.probe), true);
        let mut options = Options::default();
        (options.speed, options.linger) = (serving.speed, serving.linger);
        (options.login_limit, options.time_limit) = (Some(serving.login_limit), serving.time_limit);
        options.patience = serving.patience.unwrap_or(options.patience);
        let mut plan = serving.driving.plan(
            &serving.shooting,
            Request {
                replayer: &replayer,
                choices: &args.replay.choices(),
                listen: serving.listen,
                range: serving.range.as_ref(),
                free_player: false,
                options,
                launch,
            },
        )?;
        limit_time(&mut plan);
        note_supplied(&plan);
        if !plan.launch.shots.is_empty() {
            plan.launch.screenshots.get_or_insert_with(|| scratch.join("shots"));
        }
        Ok(Self(plan))
    }

    /// Counts and pictures taken under other conditions say nothing of a commit.
    fn conditions(&self) -> Map<String, Value> {
        let Plan { frames, options, launch, lockstep, playlist, .. } = &self.0;
        let conditions = [
            ("range", json!(format!("{}..{}", frames.start, frames.end))),
            ("speed", json!(options.speed.factor())),
            ("pin_time", json!(launch.pin_time)),
            ("pin_day_group", json!(launch.pin_day_group)),
            ("lockstep", json!(lockstep.map(|_| true))),
            ("offline", json!(playlist.is_none().then_some(true))),
            ("patience", json!(lockstep.map(|_| options.patience.as_secs_f64()))),
            ("shots", json!(Some(&launch.shots).filter(|shots| !shots.is_empty()))),
        ];
        conditions.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    fn baseline(&self, args: &Args, session: &Session) -> Result<Run> {
        let run = client_baseline(session)?.with_context(|| args.no_baseline())?;
        for (name, now) in self.conditions() {
            let then = run.settings.get(&name).unwrap_or(&Value::Null);
            ensure!(*then == now, "not comparable: the baseline's {name} was {then} and is {now}");
        }
        let side = Side::stored(session.clone(), run.clone())?;
        args.check_criteria(&side, !run.hooks.is_empty())?;
        let needs_pictures =
            args.judge.contains(&Criterion::Pictures) && !side.pictures()?.is_empty();
        ensure!(
            self.0.launch.screenshots.is_some() || !needs_pictures,
            "the baseline has pictures; pass --screenshots DIR, or --judge counts"
        );
        Ok(run)
    }

    /// Plays to the client once, and stores its run and its screenshots in `copy`.
    fn try_client(&self, copy: &Session) -> Result<(Observed, Run)> {
        let screenshots =
            self.0.launch.screenshots.as_deref().map(Screenshots::watch).transpose()?;
        let mut trial = self.play()?;
        let mut pictures = copy.add_pictures()?;
        match screenshots.map(|screenshots| screenshots.gather(&mut pictures)) {
            Some(Err(ScreenshotError::Picture(error))) => bail!(CannotJudge(error.to_string())),
            gathered => gathered.transpose()?,
        };
        let run = store(&mut trial, copy, "trial")?;
        pictures.finish(run.id)?;
        Ok((trial, run))
    }

    fn play(&self) -> Result<Observed> {
        let served = self.0.prepare()?.run(interrupt::defer()?, &mut |_| {});
        if let Err(error @ (harness::Error::Start(..) | harness::Error::Outside(_))) = served {
            bail!(CannotJudge(format!("{:#}", anyhow::Error::from(error))));
        }
        served.iter().for_each(warn_of);
        let Served { ending, report, mut observed, problem, lockstep, .. } = served?;
        ensure!(ending != Ending::Stopped, "interrupted");
        let crash = observed.failure();
        let why = crash.map_or(ending.to_string(), |status| format!("it ended with {status}"));
        let why = problem.map_or(why.clone(), |problem| format!("{why}: {problem}"));
        if !report.logged_in {
            bail!(CannotJudge(format!("the client never entered the world: {why}")));
        }
        if self.0.playlist.is_some() && !report.left_loading_screen {
            bail!(CannotJudge(format!("the client never left its loading screen: {why}")));
        }
        if ending != Ending::Played && (ending != Ending::ClientLeft || crash.is_some()) {
            bail!(CannotJudge(format!("the client got as far as frame {}: {why}", report.frame)));
        }
        observed.run.settings.extend(self.conditions());
        observed.run.settings.insert(ENDING.to_owned(), json!(ending));
        observed.run.settings.extend(lockstep.map(|it| (ANCHOR.to_owned(), json!(it.anchor_s))));
        observed.run.settings.insert(repeat::FLAGS.to_owned(), repeat::given()?.into());
        Ok(observed)
    }
}
