//! Checks one fixture.

use std::collections::BTreeMap;
use std::path::Path;

use acreplay_db::{RunSource, Session, Source};
use acreplay_fixtures::Scenario;
use acreplay_fixtures::typed::{line_at, read_text};
use acreplay_replayer::{Choices, ContentOrigin, Replayer, RunOptions};
use acreplay_sim::FrameNumber;
use tempfile::TempDir;

use super::expectation::{Claim, Expectation, Scope};
use super::file::{self, File};
use super::fixture::{Fixture, Kind};
use super::judge::{Miss, Remedy, judge};
use super::measure::Measured;
use super::report::{Failure, Outcome, Status, shell_words};
use super::{Error, Options, Result, bless, modelled, observed, settings};

/// Where the command in a failure records a scenario.
const SCRATCH_SESSION: &str = "check-failure.acr";
const BUILT_IN_SKY: &str = "the built-in world's sky, not the one in the capture";

pub(super) fn check(fixture: &Fixture, options: &Options, outcome: &mut Outcome) -> Result<()> {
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
    if file.expectations.is_empty() && !options.bless {
        let state = if path.exists() { "expects nothing" } else { "is missing" };
        let command = shell_words(&["acreplay", "check", &outcome.fixture, "--bless"]);
        outcome.fail(format!("{} {state}; `{command}` writes it", path.display()));
        return Ok(());
    }
    let trial = Trial::open(fixture, options, &text)?;
    if file.expectations.is_empty() {
        trial.start(&file, outcome)
    } else {
        trial.hold(&file, outcome)
    }
}

struct Trial<'a> {
    fixture: &'a Fixture,
    options: &'a Options,
    /// Of the expectation file.
    text: &'a str,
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
struct Missed<'a> {
    expectation: &'a Expectation,
    miss: Miss,
    /// The frame to open when none is known to differ.
    start: Option<u64>,
    /// What a reader of the number must know.
    caveat: Option<String>,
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
        Ok(Self { fixture, options, text, session: Session::open(path)?, scenario })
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
        tables.extend(client.as_ref().map(bless::observed_counts));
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
        outcome.expectations = file.expectations.len();
        let mut runs: BTreeMap<_, Vec<&Expectation>> = BTreeMap::new();
        for expectation in &file.expectations {
            runs.entry(expectation.scope.key()).or_default().push(expectation);
        }
        let mut missed = Vec::new();
        for expectations in runs.values() {
            missed.extend(self.misses(expectations, outcome)?);
        }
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
        let measured = expectations.iter().map(|expectation| match &run {
            Ok(run) => observed::measure(&self.session, run, expectation),
            Err(why) => Ok(Err(why.clone())),
        });
        Ok(missed(expectations, &measured.collect::<Result<Vec<_>>>()?))
    }

    fn replayed<'e>(
        &self,
        replayer: &Replayer,
        expectations: &[&'e Expectation],
        outcome: &mut Outcome,
    ) -> Result<Vec<Missed<'e>>> {
        let mut numbers = expectations.to_vec();
        numbers.retain(|expectation| !matches!(expectation.claim, Claim::Pictures(_)));
        let mut missed = missed(&numbers, &modelled::measure(replayer, &numbers)?);
        if replayer.content_origin() == ContentOrigin::BuiltInSky {
            self.mark_sky_counts(&numbers, &mut missed, outcome);
        }
        let flags = [&expectations[0].scope.choices, &self.options.choices].map(settings::flags);
        // Under the file's own settings, a difference from the stored run is intended.
        if !missed.is_empty() && flags[0] == flags[1] && !self.options.bless {
            self.locate_by_stored_run(replayer, &mut missed, outcome)?;
        }
        let folder = self.fixture.expectations.parent().unwrap_or(Path::new(""));
        for &expectation in expectations {
            if let Claim::Pictures(pictures) = &expectation.claim {
                let range = &expectation.scope.range;
                let miss = pictures.judge(replayer, range, folder, self.options.bless)?;
                missed.extend(miss.map(|miss| Missed {
                    expectation,
                    miss,
                    start: None,
                    caveat: None,
                }));
            }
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

    fn failure(&self, Missed { expectation, miss, start, caveat }: &Missed) -> Failure {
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
            command: self.command(&expectation.scope, frame.or(*start)),
        }
    }

    /// Opens the TUI on the run that was checked.
    fn command(&self, scope: &Scope, frame: Option<u64>) -> String {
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
        match self.scenario {
            None => open(&path),
            Some(_) => {
                let record = ["acreplay", "scenario", &path, "-o", SCRATCH_SESSION, "--force"];
                format!("{} && {}", with_flags(&record), open(SCRATCH_SESSION))
            }
        }
    }
}

fn missed<'e>(expectations: &[&'e Expectation], measured: &[Measured]) -> Vec<Missed<'e>> {
    let one = |(expectation, measured): (&&'e Expectation, &Measured)| {
        let start = measured.as_ref().ok().and_then(|it| Some(it.range.as_ref()?.start));
        Some(Missed {
            expectation,
            miss: judge(&expectation.claim, measured)?,
            start,
            caveat: None,
        })
    };
    expectations.iter().zip(measured).filter_map(one).collect()
}
