//! One unattended run of a client, stored in a copy of the session. `check` and `bisect` judge it.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use acreplay_compare::bisect::{ScreenshotError, Screenshots};
use acreplay_db::{Run, RunOutcome, Session};
use acreplay_harness::{Crash, Observed, Plan, Served};
use acreplay_serve::{Ending, Options};
use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use super::driving::warnings;
use super::duration;
use crate::interrupt;

/// Among the settings of a run, since the counts of a client that left early are not those of one
/// that stayed.
pub(crate) const ENDING: &str = "ending";
pub(crate) const ANCHOR: &str = "anchor_s";
/// In a run's summary: it never came out of its last teleport.
pub(crate) const IN_PORTAL_SPACE: &str = "in_portal_space";
/// Loopback, on a free port.
pub(crate) const ANY_PORT: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 0);

#[derive(clap::Args)]
#[command(next_help_heading = "Another client")]
pub(crate) struct Limits {
    /// Give up on a client that has not entered the world by then
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = duration)]
    login_limit: Duration,

    /// Give up on a client that has not finished by then [default: the login limit, twice the
    /// playing time and a minute]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,

    /// Take a client that sends nothing for this long as hung [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    silence_limit: Option<Duration>,

    /// Keep the client in the world this long after the end, as for its last screenshot
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = duration)]
    linger: Duration,

    /// How long to wait for the client to leave portal space [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    patience: Option<Duration>,
}

impl Limits {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.login_limit, options.time_limit) = (Some(self.login_limit), self.time_limit);
        options.silence_limit = self.silence_limit.unwrap_or(options.silence_limit);
        (options.linger, options.patience) =
            (self.linger, self.patience.unwrap_or(options.patience));
        options
    }
}

pub(crate) struct Trial {
    pub(crate) run: Run,
    pub(crate) served: Served,
    /// Why nothing of it can be judged.
    pub(crate) failure: Option<String>,
    /// Why a picture is missing, if nothing else is wrong.
    pub(crate) no_picture: Option<String>,
    pub(crate) warnings: Vec<String>,
}

/// Only `bisect --baseline` may change a session, so trials are stored in a copy.
pub(crate) fn copy_of(session: &Session, copy: &Path) -> Result<Session> {
    ensure!(session.facts()?.finished, "the session is unfinished; run `acreplay compact`");
    std::io::copy(&mut std::fs::File::open(session.path())?, &mut std::fs::File::create(copy)?)?;
    Ok(Session::open(copy)?)
}

/// Counts and pictures taken under other conditions cannot be compared.
pub(crate) fn conditions(plan: &Plan) -> Map<String, Value> {
    let Plan { frames, options, launch, lockstep, playlist, .. } = plan;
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

impl Trial {
    /// Plays to the client once, and stores its run and its screenshots in `copy`.
    pub(crate) fn play(plan: &Plan, copy: &Session) -> Result<Self> {
        let screenshots = plan.launch.screenshots.as_deref().map(Screenshots::watch).transpose()?;
        let mut served = plan.prepare()?.run(interrupt::defer()?, &mut |_| {})?;
        ensure!(served.ending != Ending::Stopped, "interrupted");
        let mut no_picture = served.problem.clone().filter(|_| served.lacks_shot);
        let mut pictures = copy.add_pictures()?;
        match screenshots.map(|screenshots| screenshots.gather(&mut pictures)) {
            Some(Err(ScreenshotError::Picture(error))) => no_picture = Some(error.to_string()),
            gathered => _ = gathered.transpose()?,
        };
        let settings = &mut served.observed.run.settings;
        settings.extend(conditions(plan));
        settings.insert(ENDING.to_owned(), json!(served.ending));
        settings.extend(served.lockstep.as_ref().map(|it| (ANCHOR.to_owned(), json!(it.anchor_s))));
        let run = store(&mut served.observed, copy, "trial")?;
        pictures.finish(run.id)?;
        let (failure, warnings) = (failure(plan, &served), warnings(&served));
        Ok(Self { run, served, failure, no_picture, warnings })
    }
}

fn failure(plan: &Plan, served: &Served) -> Option<String> {
    let Served { ending, report, observed, problem, crash, .. } = served;
    let status = observed.failure();
    let why = status.map_or(ending.to_string(), |status| format!("it ended with {status}"));
    let why = problem.as_ref().map_or(why.clone(), |problem| format!("{why}: {problem}"));
    let how_far = match ending {
        _ if !report.logged_in => "never entered the world".to_owned(),
        _ if plan.playlist.is_some() && !report.left_loading_screen => {
            "never left its loading screen".to_owned()
        }
        _ if crash.is_some() => return crash.as_ref().map(Crash::to_string),
        Ending::Played => return None,
        _ if served.lacks_shot || *ending == Ending::ClientLeft && status.is_none() => return None,
        _ => format!("got as far as frame {}", report.frame),
    };
    let stderr = observed.stderr.iter().map(|line| format!("\n    {line}")).collect::<String>();
    let title = if stderr.is_empty() { "" } else { "\n  the end of its stderr:" };
    Some(format!("the client {how_far}: {why}{title}{stderr}"))
}

pub(crate) fn store(observed: &mut Observed, session: &Session, name: &str) -> Result<Run> {
    name.clone_into(&mut observed.run.name);
    let id = match observed.store(session)? {
        Some(id) => id,
        // A client may have only pictures.
        None => session.add_run(observed.run.clone())?.finish(&RunOutcome::default())?,
    };
    session.runs()?.into_iter().find(|run| run.id == id).context("the run was not stored")
}
