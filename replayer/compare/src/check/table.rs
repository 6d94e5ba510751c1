//! A TOML table whose keys are known and whose values remember where they stand.

use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use acreplay_fixtures::typed::{syntax_error, unknown};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// At a byte of the text.
#[derive(Debug)]
pub(super) struct Mistake {
    pub(super) offset: usize,
    pub(super) message: String,
}

pub(super) type Parsed<T> = Result<T, Mistake>;

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    source: &'a str,
    table: &'a DeTable<'a>,
    offset: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    source: &'a str,
    pub(super) key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

pub(super) fn parse(source: &str) -> Parsed<DeTable<'_>> {
    DeTable::parse(source).map(Spanned::into_inner).map_err(|error| {
        let offset = error.span().unwrap_or_default().start;
        let line = source.get(offset..).and_then(|rest| rest.lines().next()).unwrap_or_default();
        let hint = match line.starts_with("::") {
            true => "; a hook's name goes in quotes, as in \"GameSky::Draw\"",
            false => "",
        };
        Mistake { offset, message: format!("{}{hint}", syntax_error(source, &error)) }
    })
}

impl<'a> Table<'a> {
    pub(super) fn new(source: &'a str, table: &'a DeTable<'a>) -> Self {
        Self { source, table, offset: 0 }
    }

    pub(super) fn values(self) -> impl Iterator<Item = Value<'a>> {
        let source = self.source;
        self.table.iter().map(move |(key, value)| Value { source, key: key.get_ref(), value })
    }

    /// Refuses any key that is not `known`.
    pub(super) fn only(self, known: &[&str]) -> Parsed<Self> {
        match self.values().find(|value| !known.contains(&value.key)) {
            Some(value) => Err(value.mistake(unknown("key", value.key, known))),
            None => Ok(self),
        }
    }

    pub(super) fn get(self, key: &str) -> Option<Value<'a>> {
        self.values().find(|value| value.key == key)
    }

    pub(super) fn need(self, key: &str) -> Parsed<Value<'a>> {
        self.get(key).ok_or_else(|| self.mistake(format!("missing key `{key}`")))
    }

    pub(super) fn parse<T: FromStr<Err: Display>>(self, key: &str) -> Parsed<Option<T>> {
        self.get(key).map(Value::parse).transpose()
    }

    pub(super) fn flag(self, key: &str) -> Parsed<Option<bool>> {
        let flag = |value: Value| {
            let text = value.text()?.to_lowercase();
            text.parse().map_err(|_| value.mistake(format!("`{key}` is true or false")))
        };
        self.get(key).map(flag).transpose()
    }

    pub(super) fn metres(self, key: &str) -> Parsed<Option<f32>> {
        let metres = |value: Value| {
            let number = value.text()?.trim_end_matches([' ', 'm']).parse::<f32>().ok();
            number
                .filter(|it| it.is_finite())
                .ok_or_else(|| value.mistake(format!("`{key}` is a number of metres")))
        };
        self.get(key).map(metres).transpose()
    }

    pub(super) fn span(self) -> Range<usize> {
        self.offset..self.offset
    }

    /// The table under a key, if the key is there.
    pub(super) fn child(self, key: &str) -> Parsed<Option<Self>> {
        self.get(key).map(Value::table).transpose()
    }

    pub(super) fn mistake(self, message: impl Display) -> Mistake {
        Mistake { offset: self.offset, message: message.to_string() }
    }
}

impl<'a> Value<'a> {
    pub(super) fn span(self) -> Range<usize> {
        self.value.span()
    }

    pub(super) fn mistake(self, message: impl Display) -> Mistake {
        Mistake { offset: self.span().start, message: message.to_string() }
    }

    /// A string's content or a number as it is typed, so that quotes are never what is wrong.
    pub(super) fn text(self) -> Parsed<String> {
        match self.value.get_ref() {
            DeValue::String(text) => Ok(text.trim().to_owned()),
            DeValue::Array(_) | DeValue::Table(_) => {
                Err(self.mistake(format!("`{}` takes one number or text", self.key)))
            }
            _ => Ok(self.source.get(self.span()).unwrap_or_default().replace('_', "")),
        }
    }

    pub(super) fn parse<T: FromStr<Err: Display>>(self) -> Parsed<T> {
        self.text()?.parse().map_err(|error| self.mistake(format!("`{}`: {error}", self.key)))
    }

    pub(super) fn table(self) -> Parsed<Table<'a>> {
        let table = self.value.get_ref().as_table();
        let table = table.ok_or_else(|| self.mistake(format!("`{}` is a table", self.key)))?;
        Ok(Table { source: self.source, table, offset: self.span().start })
    }

    pub(super) fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    /// The items of a list. A lone value is a list of one.
    pub(super) fn items(self) -> Vec<Self> {
        match self.value.get_ref().as_array() {
            Some(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            None => vec![self],
        }
    }
}
