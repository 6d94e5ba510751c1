//! Results to stdout, diagnostics and progress to stderr.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// Writes a report for people. Terminal controls in it are escaped, because it quotes captures.
pub(crate) fn text(report: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", harmless(report.to_string().trim_end()))
}

pub(crate) fn json(report: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", harmless_json(serde_json::to_string_pretty(report)?))
}

/// Writes many lines of a result without a system call for each.
pub(crate) struct Lines(io::BufWriter<io::StdoutLock<'static>>);

impl Lines {
    pub(crate) fn new() -> Self {
        Self(io::BufWriter::new(io::stdout().lock()))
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
    diagnostic("warning", &message.to_string());
}

pub(crate) fn note(message: impl Display) {
    diagnostic("note", &message.to_string());
}

pub(crate) fn error(error: &anyhow::Error) {
    diagnostic("error", &format!("{error:#}"));
}

fn diagnostic(level: &str, message: &str) {
    // There is nowhere left to report a failure to write to stderr.
    let _ = writeln!(io::stderr().lock(), "{level}: {}", harmless(message));
}

pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// A bar that shows only on a terminal and clears itself when dropped.
pub(crate) fn progress(label: &'static str, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total)
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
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
