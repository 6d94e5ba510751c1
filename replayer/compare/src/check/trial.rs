//! Checks one fixture.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use acreplay_db::{RunSource, Session, Source};
use acreplay_fixtures::Scenario;
use acreplay_fixtures::typed::{line_at, read_text};
use acreplay_replayer::{Choices, ContentOrigin, Replayer, RunOptions};
use acreplay_sim::FrameNumber;
use tempfile::TempDir;

use super::evidence::Evidence;
use super::expectation::{Claim, Expectation, ForClient, Scope};
use super::file::{self, File};
use super::fixture::{Fixture, Kind};
use super::judge::{Miss, Remedy, judge};
use super::measure::Measured;
use super::pictures::Album;
use super::report::{Failure, Outcome, Status, shell_words};
use super::{Client, Error, Options, Result, bless, modelled, observed, settings};

/// Where the command in a failure records a scenario.
const SCRATCH_SESSION: &str = "check-failure.acr";
const BUILT_IN_SKY: &str = "the built-in world's sky, not the one in the capture";

pub(super) fn check(
    fixture: &Fixture,
    options: &Options,
    client: Option<&dyn Client>,
    outcome: &mut Outcome,
) -> Result<()> {
    let path = &fixture.expectations;
    if fixture.kind == Kind::Missing {
        outcome.fail("no X.scenario.toml or X.acr of that name stands beside it".to_owned());
        return Ok(());
    }
    let text = match path.exists() {
        true => read_text(path).map_err(|cause| Error::Read { path: path.clone(), cause })?,
        false => String::new(),
    };
    let file = file::parse(&text, &options.choices).map_err(|mistake| Error::Invalid {
        path: path.clone(),
        line: line_at(&text, mistake.offset),
        message: mistake.message,
    })?;
    if file.expectations.is_empty() && !options.bless && client.is_none() {
        let state = if path.exists() { "expects nothing" } else { "is missing" };
        let command = shell_words(&["acreplay", "check", &outcome.fixture, "--bless"]);
        outcome.fail(format!("{} {state}; `{command}` writes it", path.display()));
        return Ok(());
    }
    let trial = Trial::open(fixture, options, &text)?;
    match client {
        Some(client) => trial.hold_client(client, &file, outcome),
        None if file.expectations.is_empty() => trial.start(&file, outcome),
        None => trial.hold(&file, outcome),
    }
}

pub(super) struct Trial<'a> {
    pub(super) fixture: &'a Fixture,
    pub(super) options: &'a Options,
    /// Of the expectation file.
    pub(super) text: &'a str,
    pub(super) evidence: Evidence,
    session: Session,
    /// A scenario's own settings, and the folder of its session, which must outlive the session.
    scenario: Option<(acreplay_fixtures::Settings, TempDir)>,
}

/// The first expectations of a fixture, as text.
struct Starter {
    /// Keys that must come before any table.
    head: &'static str,
    tables: String,
}

/// An expectation that does not hold.
pub(super) struct Missed<'a> {
    expectation: &'a Expectation,
    pub(super) miss: Miss,
    /// The frame to open when none is known to differ.
    start: Option<u64>,
    /// What a reader of the number must know.
    caveat: Option<String>,
    /// The session to open, if it is not the fixture.
    pub(super) session: Option<PathBuf>,
}

impl<'a> Missed<'a> {
    pub(super) fn new(expectation: &'a Expectation, miss: Miss) -> Self {
        Self { expectation, miss, start: None, caveat: None, session: None }
    }
}

impl<'a> Trial<'a> {
    fn open(fixture: &'a Fixture, options: &'a Options, text: &'a str) -> Result<Self> {
        let (mut path, mut scenario) = (fixture.path.clone(), None);
        if fixture.kind == Kind::Scenario {
            let read = Scenario::read(&fixture.path)?;
            let folder = tempfile::tempdir()
                .map_err(|cause| Error::Write { path: std::env::temp_dir(), cause })?;
            path = folder.path().join("scenario.acr");
            read.record(&path)?;
            scenario = Some((read.settings(), folder));
        }
        let evidence = Evidence::clear(options.failures.as_deref(), &fixture.path);
        Ok(Self { fixture, options, text, evidence, session: Session::open(path)?, scenario })
    }

    fn replayer(&self, choices: &Choices, outcome: &mut Outcome) -> Result<Replayer> {
        let own = self.scenario.as_ref().map(|(own, _)| *own).unwrap_or_default();
        let replayer = Replayer::new(self.session.clone(), &choices.clone().or_scenario(&own))?;
        let origin = replayer.content_origin();
        if let Some(caveat) = origin.caveat() {
            outcome.note(caveat.to_owned());
        }
        if self.scenario.is_some() && origin != ContentOrigin::BuiltIn {
            outcome.note(format!("replayed on {origin}; --no-dats gives the built-in world"));
        }
        Ok(replayer)
    }

    /// The model that a client is served from and held against.
    pub(super) fn model_for_client(&self, choices: &Choices) -> Result<Replayer> {
        let own = self.scenario.as_ref().map(|(own, _)| *own).unwrap_or_default();
        Ok(Replayer::for_client(self.session.clone(), &choices.clone().or_scenario(&own))?)
    }

    pub(super) fn album(&self) -> Album<'_> {
        let folder = self.fixture.expectations.parent().unwrap_or(Path::new(""));
        Album { folder, bless: self.options.bless, evidence: &self.evidence }
    }

    /// Whether `record` or `serve -o` made the session.
    fn is_recorded_live(&self) -> Result<bool> {
        let facts = self.session.facts()?;
        let is_served = facts.source == Source::Scenario && facts.origin != Scenario::ORIGIN;
        Ok(facts.source == Source::Live || is_served)
    }

    /// The first expectations, or why there can be none. Those of a live recording are about its
    /// client alone, because the replay's counts depend on the timing of each recording.
    fn starter(&self, file: &File, outcome: &mut Outcome) -> Result<Result<Starter, String>> {
        let name = file.scope.run.as_deref().unwrap_or("observed");
        let run = observed::find(&self.session, name)?;
        let no_hooks = |name| format!("the observed run {name:?} measured no hook");
        let client = match run {
            Err(why) if file.scope.run.is_some() => return Ok(Err(why)),
            Ok(run) if file.scope.run.is_some() => {
                let starter = Starter { head: "", tables: bless::observed_starter(&run) };
                return Ok((!run.hooks.is_empty()).then_some(starter).ok_or(no_hooks(&run.name)));
            }
            run => run.ok().filter(|_| !file.names_run),
        };
        match &client {
            Some(run) if run.hooks.is_empty() => {
                outcome.note(format!("{}, so only the replay is checked", no_hooks(&run.name)));
            }
            Some(run) if self.is_recorded_live()? => {
                outcome.note(format!("the counts are the client's, from run {:?}", run.name));
                let tables = bless::observed_starter(run);
                return Ok(Ok(Starter { head: "run = \"observed\"\n\n", tables }));
            }
            _ => {}
        }
        let replayer = self.replayer(&file.scope.choices, outcome)?;
        let mut tables = bless::starter(&replayer)?;
        if replayer.content_origin() == ContentOrigin::BuiltInSky {
            tables =
                format!("# No DATs: hooks, scripts and emitters count {BUILT_IN_SKY}.\n{tables}");
        }
        tables.extend(client.as_ref().map(|run| bless::observed_counts(run, "run = \"observed\"")));
        Ok(Ok(Starter { head: "", tables }))
    }

    /// Writes the first expectations, keeping whatever the file already says.
    fn start(&self, file: &File, outcome: &mut Outcome) -> Result<()> {
        let Starter { head, tables } = match self.starter(file, outcome)? {
            Ok(starter) => starter,
            Err(why) => {
                outcome.fail(why);
                return Ok(());
            }
        };
        let text = match self.text.trim_end() {
            "" => format!("{head}{}{tables}", bless::settings_table(&self.options.choices)),
            kept if kept.contains('\r') => {
                let [head, tables] = [head, &tables].map(|text| text.replace('\n', "\r\n"));
                format!("{head}{kept}\r\n\r\n{tables}")
            }
            kept => format!("{head}{kept}\n\n{tables}"),
        };
        let Ok(written) = file::parse(&text, &self.options.choices) else {
            outcome
                .fail("its expectation file has empty tables; fill them or remove them".to_owned());
            return Ok(());
        };
        bless::write(&self.fixture.expectations, text.as_bytes())?;
        outcome.expectations = written.expectations.len();
        outcome.status = Status::Blessed;
        Ok(())
    }

    fn hold(&self, file: &File, outcome: &mut Outcome) -> Result<()> {
        let mut runs: BTreeMap<_, Vec<&Expectation>> = BTreeMap::new();
        for expectation in file.expectations.iter().filter(|it| it.scope.client != ForClient::Only)
        {
            runs.entry(expectation.scope.key()).or_default().push(expectation);
            outcome.expectations += 1;
        }
        if runs.is_empty() {
            outcome.note("it expects things only of a client; give one after `--`".to_owned());
            outcome.status = Status::Skipped;
            return Ok(());
        }
        let mut missed = Vec::new();
        for expectations in runs.values() {
            missed.extend(self.misses(expectations, outcome)?);
        }
        self.conclude(missed, outcome)
    }

    /// Reports what does not hold, or blesses it.
    pub(super) fn conclude(&self, mut missed: Vec<Missed>, outcome: &mut Outcome) -> Result<()> {
        missed.sort_by_key(|missed| missed.expectation.span.start);

        let mut edits = Vec::new();
        for missed in missed {
            let failure = self.failure(&missed);
            match missed.miss.remedy {
                Remedy::Value(value) if self.options.bless => {
                    edits.push((missed.expectation.span.clone(), value));
                    outcome.blessed.push(failure);
                }
                Remedy::Written => outcome.blessed.push(failure),
                _ => outcome.failures.push(failure),
            }
        }
        if !edits.is_empty() {
            bless::write(&self.fixture.expectations, bless::edited(self.text, &edits).as_bytes())?;
        }
        outcome.status = match (outcome.failures.is_empty(), outcome.blessed.is_empty()) {
            (false, _) => Status::Failed,
            (true, false) => Status::Blessed,
            (true, true) => Status::Passed,
        };
        Ok(())
    }

    /// For expectations that one run answers.
    fn misses<'e>(
        &self,
        expectations: &[&'e Expectation],
        outcome: &mut Outcome,
    ) -> Result<Vec<Missed<'e>>> {
        let scope = &expectations[0].scope;
        let Some(name) = &scope.run else {
            let replayer = self.replayer(&scope.choices, outcome)?;
            return self.replayed(&replayer, expectations, outcome);
        };
        let run = observed::find(&self.session, name)?;
        let mut missed = Vec::new();
        for &expectation in expectations {
            let miss = match &run {
                Ok(run) => observed::miss(&self.session, run, expectation, || {
                    self.model_for_client(&scope.choices)
                })?,
                Err(why) => Some(Miss::unknown(why)),
            };
            let start =
                expectation.scope.range.bounds()[0].and_then(|it| it.fixed_frame()).map(|it| it.0);
            missed.extend(miss.map(|miss| Missed { start, ..Missed::new(expectation, miss) }));
        }
        Ok(missed)
    }

    fn replayed<'e>(
        &self,
        replayer: &Replayer,
        expectations: &[&'e Expectation],
        outcome: &mut Outcome,
    ) -> Result<Vec<Missed<'e>>> {
        let mut numbers = expectations.to_vec();
        numbers.retain(|expectation| expectation.claim.is_number());
        let mut missed = missed(&numbers, &modelled::measure(replayer, &numbers)?);
        if replayer.content_origin() == ContentOrigin::BuiltInSky {
            self.mark_sky_counts(&numbers, &mut missed, outcome);
        }
        let flags = [&expectations[0].scope.choices, &self.options.choices].map(settings::flags);
        // Under the file's own settings, a difference from the stored run is intended.
        if !missed.is_empty() && flags[0] == flags[1] && !self.options.bless {
            self.locate_by_stored_run(replayer, &mut missed, outcome)?;
        }
        for &expectation in expectations {
            let miss = match &expectation.claim {
                Claim::Pictures(pictures) => {
                    pictures.judge(replayer, &expectation.scope.range, &self.album())?
                }
                Claim::Object(object) => object.judge(replayer, None)?,
                _ => None,
            };
            missed.extend(miss.map(|miss| Missed::new(expectation, miss)));
        }
        Ok(missed)
    }

    /// Says which numbers come from the built-in sky, whether they hold or not.
    fn mark_sky_counts(&self, all: &[&Expectation], missed: &mut [Missed], outcome: &mut Outcome) {
        let of_sky = all.iter().filter(|expectation| expectation.claim.counts_sky());
        let mut lines: Vec<_> =
            of_sky.map(|it| line_at(self.text, it.span.start).to_string()).collect();
        lines.dedup();
        match &lines[..] {
            [] => {}
            [line] => outcome.note(format!("line {line} counts {BUILT_IN_SKY}")),
            _ => outcome.note(format!("lines {} count {BUILT_IN_SKY}", lines.join(", "))),
        }
        for missed in missed.iter_mut().filter(|it| it.expectation.claim.counts_sky()) {
            missed.caveat = Some(format!("counts {BUILT_IN_SKY}"));
        }
    }

    /// A stored run knows where a total that is now wrong began to go wrong.
    fn locate_by_stored_run(
        &self,
        replayer: &Replayer,
        missed: &mut [Missed],
        outcome: &mut Outcome,
    ) -> Result<()> {
        let stored = self.session.runs()?.into_iter().rfind(|it| it.source == RunSource::Modelled);
        let Some(stored) = stored else { return Ok(()) };
        for difference in replayer.differences_from(&stored)? {
            outcome.note(format!("since the stored run {:?}: {difference}", stored.name));
        }
        let mut options = RunOptions::default();
        options.compare_with = Some(stored);
        if let Some(divergence) = replayer.run(&options, |_| {})?.divergence {
            let how = match divergence.exact {
                true => "the first that differs from the stored run",
                false => "it differs from the stored run by then",
            };
            let frame = divergence.frame.max(replayer.window().start).0;
            missed.iter_mut().for_each(|missed| missed.miss.frame = Some((frame, how)));
        }
        Ok(())
    }

    fn failure(&self, Missed { expectation, miss, start, caveat, session }: &Missed) -> Failure {
        let (frame, frame_note) = miss.frame.unzip();
        Failure {
            line: line_at(self.text, expectation.span.start),
            what: expectation.to_string(),
            expected: expectation.claim.expected(),
            found: miss.found.clone(),
            caveat: caveat.clone(),
            replaced_pictures: matches!(miss.remedy, Remedy::Written),
            frame: frame.map(FrameNumber),
            frame_note,
            pictures: miss.files.clone(),
            command: self.command(&expectation.scope, frame.or(*start), session.as_deref()),
        }
    }

    /// Opens the TUI on the run that was checked.
    fn command(&self, scope: &Scope, frame: Option<u64>, kept: Option<&Path>) -> String {
        let window =
            self.session.facts().ok().map(|it| it.window.clone().unwrap_or(0..it.frames()));
        let at = match frame.zip(window) {
            Some((frame, window)) if frame >= window.end => "end".to_owned(),
            Some((frame, window)) if frame >= window.start => frame.to_string(),
            _ => "start".to_owned(),
        };
        let (path, flags) =
            (self.fixture.path.display().to_string(), settings::flags(&scope.choices));
        let with_flags = |words: &[&str]| {
            shell_words(
                &words.iter().copied().chain(flags.iter().map(String::as_str)).collect::<Vec<_>>(),
            )
        };
        let open = |session: &str| with_flags(&["acreplay", "tui", session, "--at", &at]);
        match (kept, &self.scenario) {
            (Some(kept), _) => open(&kept.display().to_string()),
            (None, None) => open(&path),
            (None, Some(_)) => {
                let record = ["acreplay", "scenario", &path, "-o", SCRATCH_SESSION, "--force"];
                format!("{} && {}", with_flags(&record), open(SCRATCH_SESSION))
            }
        }
    }
}

fn missed<'e>(expectations: &[&'e Expectation], measured: &[Measured]) -> Vec<Missed<'e>> {
    let one = |(expectation, measured): (&&'e Expectation, &Measured)| {
        let start = measured.as_ref().ok().and_then(|it| Some(it.range.as_ref()?.start));
        Some(Missed { start, ..Missed::new(expectation, judge(&expectation.claim, measured)?) })
    };
    expectations.iter().zip(measured).filter_map(one).collect()
}
