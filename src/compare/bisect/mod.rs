//! `acreplay bisect`

mod client;
mod programs;
mod repeat;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use acreplay_compare::bisect::{
    Criterion, FrameTimes, Judgement, Outcome, client_baseline, store_baseline,
};
use acreplay_compare::diff::{Diff, Side};
use acreplay_db::{Run, RunSource, Session};
use acreplay_harness::Crash;
use acreplay_replayer::state::StateComparison;
use acreplay_replayer::{self as replayer, Replayer};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::flags::Comparing;
use crate::replay::Flags;
use crate::{Verdict, print, progress};

/// From here up `git bisect run` stops. Any lower code would be taken as a verdict on the commit.
const ABORT: u8 = 128;

/// Judge one commit for `git bisect run`: exit 0 good, 1 bad, 125 cannot be judged, 128 stop
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    git bisect run acreplay bisect ../storm.acr --build 'make dats' --dats out\n  \
    git bisect run acreplay bisect ../storm.acr --build 'cargo build' --acreplay target/debug/acreplay\n  \
    acreplay bisect ../storm.acr --baseline --build make --screenshots shots -- ./client\n  \
    git bisect run acreplay bisect ../storm.acr --build make --screenshots shots -- ./client")]
pub(crate) struct Args {
    /// The session file. Keep it outside the repository
    session: PathBuf,
    /// A shell command to run first. If it fails, the commit cannot be judged
    #[arg(long, value_name = "CMD")]
    build: Option<String>,
    /// Store this commit's result in the session as the good one
    #[arg(long)]
    baseline: bool,
    /// What can make a commit bad: counts, pictures, events (any difference between modelled runs),
    /// and for a client state, frame-times and crash
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = criterion)]
    #[arg(default_value = "counts,pictures")]
    judge: Vec<Criterion>,
    /// Leave the judging to this build of acreplay
    #[arg(long, value_name = "PROGRAM", conflicts_with = "client")]
    acreplay: Option<PathBuf>,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    serving: client::Serving,
    #[command(flatten)]
    replay: Flags,
}

fn criterion(text: &str) -> Result<Criterion> {
    Ok(match text.trim().to_ascii_lowercase().as_str() {
        "counts" => Criterion::Counts,
        "pictures" => Criterion::Pictures,
        "events" => Criterion::Events,
        "state" => Criterion::State,
        "frame-times" | "frame_times" => Criterion::FrameTimes,
        "crash" => Criterion::Crash,
        _ => bail!(
            "expected counts, pictures, events, state, frame-times or crash, with commas between them"
        ),
    })
}

/// Carried as an error, since it can turn up anywhere: the fault is the commit's and not the user's.
#[derive(Debug, derive_more::Display)]
struct CannotJudge(String);

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    judgement: Judgement,
    diff: Option<Diff>,
    state: Option<StateComparison>,
    frame_times: Option<FrameTimes>,
    crash: Option<Crash>,
}

impl Report {
    fn new(verdict: Outcome, reason: impl ToString) -> Self {
        Self {
            judgement: Judgement::new(verdict, reason),
            diff: None,
            state: None,
            frame_times: None,
            crash: None,
        }
    }

    /// Gives the exit code, which a closed pipe must not change.
    fn print(&self, json: bool) -> u8 {
        let Judgement { verdict, reason, .. } = &self.judgement;
        let details = self.diff.as_ref().filter(|diff| !diff.identical);
        let mut details = details.map(|diff| format!("{diff}\n")).unwrap_or_default();
        details.extend(self.state.iter().flat_map(|it| &it.difference).map(|it| format!("{it}\n")));
        details.extend(self.crash.as_ref().map(|crash| format!("{crash}\n\n")));
        let word = format!("{verdict:?}").to_lowercase();
        let _ = print::either(json, self, format!("{details}{word}: {reason}"));
        verdict.exit_code()
    }
}

pub(crate) fn run(args: &Args) -> Verdict {
    Verdict::Exit(exit_code(|| args.completed()?.step(), args.comparing.json))
}

fn exit_code(step: impl FnOnce() -> Result<u8>, json: bool) -> u8 {
    match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => match error.downcast_ref::<CannotJudge>() {
            Some(why) => Report::new(Outcome::Skip, why).print(json),
            None => {
                print::error(&error);
                ABORT
            }
        },
        // The panic has been printed already.
        Err(_) => ABORT,
    }
}

impl Args {
    fn completed(&self) -> Result<Self> {
        if self.baseline {
            return repeat::completed(None);
        }
        let session = Session::open(&self.session)?;
        let has_flags = |run: &Run| {
            run.source == RunSource::Modelled && run.summary.contains_key(repeat::FLAGS)
        };
        let baseline = match self.serving.client.is_empty() {
            true => session.runs()?.into_iter().rfind(has_flags),
            false => client_baseline(&session)?,
        };
        repeat::completed(baseline.as_ref().and_then(|run| run.summary.get(repeat::FLAGS)))
    }

    fn judges(&self, criterion: Criterion) -> bool {
        self.judge.contains(&criterion)
    }

    /// Whatever can be refused is refused before the build, which may take minutes.
    fn step(&self) -> Result<u8> {
        let needs_client =
            [Criterion::State, Criterion::FrameTimes, Criterion::Crash].map(|it| self.judges(it));
        ensure!(
            !(self.serving.client.is_empty() && needs_client.contains(&true)),
            "--judge state, frame-times and crash are for a client; give its command after `--`"
        );
        // The page only illustrates the verdict, so trouble with it must not end a bisection.
        let no_page =
            |error: anyhow::Error| print::warning(format!("no page is written: {error:#}"));
        let page =
            self.comparing.reserve_page(&[&self.session]).map_err(no_page).unwrap_or_default();
        // A bar would be in the way of a client's output.
        let session = match self.serving.client.is_empty() {
            true => progress::reading("Replaying", &self.session)?,
            false => Session::open(&self.session)?,
        };
        let report = if !self.serving.client.is_empty() {
            client::step(self, &session)?
        } else {
            let has_run = session.runs()?.iter().any(|run| run.source == RunSource::Modelled);
            ensure!(has_run || self.baseline, self.no_baseline());
            if let Some(code) = programs::build_and_hand_over(self)? {
                return Ok(code);
            }
            self.replay_step(session)?
        };
        report.diff.as_ref().map_or(Ok(()), |diff| page.write(diff)).unwrap_or_else(no_page);
        Ok(report.print(self.comparing.json))
    }

    fn no_baseline(&self) -> String {
        let session = self.session.display();
        format!("{session} has no baseline; run this command with --baseline on a good commit")
    }

    fn replay_step(&self, session: Session) -> Result<Report> {
        let replayer = match Replayer::new(session.clone(), &self.replay.choices()) {
            Err(error @ replayer::Error::Dats(_)) => {
                bail!(CannotJudge(format!("{:#}", anyhow::Error::from(error))))
            }
            replayer => replayer?,
        };
        if self.baseline {
            let (run, pictures) = store_baseline(&replayer, self.comparing.backend)?;
            session.annotate_run(
                &run,
                [(repeat::FLAGS.to_owned(), repeat::given()?.into())].into_iter().collect(),
            )?;
            let stored = format!("the baseline is run {:?} (pictures: {pictures})", run.name);
            return Ok(Report::new(Outcome::Good, stored));
        }
        let run = Side::stored_run_for(&replayer)?.with_context(|| self.no_baseline())?;
        let baseline = Side::stored(session, run)?;
        self.check_criteria(&baseline, true)?;
        self.compare(&baseline, &Side::replay(replayer))
    }

    /// A step that had nothing to judge would call every commit good.
    fn check_criteria(&self, baseline: &Side, has_counts: bool) -> Result<()> {
        let has_pictures = !baseline.pictures()?.is_empty();
        let is_usable = |criterion: &Criterion| match criterion {
            Criterion::Counts => has_counts,
            Criterion::Pictures => has_pictures,
            Criterion::Events => baseline.is_modelled(),
            _ => true,
        };
        ensure!(
            self.judge.iter().any(is_usable),
            "the baseline ({}) has nothing that --judge names; `render --save` keeps pictures of a \
             replay, and --screenshots those of a client",
            baseline.label()
        );
        Ok(())
    }

    fn compare(&self, baseline: &Side, commit: &Side) -> Result<Report> {
        let mut options = self.comparing.options();
        options.no_pictures = !self.judge.contains(&Criterion::Pictures);
        let diff = Diff::of(baseline, commit, &options)?;
        let Judgement { verdict, reason, .. } = Judgement::of(&diff, &self.judge);
        Ok(Report { diff: Some(diff), ..Report::new(verdict, reason) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_or_a_broken_pipe_is_no_verdict() {
        assert_eq!(exit_code(|| panic!("a planted fault"), false), ABORT);
        let broken = std::io::Error::from(std::io::ErrorKind::BrokenPipe);
        assert_eq!(exit_code(|| Err(broken.into()), false), ABORT);
    }
}
