//! Words for the screen.

use acreplay_replayer::index::Index;
use acreplay_sim::{Event, EventKind, Subsystem};
pub(crate) use acreplay_workbench::words::{counted, owner, sentence};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use textwrap::{Options, WordSplitter};

use super::theme;

/// Controls, and the marks that reorder the text after them.
fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn harmless(text: &str) -> String {
    let spell =
        |it: char| if is_unsafe(it) { it.escape_default().collect() } else { it.to_string() };
    text.chars().map(spell).collect()
}

pub(super) fn neutralise(span: &mut Span) {
    if span.content.contains(is_unsafe) {
        span.content = harmless(&span.content).into();
    }
}

pub(crate) fn wrap(text: &str, width: u16) -> Vec<String> {
    // A break at a hyphen would split a command or a package name.
    let options =
        Options::new(usize::from(width).max(1)).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(&harmless(text), options).into_iter().map(Into::into).collect()
}

/// Padded or cut to a width.
pub(crate) fn fit(text: &str, width: usize) -> String {
    let text = harmless(text);
    match text.chars().count() > width {
        true => text.chars().take(width.saturating_sub(1)).chain(['…']).collect(),
        false => format!("{text:<width$}"),
    }
}

pub(crate) fn event_line(index: &Index, event: &Event) -> Line<'static> {
    dotted(&event.kind, sentence(index, event))
}

/// Words about an event, after a dot in the colour of its subsystem.
pub(crate) fn dotted(kind: &EventKind, words: String) -> Line<'static> {
    Line::from_iter([Span::styled("• ", style_of(kind)), words.into()])
}

fn style_of(kind: &EventKind) -> Style {
    match kind.subsystem() {
        Some(Subsystem::Objects) => theme::PLAYER,
        Some(Subsystem::Streaming) => theme::GOOD,
        Some(Subsystem::Scripts) => theme::ACCENT,
        Some(Subsystem::Emitters) => theme::EMITTERS,
        Some(_) => theme::PLAIN,
        None if matches!(kind, EventKind::Message { .. }) => theme::TRAFFIC,
        None => theme::BAD,
    }
}

pub(crate) fn capitalised(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
