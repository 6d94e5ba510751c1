//! The layouts, parsed once from their text. `structures.txt` gives the syntax.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::MessageKind;
use crate::kinds::{action, event, plain};

type Word = &'static str;

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let kinds = plain::ALL.iter().chain(event::ALL).chain(action::ALL);
    let layouts = plain::LAYOUTS.iter().chain(event::LAYOUTS).chain(action::LAYOUTS);
    let messages = kinds.zip(layouts).map(|((kind, _), text)| {
        let items = items(&mut text.trim_start_matches('*').split_whitespace());
        (*kind, Layout { items, is_confirmed: text.starts_with('*') })
    });
    let parts = PARTS.iter().map(|(name, words)| (*name, items(&mut words.iter().copied())));
    let lists = LISTS.iter().map(|(name, words)| (*name, Names::parse(words)));
    Table { messages: messages.collect(), parts: parts.collect(), lists: lists.collect() }
});

type Entries = LazyLock<BTreeMap<Word, Vec<Word>>>;
static PARTS: Entries = LazyLock::new(|| entries(include_str!("structures.txt")));
static LISTS: Entries = LazyLock::new(|| entries(include_str!("names.txt")));

pub(super) struct Table {
    pub(super) messages: BTreeMap<MessageKind, Layout>,
    pub(super) parts: BTreeMap<Word, Vec<Item>>,
    pub(super) lists: BTreeMap<Word, Names>,
}

pub(super) struct Layout {
    pub(super) items: Vec<Item>,
    pub(super) is_confirmed: bool,
}

#[derive(Debug)]
pub(super) enum Item {
    Field(Word, Type),
    Inline(Word),
    Align,
    If(Sum, Vec<Item>),
}

#[derive(Debug)]
pub(super) enum Type {
    /// Of so many bytes.
    Unsigned(usize),
    I32,
    I64,
    F32,
    F64,
    Bool,
    Guid,
    Id,
    Text,
    Wide,
    Bytes,
    Packed(u32),
    Part(Word),
    Named(Word),
    NamedId(Word),
    List(Box<Type>, Option<Sum>),
    Table(Box<[Type; 2]>),
    /// A slip in the table, which a test finds.
    Unknown(Word),
}

/// A field, an operator and a number. Either the field or the other two may be left out.
#[derive(Debug)]
pub(super) struct Sum {
    pub(super) field: Word,
    pub(super) operator: Word,
    pub(super) number: u64,
}

pub(super) struct Names {
    pub(super) size: usize,
    are_bits: bool,
    names: BTreeMap<u64, Word>,
}

fn entries(text: Word) -> BTreeMap<Word, Vec<Word>> {
    let (mut entries, mut name) = (BTreeMap::<_, Vec<_>>::new(), "");
    for line in text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty()) {
        let words;
        (name, words) = line.split_once(" = ").unwrap_or((name, line));
        entries.entry(name).or_default().extend(words.split_whitespace());
    }
    entries
}

fn number(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or(text.parse(), |hex| u64::from_str_radix(hex, 16)).ok()
}

/// Up to a closing bracket, or the end.
fn items(words: &mut impl Iterator<Item = Word>) -> Vec<Item> {
    let mut all = Vec::new();
    while let Some(word) = words.next().filter(|word| *word != ")") {
        all.extend(item(word, words));
    }
    all
}

fn item(word: Word, words: &mut impl Iterator<Item = Word>) -> Vec<Item> {
    let item = if word == "(" {
        return items(words);
    } else if word == "align" {
        Item::Align
    } else if let Some(test) = word.strip_suffix('?') {
        Item::If(Sum::parse(test), item(words.next().unwrap_or_default(), words))
    } else if let Some(part) = word.strip_prefix('+') {
        Item::Inline(part)
    } else if let Some((name, kind)) = word.split_once(':') {
        Item::Field(name, Type::parse(kind))
    } else {
        match Type::parse(word) {
            Type::Unknown(_) => Item::Field(word, Type::Unsigned(4)),
            own => Item::Field(word, own),
        }
    };
    vec![item]
}

impl Type {
    fn parse(word: Word) -> Self {
        let within = |open, close| word.strip_prefix(open)?.strip_suffix(close);
        if let Some(inner) = within('[', ']') {
            let counted = inner.rsplit_once(';').filter(|(_, count)| !count.contains(']'));
            let (item, count) = counted.unzip();
            return Self::List(Self::parse(item.unwrap_or(inner)).into(), count.map(Sum::parse));
        } else if let Some((key, value)) = within('{', '}').and_then(|it| it.split_once('=')) {
            return Self::Table([key, value].map(Self::parse).into());
        } else if let Some(base) = word.strip_prefix("packed@").and_then(number) {
            return Self::Packed(base as u32);
        } else if let Some(list) = word.strip_prefix("id@").filter(|it| LISTS.contains_key(it)) {
            return Self::NamedId(list);
        }
        match word {
            "u8" => Self::Unsigned(1),
            "u16" => Self::Unsigned(2),
            "u24" => Self::Unsigned(3),
            "u32" => Self::Unsigned(4),
            "u64" => Self::Unsigned(8),
            "i32" => Self::I32,
            "i64" => Self::I64,
            "f32" => Self::F32,
            "f64" => Self::F64,
            "bool" => Self::Bool,
            "guid" => Self::Guid,
            "id" => Self::Id,
            "text" => Self::Text,
            "wide" => Self::Wide,
            "bytes" => Self::Bytes,
            _ if PARTS.contains_key(word) => Self::Part(word),
            _ if LISTS.contains_key(word) => Self::Named(word),
            _ => Self::Unknown(word),
        }
    }
}

impl Sum {
    fn parse(text: Word) -> Self {
        let is_name = |letter: char| letter.is_ascii_lowercase() || letter == '_';
        let (field, rest) = text.split_at(text.find(|it| !is_name(it)).unwrap_or(text.len()));
        let digits = rest.find(|it: char| it.is_ascii_digit()).unwrap_or(rest.len());
        Self { field, operator: &rest[..digits], number: number(&rest[digits..]).unwrap_or(0) }
    }

    /// Its value when the field has this one.
    pub(super) fn of(&self, field: u64) -> u64 {
        match self.operator {
            "&" => field & self.number,
            "!&" => !field & self.number,
            "=" => (field == self.number).into(),
            ">>" => field >> self.number,
            "-" => field.saturating_sub(self.number),
            _ => field + self.number,
        }
    }
}

impl Names {
    fn parse(words: &[Word]) -> Self {
        let size = match Type::parse(words.first().unwrap_or(&"")) {
            Type::Unsigned(size) => size,
            _ => 4,
        };
        let are_bits = words.get(1) == Some(&"bits");
        let (mut names, mut next) = (BTreeMap::new(), u64::from(are_bits));
        for word in words.iter().skip(1 + usize::from(are_bits)) {
            let (own, name) = word.split_once('=').unwrap_or(("", word));
            let value = number(own).unwrap_or(next);
            names.extend((name != "_").then_some((value, name)));
            next = if are_bits { value << 1 } else { value + 1 };
        }
        Self { size, are_bits, names }
    }

    /// Bits without a name follow the others, in hex.
    pub(super) fn label(&self, value: u64) -> Option<String> {
        if !self.are_bits {
            return self.names.get(&value).map(|name| (*name).to_owned());
        }
        let set = self.names.iter().filter(|(bit, _)| value & *bit != 0);
        let others = set.clone().fold(value, |others, (bit, _)| others & !bit);
        let names = set.map(|(_, name)| (*name).to_owned());
        let names = Vec::from_iter(names.chain((others != 0).then(|| format!("{others:#X}"))));
        (others != value).then(|| names.join("|"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_type(kind: &Type, known: &[Word], slips: &mut Vec<String>) {
        match kind {
            Type::Unknown(word) => slips.push(format!("type {word}")),
            Type::List(item, count) => {
                count.iter().for_each(|count| check_sum(count, known, slips));
                check_type(item, known, slips);
            }
            Type::Table(pair) => pair.iter().for_each(|it| check_type(it, known, slips)),
            // This would not end for a part that holds itself.
            Type::Part(part) => check(&TABLE.parts[part], &mut Vec::new(), slips),
            _ => {}
        }
    }

    fn check_sum(sum: &Sum, known: &[Word], slips: &mut Vec<String>) {
        let has_field = ["", "more"].contains(&sum.field) || known.contains(&sum.field);
        if !has_field || !["", "&", "!&", "=", ">>", "-"].contains(&sum.operator) {
            slips.push(format!("{sum:?}"));
        }
    }

    fn check(items: &[Item], known: &mut Vec<Word>, slips: &mut Vec<String>) {
        for item in items {
            match item {
                Item::Field(name, kind) => {
                    check_type(kind, known, slips);
                    let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
                    if name.is_empty() || !is_plain || known.contains(name) {
                        slips.push(format!("field {name} after {known:?}"));
                    }
                    known.push(name);
                }
                Item::Inline(part) => check(&TABLE.parts[part], known, slips),
                // The branches of a choice may share a name.
                Item::If(test, items) if test.operator == "=" || test.operator == "!&" => {
                    check_sum(test, known, slips);
                    let mut tested = Vec::from_iter(
                        known.iter().copied().filter(|it| ["flags", "options"].contains(it)),
                    );
                    check(items, &mut tested, slips);
                }
                Item::If(test, items) => {
                    check_sum(test, known, slips);
                    check(items, known, slips);
                }
                Item::Align => {}
            }
        }
    }

    #[test]
    fn every_layout_names_only_types_and_fields_that_exist() {
        let mut slips = Vec::new();
        for (kind, layout) in &TABLE.messages {
            let header =
                kind.inner_type().map(|_| &TABLE.messages[&MessageKind::Plain(kind.opcode())]);
            let mut known = Vec::new();
            header
                .into_iter()
                .chain([layout])
                .for_each(|it| check(&it.items, &mut known, &mut slips));
        }
        assert_eq!(slips, [""; 0]);
        assert_eq!(TABLE.messages.len(), plain::ALL.len() + event::ALL.len() + action::ALL.len());
    }
}
