//! `acreplay bisect`

mod client;
mod programs;
mod repeat;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use acreplay_compare::bisect::{Criterion, Judgement, Outcome, client_baseline, store_baseline};
use acreplay_compare::diff::{Diff, Side};
use acreplay_db::{RunSource, Session};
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
    /// What can make a commit bad; events is any difference between modelled runs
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
        _ => bail!("expected counts, pictures or events, with commas between them"),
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
}

impl Report {
    fn new(verdict: Outcome, reason: impl ToString) -> Self {
        Self { judgement: Judgement::new(verdict, reason), diff: None }
    }

    /// Gives the exit code, which a closed pipe must not change.
    fn print(&self, json: bool) -> u8 {
        let Judgement { verdict, reason, .. } = &self.judgement;
        let details = self.diff.as_ref().filter(|diff| !diff.identical);
        let details = details.map(|diff| format!("{diff}\n")).unwrap_or_default();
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
        let repeats = !self.baseline && !self.serving.client.is_empty();
        let baseline = repeats
            .then(|| anyhow::Ok(client_baseline(&Session::open(&self.session)?)?))
            .transpose()?;
        repeat::completed(
            baseline.flatten().as_ref().and_then(|run| run.settings.get(repeat::FLAGS)),
        )
    }

    /// Whatever can be refused is refused before the build, which may take minutes.
    fn step(&self) -> Result<u8> {
        let page = self.comparing.reserve_page(&[&self.session])?;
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
        report.diff.as_ref().map(|diff| page.write(diff)).transpose()?;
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
            _ => baseline.is_modelled(),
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
        Ok(Report { judgement: Judgement::of(&diff, &self.judge), diff: Some(diff) })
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
