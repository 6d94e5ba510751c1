//! `acreplay check`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use acreplay_compare::check::{self, Options, Report, Shard};
use anyhow::{Result, anyhow, ensure};

use super::client::{Checked, Serving};
use crate::interrupt::{self, Scratch};
use crate::output::Output;
use crate::replay::Flags;
use crate::{Verdict, print, progress};

const FAILURES: &str = "check-failures";

/// Replay each X.scenario.toml or X.acr against the X.expect.toml beside it
///
/// Exits with 1 if an expectation does not hold, an expectation file is missing or no fixture is
/// found, and with 2 if a file cannot be used.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    acreplay check fixtures\n  \
    acreplay check fixtures/new.scenario.toml --bless\n  \
    acreplay check fixtures --shard 2/4 --junit report.xml\n  \
    acreplay check fixtures --lockstep --junit report.xml -- my-client {host} {port}")]
pub(crate) struct Args {
    /// Fixtures, or folders to search at any depth
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write missing expectation files and update what differs, keeping tolerances and comments
    #[arg(long)]
    bless: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The folder for pictures that fail, their heat maps, and a failing client's session [default:
    /// check-failures beside the JUnit file, or here for a client]
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,

    /// Check only part I of N, counted from 1
    #[arg(long, value_name = "I/N")]
    // Parsed later, so that a wrong one is reported in the JUnit file too.
    shard: Option<String>,
    /// Fixtures to check at a time [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Replace the JUnit file if it exists
    #[arg(long)]
    force: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    serving: Serving,

    #[command(flatten)]
    replay: Flags,
}

impl Args {
    fn reserve_junit(&self) -> Result<Option<Output>> {
        let Some(path) = &self.junit else { return Ok(None) };
        let is_fixture = path.is_file() && check::find(std::slice::from_ref(path)).is_ok();
        ensure!(!is_fixture, "{} belongs to a fixture; name an .xml file", path.display());
        Ok(Some(Output::new(path, self.force)?.removing_earlier()?))
    }

    /// `None` if there is no fixture.
    fn check(&self) -> Result<Option<Report>> {
        let shard = self.shard.as_deref().map(str::parse::<Shard>).transpose()?;
        let mut fixtures = check::find(&self.paths)?;
        if fixtures.is_empty() {
            return Ok(None);
        }
        if let Some(shard) = shard {
            let all = fixtures.len();
            fixtures = shard.of(fixtures);
            print::note(format!("this shard has {} of the {all} fixtures", fixtures.len()));
        }
        let mut options = Options::default();
        (options.choices, options.bless) = (self.replay.choices(), self.bless);
        options.jobs = self.jobs;
        let client = (!self.serving.client.is_empty())
            .then(|| Checked::new(&self.serving, self.replay.choices()));
        let usual = self.junit.as_ref().map(|junit| junit.with_file_name(FAILURES));
        options.failures =
            self.failures.clone().or(usual).or(client.as_ref().map(|_| FAILURES.into()));
        let interrupted = client.as_ref().map(|_| interrupt::defer()).transpose()?;
        let _scratch = Scratch::for_libraries();
        let bar = progress::bar("Checking", fixtures.len() as u64);
        let report =
            check::run_with(&fixtures, &options, client.as_ref().map(|it| it as _), || bar.inc(1))?;
        ensure!(!interrupted.is_some_and(|it| it.load(Ordering::Relaxed)), "interrupted");
        Ok(Some(report))
    }
}

fn write_junit(output: Option<Output>, report: &Report) -> Result<()> {
    let Some(output) = output else { return Ok(()) };
    let mut xml = Vec::new();
    report.write_junit(&mut xml)?;
    output.write(xml)?;
    output.commit()
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let junit = args.reserve_junit()?;
    let paths: Vec<_> = args.paths.iter().map(|path| path.display().to_string()).collect();
    let paths = paths.join(", ");
    let report = match args.check() {
        Ok(Some(report)) => report,
        Ok(None) => {
            let problem = format!("no fixtures found: no X.scenario.toml or X.acr in {paths}");
            print::error(&anyhow!("{problem}"));
            write_junit(junit, &Report::of_error(&paths, problem))?;
            return Ok(Verdict::Failed);
        }
        Err(error) => {
            write_junit(junit, &Report::of_error(&paths, format!("{error:#}")))?;
            return Err(error);
        }
    };
    write_junit(junit, &report)?;
    let checked_nothing =
        report.skipped > 0 && report.skipped == report.fixtures.len() && args.shard.is_none();
    let verdict = super::report(&report, args.json, report.failed == 0 && !checked_nothing);
    let unusable = report.fixtures.iter().find(|it| it.status == check::Status::Error);
    match unusable.and_then(|outcome| outcome.problem.as_ref()) {
        Some(problem) => Err(anyhow!("{problem}")),
        None => verdict,
    }
}
