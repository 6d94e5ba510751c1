//! What a check found, for people and as JSON.

use std::fmt;
use std::time::Duration;

use acreplay_sim::FrameNumber;
use serde::Serialize;

use super::Fixture;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub(crate) passed: usize,
    pub(crate) blessed: usize,
    pub failed: usize,
    pub(crate) errors: usize,
    pub skipped: usize,
    pub(crate) seconds: f64,
    pub fixtures: Vec<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    Passed,
    Blessed,
    Failed,
    /// The fixture or its expectation file cannot be used.
    Error,
    /// All that it expects is of a client, and none was given.
    Skipped,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    pub(crate) fixture: String,
    pub(crate) expectation_file: String,
    pub status: Status,
    /// How many the file has.
    pub(crate) expectations: usize,
    /// What is wrong with the fixture as a whole.
    pub problem: Option<String>,
    /// Of the client, if that is the problem.
    pub(crate) crash: Option<serde_json::Value>,
    pub(crate) failures: Vec<Failure>,
    /// The expectations that did not hold and were rewritten.
    pub(crate) blessed: Vec<Failure>,
    pub(crate) notes: Vec<String>,
    pub(crate) seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Failure {
    /// In the expectation file.
    pub(crate) line: usize,
    pub(crate) what: String,
    pub(crate) expected: String,
    pub(crate) found: String,
    /// What a reader of `found` must know, such as that it counts the built-in sky.
    pub(crate) caveat: Option<String>,
    /// Blessing wrote its PNG files. `found` then describes the old ones.
    #[serde(skip)]
    pub(crate) replaced_pictures: bool,
    /// The first frame known to differ.
    pub(crate) frame: Option<FrameNumber>,
    /// How that is known.
    pub(crate) frame_note: Option<&'static str>,
    /// What was expected and found, and the heat map.
    pub(crate) pictures: Vec<String>,
    /// Opens the TUI there.
    pub(crate) command: String,
}

impl Failure {
    /// What was found, with its caveat.
    pub(super) fn shown(&self) -> String {
        let caveat = self.caveat.as_ref().map(|caveat| format!(" ({caveat})"));
        format!("{}{}", self.found, caveat.unwrap_or_default())
    }
}

impl Report {
    /// The report of a check that ended before any fixture was judged. `paths` were to be checked.
    #[doc(hidden)]
    pub fn of_error(paths: &str, problem: String) -> Self {
        let mut outcome = Outcome::named(paths.to_owned(), paths.to_owned());
        (outcome.status, outcome.problem) = (Status::Error, Some(problem));
        Self::new(vec![outcome], Duration::ZERO)
    }

    pub(super) fn new(fixtures: Vec<Outcome>, took: Duration) -> Self {
        let count = |status| fixtures.iter().filter(|outcome| outcome.status == status).count();
        Self {
            passed: count(Status::Passed),
            blessed: count(Status::Blessed),
            failed: count(Status::Failed),
            errors: count(Status::Error),
            skipped: count(Status::Skipped),
            seconds: took.as_secs_f64(),
            fixtures,
        }
    }
}

impl Outcome {
    pub(super) fn new(fixture: &Fixture) -> Self {
        Self::named(fixture.path.display().to_string(), fixture.expectations.display().to_string())
    }

    fn named(fixture: String, expectation_file: String) -> Self {
        Self {
            fixture,
            expectation_file,
            // Until something has been shown to hold.
            status: Status::Failed,
            expectations: 0,
            problem: None,
            crash: None,
            failures: Vec::new(),
            blessed: Vec::new(),
            notes: Vec::new(),
            seconds: 0.0,
        }
    }

    pub(super) fn fail(&mut self, problem: String) {
        (self.status, self.problem) = (Status::Failed, Some(problem));
    }

    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Everything below the fixture's own line.
    pub(super) fn details(&self) -> Vec<String> {
        let file = &self.expectation_file;
        let mut lines =
            Vec::from_iter(self.problem.iter().flat_map(|it| it.lines()).map(str::to_owned));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        for failure @ Failure { line, what, expected, found, .. } in &self.blessed {
            lines.push(match failure.replaced_pictures {
                true => format!("{file}:{line}: {what}: picture written (before: {found})"),
                false => format!("{file}:{line}: {what}: was {expected}, now {}", failure.shown()),
            });
        }
        for failure in &self.failures {
            lines.push(format!("{file}:{}: {}", failure.line, failure.what));
            lines.push(format!("  expected  {}", failure.expected));
            let labels = std::iter::once("found").chain(std::iter::repeat(""));
            lines.extend(
                labels.zip(failure.shown().lines()).map(|(label, it)| format!("  {label:<10}{it}")),
            );
            if let Some((frame, note)) = failure.frame.zip(failure.frame_note) {
                lines.push(format!("  frame     {frame} ({}): {note}", frame.clock()));
            }
            lines.extend(failure.pictures.iter().map(|path| format!("  picture   {path}")));
            lines.push(format!("  open      {}", failure.command));
        }
        lines
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for outcome in &self.fixtures {
            let (all, failed) = (outcome.expectations, outcome.failures.len());
            let status = match outcome.status {
                Status::Passed => "ok",
                Status::Blessed => "blessed",
                Status::Failed => "FAILED",
                Status::Error => "ERROR",
                Status::Skipped => "skipped",
            };
            let count = match (all, failed) {
                (0, _) => String::new(),
                (1, 0) => " (1 expectation)".to_owned(),
                (_, 0) => format!(" ({all} expectations)"),
                _ => format!(" ({failed} of {all} expectations)"),
            };
            writeln!(f, "{status:<8}{}{count}", outcome.fixture)?;
            outcome.details().iter().try_for_each(|line| writeln!(f, "        {line}"))?;
        }
        write!(f, "\n{} passed, {} failed", self.passed, self.failed)?;
        for (count, what) in [
            (self.blessed, "blessed"),
            (self.skipped, "skipped"),
            (self.errors, "could not be checked"),
        ] {
            if count > 0 {
                write!(f, ", {count} {what}")?;
            }
        }
        Ok(())
    }
}

/// A command line that this platform's shell takes as these words.
pub(super) fn shell_words(words: &[&str]) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "-_./:@+=".contains(c) || cfg!(windows) && c == '\\';
    let quoted = words.iter().map(|word| match word.chars().all(is_plain) {
        true => (*word).to_owned(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    });
    quoted.collect::<Vec<_>>().join(" ")
}
