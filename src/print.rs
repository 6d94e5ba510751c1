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
    let mut stdout = io::stdout().lock();
    serde_json::to_writer_pretty(&mut stdout, report)?;
    writeln!(stdout)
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
    let is_control = |c: char| c.is_control() && c != '\n';
    if !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}
