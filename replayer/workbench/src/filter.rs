//! Narrows the messages to those whose fields match what the user typed.
//!
//! Every term must match. `name=value` compares a field, as do `name<number` and `name>number`.
//! Any other word is looked for in the message's name, and in the names and values of its fields.

use std::time::{Duration, Instant};

use acreplay_protocol::layout::{Field, Value};
use acreplay_replayer::fields::{dissect, text};
use acreplay_replayer::index::{Carried, Item};

use crate::words::message_name;

/// How long filtering may delay a key.
const SLICE: Duration = Duration::from_millis(15);

enum Term {
    Word(String),
    Field { name: String, operator: char, value: String },
}

/// The matches so far. Messages are decoded a slice of time at a time, as there may be millions.
#[derive(Default)]
pub(crate) struct MessageFilter {
    pub(crate) text: String,
    terms: Vec<Term>,
    pub(crate) looked_at: usize,
    /// Places on the wire.
    pub(crate) places: Vec<usize>,
}

impl MessageFilter {
    pub(crate) fn new(text: &str) -> Self {
        let mut joined = text.to_lowercase();
        for operator in ["=", "<", ">"] {
            joined = Vec::from_iter(joined.split(operator).map(str::trim)).join(operator);
        }
        let mut is_quoted = false;
        let words = joined.split(|letter: char| {
            is_quoted ^= letter == '"';
            letter.is_whitespace() && !is_quoted
        });
        let terms = words.filter(|word| !word.is_empty()).map(Term::parse).collect();
        Self { text: text.to_owned(), terms, ..Self::default() }
    }

    /// Says whether it looked at any.
    pub(crate) fn extend(&mut self, items: &[Item]) -> bool {
        let (start, before) = (Instant::now(), self.looked_at);
        while let Some(item) = items.get(self.looked_at).filter(|_| start.elapsed() < SLICE) {
            let fields = match &item.carried {
                Carried::Message(raw) => dissect(&raw.bytes).map(|it| it.fields),
                _ => None,
            };
            let (fields, name) = (fields.unwrap_or_default(), message_name(item).to_lowercase());
            let is_name = |term: &Term| matches!(term, Term::Word(word) if name.contains(word));
            if self.terms.iter().all(|term| is_name(term) || term.is_among(&fields, "")) {
                self.places.push(self.looked_at);
            }
            self.looked_at += 1;
        }
        self.looked_at > before
    }
}

fn number(text: &str) -> Option<f64> {
    match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(|number| number as f64),
        None => text.parse().ok(),
    }
}

impl Term {
    fn parse(word: &str) -> Self {
        let unquoted = |text: &str| text.replace('"', "");
        match word.char_indices().take_while(|it| it.1 != '"').find(|it| "=<>".contains(it.1)) {
            Some((at, operator)) => Self::Field {
                name: word[..at].to_owned(),
                operator,
                value: unquoted(&word[at + 1..]),
            },
            None => Self::Word(unquoted(word)),
        }
    }

    /// `outer` is the path of the field that holds them, with a dot before each name.
    fn is_among(&self, fields: &[Field], outer: &str) -> bool {
        fields.iter().any(|field| {
            let path = format!("{outer}.{}", field.name.to_lowercase());
            match &field.value {
                // The items of a list go by the list's name.
                Value::List(items) => items.iter().any(|item| match &item.value {
                    Value::Group(inner) => self.is_among(inner, &path),
                    _ => self.matches(item, &path),
                }),
                Value::Group(inner) => self.is_among(inner, &path),
                _ => self.matches(field, &path),
            }
        })
    }

    fn matches(&self, field: &Field, path: &str) -> bool {
        let (name, operator, value) = match self {
            Self::Word(word) => {
                return path.contains(word) || text(field).to_lowercase().contains(word);
            }
            Self::Field { name, operator, value } => (name, operator, value),
        };
        if !path.strip_suffix(name).is_some_and(|outer| outer.ends_with('.')) {
            return false;
        }
        let own = match field.value {
            Value::Integer(number) => Some(number as f64),
            Value::Guid(number) | Value::Id(number) => Some(number.into()),
            // As it is shown, so that 0.1 equals 0.1.
            Value::Single(number) => number.to_string().parse().ok(),
            Value::Double(number) => Some(number),
            _ => None,
        };
        match (operator, own.zip(number(value))) {
            ('=', Some((own, wanted))) => own == wanted,
            ('<', Some((own, wanted))) => own < wanted,
            ('>', Some((own, wanted))) => own > wanted,
            ('=', None) => text(field).to_lowercase().contains(value),
            _ => false,
        }
    }
}
