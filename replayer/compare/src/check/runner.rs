//! Checks fixtures, several at a time.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use acreplay_replayer::Choices;

use super::fixture::Fixture;
use super::report::{Outcome, Report, Status};
use super::trial::check;
use super::{Client, Error, Result};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// They outrank the settings of every file.
    pub choices: Choices,
    /// Rewrite the expectations that do not hold, and write the files that are missing.
    pub bless: bool,
    /// The default is one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// The folder for the pictures that fail, with their heat maps.
    pub failures: Option<PathBuf>,
}

/// `finished` hears of each fixture as it ends. The report has them in the order given.
pub fn run(fixtures: &[Fixture], options: &Options, finished: impl Fn() + Sync) -> Result<Report> {
    run_with(fixtures, options, None, finished)
}

/// With a client, it is held to its expectations, and the model to none.
pub fn run_with(
    fixtures: &[Fixture],
    options: &Options,
    client: Option<&dyn Client>,
    finished: impl Fn() + Sync,
) -> Result<Report> {
    let mut writers = BTreeMap::new();
    for fixture in fixtures.iter().filter(|_| options.bless) {
        if let Some(other) = writers.insert(&fixture.expectations, &fixture.path) {
            return Err(Error::BlessedTwice(other.clone(), fixture.path.clone()));
        }
    }
    let (started, next) = (Instant::now(), AtomicUsize::new(0));
    let outcomes = Mutex::new(BTreeMap::new());
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(fixture) = fixtures.get(index) else { break };
            let outcome = outcome(fixture, options, client);
            outcomes.lock().unwrap_or_else(|it| it.into_inner()).insert(index, outcome);
            finished();
        }
    };
    let jobs = options.jobs.or(thread::available_parallelism().ok()).map_or(1, usize::from);
    thread::scope(|scope| {
        for _ in 1..jobs.min(fixtures.len()) {
            scope.spawn(work);
        }
        work();
    });
    let outcomes = outcomes.into_inner().unwrap_or_else(|it| it.into_inner());
    Ok(Report::new(outcomes.into_values().collect(), started.elapsed()))
}

fn outcome(fixture: &Fixture, options: &Options, client: Option<&dyn Client>) -> Outcome {
    let _span = tracing::info_span!("check", fixture = %fixture.path.display()).entered();
    let (started, mut outcome) = (Instant::now(), Outcome::new(fixture));
    if let Err(error) = check(fixture, options, client, &mut outcome) {
        let causes = std::iter::successors(error.source(), |cause| (*cause).source());
        let message = causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"));
        (outcome.status, outcome.problem) = (Status::Error, Some(message));
    }
    outcome.seconds = started.elapsed().as_secs_f64();
    outcome
}
