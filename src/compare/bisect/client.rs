//! Judging another client, by what it reports and draws while the session is played to it.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::Ordering;

use acreplay_compare::bisect::{
    CLIENT_BASELINE, ClientJudge, ClientRun, Criterion, FrameTimeGate, Judgement, Noise, Outcome,
    Verdict, client_baseline,
};
use acreplay_compare::diff::Side;
use acreplay_db::Session;
use acreplay_harness::{self as harness, Plan, free_processor_share};
use acreplay_replayer::{MomentRange, Percentiles, Replayer};
use acreplay_serve::Speed;
use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::{Args, CannotJudge, Report, programs, repeat};
use crate::capture::{address, client};
use crate::flags::share;
use crate::interrupt::{self, Scratch};
use crate::print;
use crate::serve::driving::{Driving, Request, Shooting, limit_time, note_supplied};
use crate::serve::trial::{self, ANCHOR, ENDING, IN_PORTAL_SPACE, Limits, Trial};

/// In a baseline's summary.
const NOISE: &str = "noise";
/// How often a client with noise runs for a baseline, and at most for a step.
const NOISY_RUNS: usize = 3;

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

    /// Run the client N times [default: 3 for a baseline, and up to 3 for a step that differs; in
    /// lockstep, 2 and 1]
    #[arg(long, value_name = "N", requires = "client")]
    runs: Option<NonZeroUsize>,

    /// How much slower than the baseline's a percentile of the frame times may be
    #[arg(long, value_name = "PERCENT", default_value = "20", value_parser = share)]
    frame_time_tolerance: f64,

    /// The percentiles of the frame times that are judged
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "p50,p95,p99")]
    #[arg(value_parser = Percentiles::NAMES)]
    percentiles: Vec<String>,

    /// Serve on this port and the next; 0 finds a free pair
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address::parse)]
    listen: SocketAddr,

    /// Take the client's probes on this UDP address
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address::parse)]
    probe: SocketAddr,

    /// The client to start; {host} and {port} in its arguments are filled in
    #[arg(last = true, value_name = "CLIENT")]
    pub(super) client: Vec<OsString>,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    pub(super) driving: Driving,

    #[command(flatten)]
    shooting: Shooting,
}

struct Step<'a> {
    args: &'a Args,
    session: &'a Session,
    /// What is played to the client and how it is started, the same on every commit.
    plan: Plan,
    judge: ClientJudge<'a>,
    /// Takes the runs of this commit.
    copy: Session,
}

pub(super) fn step(args: &Args, session: &Session) -> Result<Report> {
    let (folder, serving) = (Scratch::temporary()?, &args.serving);
    let copy = trial::copy_of(session, &folder.path().join("this-commit.acr"))?;
    let model = Replayer::for_client(session.clone(), &args.replay.choices())?;
    let gate = FrameTimeGate {
        percentiles: serving.percentiles.clone(),
        tolerance: serving.frame_time_tolerance,
    };
    let judge = ClientJudge {
        criteria: &args.judge,
        options: args.comparing.options(),
        gate,
        model: &model,
    };
    let step = Step { args, session, plan: plan(args, &model, folder.path())?, judge, copy };
    let baseline = if args.baseline { None } else { step.baseline()? };
    programs::build(args)?;
    let interrupted = interrupt::defer()?;
    let mut report =
        if args.baseline { step.store_baseline()? } else { step.judge(baseline.as_ref())? };
    let labels = report.diff.iter_mut().flat_map(|diff| [&mut diff.a, &mut diff.b]);
    for label in labels.filter(|label| Path::new(&label.session) == step.copy.path()) {
        label.session = "this commit".to_owned();
    }
    ensure!(!interrupted.load(Ordering::Relaxed), "interrupted");
    Ok(report)
}

/// `scratch` takes the shots if no folder is given.
fn plan(args: &Args, replayer: &Replayer, scratch: &Path) -> Result<Plan> {
    let serving = &args.serving;
    let mut launch = client::launch(&serving.client, ProgressBar::hidden(), true);
    (launch.probe, launch.unattended) = (Some(serving.probe), true);
    let mut options = serving.limits.options();
    options.speed = serving.speed;
    let (choices, listen, range) = (&args.replay.choices(), serving.listen, serving.range.as_ref());
    let request = Request { replayer, choices, listen, range, free_player: false, options, launch };
    let mut plan = serving.driving.plan(&serving.shooting, request)?;
    plan.lockstep.iter_mut().for_each(|it| it.draws_all |= args.judges(Criterion::FrameTimes));
    limit_time(&mut plan);
    note_supplied(&plan);
    if !plan.launch.shots.is_empty() {
        plan.launch.screenshots.get_or_insert_with(|| scratch.join("shots"));
    }
    Ok(plan)
}

impl From<Verdict> for Report {
    fn from(Verdict { judgement, diff, state, frame_times, .. }: Verdict) -> Self {
        Self { judgement, diff, state, frame_times, crash: None }
    }
}

impl Step<'_> {
    /// Real time is noisy, and frame times are real time even in lockstep.
    fn is_noisy(&self) -> bool {
        self.plan.lockstep.is_none() || self.args.judges(Criterion::FrameTimes)
    }

    /// `None` if there is none, and all that is judged can do without.
    fn baseline(&self) -> Result<Option<(ClientRun, Noise)>> {
        let args = self.args;
        let Some(run) = client_baseline(self.session)? else {
            ensure!(
                args.judge.iter().all(|it| matches!(it, Criterion::State | Criterion::Crash)),
                args.no_baseline()
            );
            return Ok(None);
        };
        for (name, now) in trial::conditions(&self.plan) {
            let then = run.settings.get(&name).unwrap_or(&Value::Null);
            ensure!(*then == now, "not comparable: the baseline's {name} was {then} and is {now}");
        }
        let noise = run.summary.get(NOISE).and_then(|it| serde_json::from_value(it.clone()).ok());
        let baseline = ClientRun { session: self.session.clone(), run };
        let has_pictures = self.check_usable(&baseline)?;
        ensure!(
            self.plan.launch.screenshots.is_some()
                || !(has_pictures && args.judges(Criterion::Pictures)),
            "the baseline has pictures; pass --screenshots DIR, or --judge counts"
        );
        Ok(Some((baseline, noise.unwrap_or_default())))
    }

    /// Refuses a baseline that lacks what is judged. Says whether it has pictures.
    fn check_usable(&self, baseline: &ClientRun) -> Result<bool> {
        if let Some(why) = self.judge.lacks(baseline)? {
            bail!("the baseline lacks what --judge names: {why}");
        }
        let side = Side::stored(baseline.session.clone(), baseline.run.clone())?;
        let hint = "the client reported no hook or wrote no PNG file; see docs/bisect.md";
        self.args.check_criteria(&side, !baseline.run.hooks.is_empty()).context(hint)?;
        Ok(!side.pictures()?.is_empty())
    }

    /// One run, which may have crashed.
    fn play(&self) -> Result<(Trial, ClientRun)> {
        let free_share = self.args.judges(Criterion::FrameTimes).then(free_processor_share);
        let trial =
            Trial::play(&self.plan, &self.copy).map_err(|error| match error.downcast_ref() {
                Some(harness::Error::Start(..) | harness::Error::Outside(_)) => {
                    anyhow::anyhow!(CannotJudge(format!("{error:#}")))
                }
                _ => error,
            })?;
        trial.warnings.iter().for_each(print::warning);
        let mut run = trial.run.clone();
        run.summary
            .extend(free_share.map(|share| (ClientRun::FREE_SHARE.to_owned(), json!(share))));
        run.summary.insert(IN_PORTAL_SPACE.to_owned(), trial.served.report.in_portal_space.into());
        Ok((trial, ClientRun { session: self.copy.clone(), run }))
    }

    /// The verdict on a run that did not come to its end, if it did not.
    fn failed(&self, trial: &Trial, baseline: Option<&ClientRun>) -> Option<Report> {
        let (crash, report) = (trial.served.crash.clone(), &trial.served.report);
        let is_judged = self.args.judges(Criterion::Crash) && !self.args.baseline;
        let verdict = if is_judged { Outcome::Bad } else { Outcome::Skip };
        let setting = |run: &acreplay_db::Run| run.settings.get(ENDING).cloned();
        let endings = baseline.and_then(|it| setting(&it.run)).zip(setting(&trial.run));
        let came_out =
            baseline.is_some_and(|it| it.run.summary.get(IN_PORTAL_SPACE) == Some(&json!(false)));
        let no_picture =
            trial.no_picture.as_ref().filter(|_| self.args.judges(Criterion::Pictures));
        let (verdict, reason) = match (&crash, trial.failure.as_ref().or(no_picture), endings) {
            (Some(crash), ..) if is_judged => (verdict, crash.headline()),
            (_, Some(failure), _) => (Outcome::Skip, failure.lines().next()?.to_owned()),
            (.., Some((then, now))) if then != now && !trial.served.lacks_shot => {
                (Outcome::Skip, format!("serving ended with {now}, and for the baseline {then}"))
            }
            _ if is_judged && came_out && report.in_portal_space => (
                verdict,
                "the client hung in the portal space of its last teleport, which the baseline left"
                    .to_owned(),
            ),
            _ if is_judged
                && baseline.is_none()
                && trial.served.ending == acreplay_serve::Ending::ClientLeft =>
            {
                (
                    Outcome::Skip,
                    format!("the client left on frame {}, before the end", report.frame),
                )
            }
            _ => return None,
        };
        Some(Report { crash, ..Report::new(verdict, reason) })
    }

    fn judge(&self, baseline: Option<&(ClientRun, Noise)>) -> Result<Report> {
        let (given, mut runs) = (self.args.serving.runs.map(usize::from), Vec::new());
        let most = given.unwrap_or(if self.is_noisy() { NOISY_RUNS } else { 1 });
        loop {
            let (trial, run) = self.play()?;
            if let Some(report) = self.failed(&trial, baseline.map(|(run, _)| run)) {
                return Ok(report);
            }
            runs.push(run);
            if given.is_some_and(|given| runs.len() < given) {
                continue;
            }
            let mut verdict = self.judge.judge(baseline.map(|(run, noise)| (run, noise)), &runs)?;
            if verdict.needs_repeat && runs.len() < most {
                print::note(
                    "it differs from the baseline, so it runs again to tell that from noise",
                );
                continue;
            }
            let anchors = baseline
                .and_then(|(it, _)| it.run.settings.get(ANCHOR))
                .zip(trial.run.settings.get(ANCHOR));
            if let Some((then, now)) = anchors.filter(|(then, now)| then != now)
                && verdict.judgement.verdict == Outcome::Bad
            {
                let reason = &verdict.judgement.reason;
                let why = format!(
                    "{reason}, but its clock began at {now} s and the baseline's at {then} s"
                );
                verdict.judgement = Judgement::new(Outcome::Skip, why);
            }
            return Ok(verdict.into());
        }
    }

    fn store_baseline(&self) -> Result<Report> {
        let count = self
            .args
            .serving
            .runs
            .map_or(if self.is_noisy() { NOISY_RUNS } else { 2 }, usize::from);
        let mut trials = Vec::new();
        while trials.len() < count {
            if !trials.is_empty() {
                print::note("running the client again, to measure its own noise");
            }
            let (trial, run) = self.play()?;
            if let Some(report) = self.failed(&trial, None) {
                return Ok(report);
            }
            self.check_usable(&run)?;
            trials.push((run.frame_times()?.map_or(0.0, |it| it.p95), trial, run));
        }
        // One slow run must not become the measure of the others.
        if self.args.judges(Criterion::FrameTimes) {
            trials.sort_by(|a, b| a.0.total_cmp(&b.0));
            trials.swap(0, (count - 1) / 2);
        }
        let runs = Vec::from_iter(trials.iter().map(|(.., run)| run.clone()));
        if let Some(difference) = self.judge.state(&runs[0])?.and_then(|state| state.difference) {
            let first = difference.headline();
            print::note(format!(
                "steps will excuse where the baseline differs from the model, as on frame {}: {first}",
                difference.frame
            ));
        }
        let against_first =
            |run| self.judge.judge(Some((&runs[0], &Noise::default())), std::slice::from_ref(run));
        let verdicts = runs[1..].iter().map(against_first).collect::<Result<Vec<_>, _>>()?;
        let worst =
            verdicts.into_iter().rev().max_by_key(|it| it.judgement.verdict != Outcome::Good);
        let mut report = worst.map_or(Report::new(Outcome::Good, ""), Report::from);
        let agrees = report.judgement.verdict == Outcome::Good;
        if !agrees {
            print::warning(format!(
                "the client differs from itself beyond the tolerance, so steps may stay unclear: {}. \
                 Raise the tolerance, or leave out what varies",
                report.judgement.reason
            ));
        }
        let stored = self.store(&mut trials[0].1, &runs[0], &self.judge.noise(&runs)?)?;
        let runs = if count == 2 { "two".to_owned() } else { count.to_string() };
        let agreement = match (count, agrees) {
            (1, _) => "its noise is unknown".to_owned(),
            (_, true) => format!("{runs} runs agree"),
            (_, false) => format!("{runs} runs differ"),
        };
        report.judgement = Judgement::new(Outcome::Good, format!("{stored}; {agreement}"));
        Ok(report)
    }

    fn store(&self, trial: &mut Trial, first: &ClientRun, noise: &Noise) -> Result<String> {
        let (mut pictures, kept) =
            (self.session.add_pictures()?, self.copy.pictures(first.run.id)?);
        for picture in &kept {
            pictures.add(&picture.name, &self.copy.picture(picture)?)?;
        }
        let run = trial::store(&mut trial.served.observed, self.session, CLIENT_BASELINE)?;
        pictures.finish(run.id)?;
        let mut summary = first.run.summary.clone();
        summary.extend([
            (NOISE.to_owned(), json!(noise)),
            (repeat::FLAGS.to_owned(), repeat::given()?.into()),
        ]);
        self.session.annotate_run(&run, summary)?;
        let (name, hooks, pictures) = (run.name, run.hooks.len(), kept.len());
        Ok(format!("the baseline is run {name:?} (hooks: {hooks}, pictures: {pictures})"))
    }
}
