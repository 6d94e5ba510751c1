//! One file on its way into an observed run: its lines, its clock and its faults.

use acreplay_db::UnixMicros;
use csv::{ReaderBuilder, StringRecord, Trim};

use super::Alignment;
use super::observations::{Frame, Observations};

/// A client starts before its first datagram, and may outlive its last, by about this many seconds.
const MARGIN: f64 = 120.0;
/// Leaves room for a clock that counts from 1970.
const LATEST: f64 = 1e10;
/// Further warnings about the lines of one file are only counted.
const MOST_WARNINGS: usize = 10;

pub(super) struct Fault {
    pub(super) line: Option<usize>,
    pub(super) cause: String,
}

impl Fault {
    pub(super) fn of_file(cause: impl ToString) -> Self {
        Self { line: None, cause: cause.to_string() }
    }

    /// Names the likelier cause, if the file is not what any reader here takes for text.
    pub(super) fn unless_unreadable(self, text: &str) -> Self {
        let binary = "it is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8 text";
        if text.contains('\0') { Self::of_file(binary) } else { self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) text: &'a str,
    /// The file ends inside it, so its writer may have been cut off.
    pub(super) may_be_torn: bool,
}

impl Line<'_> {
    pub(super) fn fault(&self, cause: String) -> Fault {
        Fault { line: Some(self.number), cause }
    }
}

/// Those that are not blank, trimmed, and ended in any of the three ways.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.split_inclusive('\n').flat_map(|line| {
        let body = line.trim_end_matches(['\r', '\n']);
        let end = body.rfind('\r').map_or(0, |last| last + 1);
        line[..end].split_inclusive('\r').chain([&line[end..]])
    });
    let lines = lines.zip(1..).map(|(line, number)| Line {
        number,
        text: line.trim_matches([' ', '\r', '\n', '\u{A0}', '\u{FEFF}', '\u{1A}']),
        may_be_torn: !line.ends_with(['\r', '\n']),
    });
    lines.filter(|line| !line.text.trim().is_empty())
}

/// The rows of a CSV text.
pub(super) fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Text in memory, in rows of any length, cannot fail to read.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

pub(super) struct Reading<'a> {
    pub(super) seen: &'a mut Observations,
    /// When the session began, and its length in seconds.
    session: (UnixMicros, f64),
    alignment: Option<Alignment>,
    /// The earliest and the latest time met, on the file's own clock.
    times: Option<(f64, f64)>,
    left_out: u64,
    first_left_out: Option<Fault>,
    warnings: Vec<Fault>,
    more_warnings: u64,
}

impl<'a> Reading<'a> {
    pub(super) fn new(
        seen: &'a mut Observations,
        session: (UnixMicros, f64),
        offset: Option<f64>,
    ) -> Self {
        let alignment = offset.map(|offset_s| Alignment { offset_s, by_wall_clock: false });
        Self {
            seen,
            session,
            alignment,
            times: None,
            left_out: 0,
            first_left_out: None,
            warnings: Vec::new(),
            more_warnings: 0,
        }
    }

    /// Says that the file's clock read `seconds` at `wall`. That aligns it if nothing else has, and
    /// if the session was being recorded at about that time.
    pub(super) fn anchor(&mut self, seconds: f64, wall: UnixMicros) {
        let (origin, length) = self.session;
        let in_session = (wall.0 as f64 - origin.0 as f64) / 1e6;
        if (-5.0 * MARGIN..=length).contains(&in_session) {
            let offset_s = ((in_session - seconds) * 1e3).round() / 1e3;
            self.alignment.get_or_insert(Alignment { offset_s, by_wall_clock: true });
        }
    }

    /// The nearest frame to a time on the file's clock.
    pub(super) fn frame(&mut self, seconds: f64) -> Result<Frame, String> {
        let alignment = Alignment { offset_s: 0.0, by_wall_clock: false };
        let time = seconds + self.alignment.get_or_insert(alignment).offset_s;
        if !(-LATEST..=LATEST).contains(&time) {
            return Err(format!("a time of {time:e} s is beyond the limit of {LATEST:e}"));
        }
        let (first, last) = self.times.unwrap_or((seconds, seconds));
        self.times = Some((first.min(seconds), last.max(seconds)));
        Ok(Frame((time * 60.0).round() as i64))
    }

    /// For damage that is usual in this kind of file.
    pub(super) fn leave_out(&mut self, line: Line<'_>, why: String) {
        self.left_out += 1;
        let why = if line.may_be_torn { "the file ends inside it".to_owned() } else { why };
        self.first_left_out.get_or_insert(line.fault(why));
    }

    /// For a line that may not have been understood as its writer meant it.
    pub(super) fn warn(&mut self, line: Line<'_>, why: String) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(line.fault(why));
        } else {
            self.more_warnings += 1;
        }
    }

    /// The fault to report for a file of which nothing could be used.
    pub(super) fn nothing(&mut self, otherwise: &str) -> Fault {
        let first = self.first_left_out.take().or_else(|| self.warnings.drain(..).next());
        first.unwrap_or_else(|| Fault::of_file(otherwise))
    }

    pub(super) fn finish(self) -> (Option<Alignment>, Vec<String>) {
        let left_out = self.first_left_out.map(|Fault { line, cause }| {
            let (count, line) = (self.left_out, line.unwrap_or_default());
            format!("lines left out: {count}; the first is line {line}: {cause}")
        });
        let outside = self.times.zip(self.alignment).and_then(|((first, last), alignment)| {
            let (first, last) = (first + alignment.offset_s, last + alignment.offset_s);
            let end = self.session.1;
            (first < -MARGIN || last > end + MARGIN || last < 0.0 || first > end + 1.0).then(|| {
                format!(
                    "its times fall from {first:.1} s to {last:.1} s, in a session of {end:.1} s; \
                     --offset aligns them"
                )
            })
        });
        let named = |Fault { line, cause }| format!("line {}: {cause}", line.unwrap_or_default());
        let more = self.more_warnings;
        let more = (more > 0).then(|| format!("further lines with warnings: {more}"));
        let warnings = self.warnings.into_iter().map(named).chain(more);
        (self.times.and(self.alignment), warnings.chain(left_out).chain(outside).collect())
    }
}
