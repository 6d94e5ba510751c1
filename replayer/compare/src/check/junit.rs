//! The report as JUnit XML: one test case for each fixture.

use std::io::{self, Write};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Outcome, Report, Status};

impl Report {
    pub fn write_junit(&self, file: impl Write) -> io::Result<()> {
        let totals = [
            ("name", "acreplay check".to_owned()),
            ("tests", self.fixtures.len().to_string()),
            ("failures", self.failed.to_string()),
            ("errors", self.errors.to_string()),
            ("time", format!("{:.3}", self.seconds)),
        ];
        let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));
        let mut xml = Writer::new_with_indent(file, b' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.create_element("testsuites").with_attributes(totals()).write_inner_content(|xml| {
            let suite = xml.create_element("testsuite").with_attributes(totals());
            suite
                .write_inner_content(|xml| self.fixtures.iter().try_for_each(|it| case(xml, it)))?;
            Ok(())
        })?;
        writeln!(xml.get_mut())
    }
}

fn case<W: Write>(xml: &mut Writer<W>, outcome: &Outcome) -> io::Result<()> {
    let (name, file) = (legal(&outcome.fixture), legal(&linked_file(outcome)));
    let time = format!("{:.3}", outcome.seconds);
    let attributes =
        [("name", &*name), ("classname", "acreplay"), ("file", &file), ("time", &time)];
    let line = outcome.failures.first().map(|failure| failure.line.to_string());
    let attributes = attributes.into_iter().chain(line.as_deref().map(|line| ("line", line)));
    let case = xml.create_element("testcase").with_attributes(attributes);
    let details = legal(&outcome.details().join("\n"));
    if details.is_empty() {
        return case.write_empty().map(drop);
    }
    let first = outcome.failures.first();
    let first =
        first.map(|it| format!("{}: expected {}, found {}", it.what, it.expected, it.shown()));
    let message =
        outcome.problem.clone().or(first).map(|it| legal(it.lines().next().unwrap_or_default()));
    let element = match outcome.status {
        Status::Failed => "failure",
        Status::Error => "error",
        Status::Skipped => "skipped",
        Status::Passed | Status::Blessed => "system-out",
    };
    case.write_inner_content(|xml| {
        let message = message.as_deref().map(|message| ("message", message));
        let element = xml.create_element(element).with_attributes(message);
        element.write_text_content(BytesText::new(&details)).map(drop)
    })
    .map(drop)
}

/// The expectation file, or the fixture if there is none. CI pages link only a file that exists,
/// named from the working folder with forward slashes.
fn linked_file(outcome: &Outcome) -> String {
    let file = Some(Path::new(&outcome.expectation_file)).filter(|file| file.exists());
    let file = file.unwrap_or(Path::new(&outcome.fixture));
    let here = std::env::current_dir().unwrap_or_default();
    let parts = file.strip_prefix(here).unwrap_or(file).components();
    let file: PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
    file.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// XML has no way to write these characters, even escaped.
fn legal(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\n' || "\u{FFFE}\u{FFFF}".contains(c),
        "\u{FFFD}",
    )
}
