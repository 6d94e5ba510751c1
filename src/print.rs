//! Results to stdout, diagnostics to stderr.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use crate::{output, progress};

fn stdout() -> io::StdoutLock<'static> {
    progress::close();
    io::stdout().lock()
}

/// Writes a report for people. Terminal controls in it are escaped, because it quotes captures.
pub(crate) fn text(report: impl Display) -> io::Result<()> {
    writeln!(stdout(), "{}", harmless(report.to_string().trim_end()))
}

pub(crate) fn json(report: &impl Serialize) -> io::Result<()> {
    writeln!(stdout(), "{}", harmless_json(serde_json::to_string_pretty(report)?))
}

pub(crate) fn either(
    as_json: bool,
    report: &impl Serialize,
    words: impl Display,
) -> io::Result<()> {
    if as_json { json(report) } else { text(words) }
}

/// Writes many lines of a result without a system call for each.
pub(crate) struct Lines(io::BufWriter<io::StdoutLock<'static>>);

impl Lines {
    pub(crate) fn new() -> Self {
        Self(io::BufWriter::new(stdout()))
    }

    pub(crate) fn text(&mut self, line: impl Display) -> io::Result<()> {
        writeln!(self.0, "{}", harmless(&line.to_string()))
    }

    pub(crate) fn json(&mut self, line: &impl Serialize) -> io::Result<()> {
        writeln!(self.0, "{}", harmless_json(serde_json::to_string(line)?))
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(crate) fn warning(message: impl Display) {
    diagnostic("warning", message.to_string());
}

pub(crate) fn note(message: impl Display) {
    diagnostic("note", message.to_string());
}

pub(crate) fn error(error: &anyhow::Error) {
    diagnostic("error", format!("{error:#}"));
}

fn diagnostic(level: &str, message: String) {
    let message = output::naming_destinations(message);
    // There is nowhere left to report a failure to write to stderr.
    progress::suspend(|| _ = writeln!(io::stderr().lock(), "{level}: {}", harmless(&message)));
}

pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

fn harmless(text: &str) -> Cow<'_, str> {
    escape(text, |c| c.is_control() && c != '\n', |c| c.escape_default().collect())
}

/// JSON escapes the low controls itself, but not the high ones, which terminals also obey.
fn harmless_json(json: String) -> String {
    escape(&json, |c| c.is_control() && c > ' ', |c| format!("\\u{:04x}", u32::from(c)))
        .into_owned()
}

fn escape(text: &str, is_unsafe: fn(char) -> bool, spell: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if is_unsafe(c) { spell(c) } else { c.to_string() }).collect()
}
