//! `acreplay shrink`

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use acreplay_db::Session;
use acreplay_harness::{Client, Launch};
use acreplay_replayer::{Candidate, ContentOrigin, Replayer, SessionSize, Stage, TrimOptions};
use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use serde::Serialize;

use crate::interrupt::{self, Scratch};
use crate::output::{Output, cannot_write, ensure_not_input};
use crate::replay::Flags;
use crate::session::without_secrets;
use crate::{Verdict, print, progress};

const PLACEHOLDER: &str = "{}";
const POLL: Duration = Duration::from_millis(20);

/// Find the smallest session for which a command still exits 1
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay shrink evening.acr -o crash.acr -- acreplay bisect {} --judge crash --lockstep -- ./client\n  \
    acreplay shrink evening.acr -o bug.acr --anonymize -- ./still-fails.sh {}")]
pub(crate) struct Args {
    /// The session file
    session: PathBuf,

    /// The session to write. It is replaced by each smaller one that is found
    #[arg(short, long, value_name = "SESSION")]
    output: PathBuf,

    /// Replace names, chat and addresses, and leave game data out, for a bug report
    #[arg(long)]
    anonymize: bool,

    /// Stop after this many runs of the command
    #[arg(long, value_name = "N")]
    max_runs: Option<NonZeroU32>,

    /// Stop a run that takes longer, and take it as not failing
    #[arg(long, value_name = "TIME", value_parser = crate::serve::duration)]
    time_limit: Option<Duration>,

    /// Replace the output if it exists
    #[arg(long)]
    force: bool,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// The command, with {} for the session's path. Exit 1 says that the failure is still there
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,

    #[command(flatten)]
    replay: Flags,
}

#[derive(Serialize)]
struct Report {
    before: SessionSize,
    after: SessionSize,
    runs: u32,
    /// False if an interrupt or `--max-runs` ended the search.
    finished: bool,
}

struct Search<'a> {
    args: &'a Args,
    interrupted: &'static AtomicBool,
    bar: ProgressBar,
    runs: u32,
    /// The first size that failed, and the best.
    sizes: Option<(SessionSize, SessionSize)>,
    is_cut_short: bool,
}

impl Search<'_> {
    /// `None` ends the search.
    fn judge(&mut self, candidate: &Candidate<'_>) -> Result<Option<bool>> {
        let is_spent = self.args.max_runs.is_some_and(|most| self.runs >= most.get());
        self.bar.set_message(format!(
            "Run {}, {}: {}",
            self.runs + 1,
            candidate.stage,
            candidate.size
        ));
        let ran = if is_spent { None } else { Some(self.run_command(candidate.path)?) };
        // A command that was interrupted with us may have exited with anything.
        let Some((status, stderr)) = ran.filter(|_| !self.interrupted.load(Ordering::Relaxed))
        else {
            self.is_cut_short = true;
            return Ok(None);
        };
        self.runs += 1;
        let fails = status.is_some_and(|status| status.code() == Some(1));
        if candidate.stage == Stage::Checking && !fails {
            let how = status
                .map_or("passed the --time-limit".to_owned(), |it| format!("ended with {it}"));
            let which = match self.runs {
                1 if self.args.anonymize => {
                    "on the anonymized copy of the session, which has only a modelled run"
                }
                1 => "on a copy of the session that has only a modelled run",
                _ => {
                    "on its second run, so the failure does not repeat; try a client in --lockstep"
                }
            };
            let stderr = String::from_iter(stderr.iter().map(|line| format!("\n  {line}")));
            bail!("the command must exit 1, and {how} {which}{stderr}");
        }
        if fails && !(candidate.stage == Stage::Checking && self.runs == 1) {
            let output = Output::new(&self.args.output, self.args.force || self.sizes.is_some())?;
            std::fs::copy(candidate.path, output.draft())
                .with_context(|| cannot_write(&self.args.output))?;
            output.commit_session()?;
            self.sizes =
                Some((self.sizes.map_or(candidate.size, |(first, _)| first), candidate.size));
            print::note(format!(
                "run {}, {}: it still fails with {}",
                self.runs, candidate.stage, candidate.size
            ));
        }
        Ok(Some(fails))
    }

    /// Its exit status, unless it had to be stopped, and the end of its stderr.
    fn run_command(&self, session: &Path) -> Result<(Option<ExitStatus>, Vec<String>)> {
        let fill = |word: &OsString| match word.to_str() {
            Some(PLACEHOLDER) => session.into(),
            Some(text) => text.replace(PLACEHOLDER, &session.to_string_lossy()).into(),
            None => word.clone(),
        };
        let mut launch = Launch::default();
        launch.command = self.args.command.iter().map(fill).collect();
        (launch.unset, launch.unattended) = (crate::drivers::added(), true);
        let (mut command, started) = (Client::new(launch)?, Instant::now());
        command.start_alone()?;
        let is_late = || self.args.time_limit.is_some_and(|limit| started.elapsed() >= limit);
        while command.wait(POLL).is_none()
            && !is_late()
            && !self.interrupted.load(Ordering::Relaxed)
        {
            self.bar.tick();
        }
        let ended = command.finish();
        Ok((ended.exit, ended.stderr))
    }
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let has_placeholder =
        args.command.iter().any(|word| word.to_string_lossy().contains(PLACEHOLDER));
    ensure!(has_placeholder, "the command has no {{}}, which stands for the session to try");
    ensure_not_input(&args.output, &args.session)?;
    drop(Output::new(&args.output, args.force)?);
    let replayer = Replayer::for_client(
        without_secrets(Session::open(&args.session)?)?,
        &args.replay.choices(),
    )?;
    let folder = Scratch::temporary()?;
    let path = folder.path().join("candidate.acr");
    // For `acreplay check {}`.
    let _ = std::fs::copy(
        args.session.with_extension("expect.toml"),
        path.with_extension("expect.toml"),
    );

    let bar = progress::bar("", 0);
    bar.set_style(indicatif::ProgressStyle::with_template("{spinner} {msg}")?);
    let interrupted = interrupt::defer()?;
    let mut search = Search { args, interrupted, bar, runs: 0, sizes: None, is_cut_short: false };
    let (mut options, mut failure) = (TrimOptions::default(), None);
    options.anonymize = args.anonymize;
    replayer.shrink(&path, &options, &mut |it| {
        search.judge(it).map_err(|it| failure = Some(it)).ok().flatten()
    })?;
    failure.map_or(Ok(()), Err)?;

    let (before, after) = search
        .sizes
        .context("it stopped before the failure was seen twice, so nothing is written")?;
    let (shown, runs, finished) = (args.output.display(), search.runs, !search.is_cut_short);
    if replayer.content_origin() == ContentOrigin::Packed && !args.anonymize {
        print::warning(format!("{shown} holds game data and must not be published"));
    }
    let early = if finished { "" } else { "; the search was not finished" };
    let text =
        format!("Wrote {shown}: {after}\nIt began with {before}, and took {runs} runs{early}");
    print::either(args.json, &Report { before, after, runs, finished }, text)?;
    Ok(Verdict::Fine)
}
