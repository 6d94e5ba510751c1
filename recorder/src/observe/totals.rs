//! Totals as people type them: `GameSky::Draw = 24,576  (60Hz render rate)`, among other text.
//!
//! Every line that looks like a total is counted, or else named in an error or a warning.

use std::collections::HashMap;

use super::hooks::{self, quoted};
use super::observations::Firing;
use super::reading::{Fault, Line, Reading, lines, records};

/// What may stand between a name and its number, in notes, tables and spreadsheets.
const BETWEEN: &[char] =
    &[' ', '\t', '\u{A0}', '=', ':', ',', ';', '|', '`', '*', '"', '\'', '.', '\u{201D}'];
const THOUSANDS: &[char] =
    &[',', '.', '\'', '\u{2019}', '_', ' ', '\u{A0}', '\u{202F}', '\u{2009}'];
const COLUMN_SEPARATORS: [u8; 5] = *b",;\t| ";
const COUNT_HEADINGS: [&str; 8] =
    ["calls", "count", "total", "hits", "call count", "total calls", "hit count", "counts"];
const RATE_UNITS: [&str; 8] = ["per", "hz", "fps", "s", "ms", "k", "m", "percent"];
/// No total is typed on a longer line, and the limit bounds the search for names in one.
const LONGEST_LINE: usize = 4096;

pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
    let (mut totals, mut header) = (HashMap::new(), None);
    for line in lines(text) {
        if line.text.len() > LONGEST_LINE {
            reading.warn(line, format!("it is over the limit of {LONGEST_LINE} bytes"));
            continue;
        }
        if let Some(found) = Header::of(line.text) {
            header = Some(found);
            continue;
        }
        let found = match header.as_ref().and_then(|header| header.total_in(line.text)) {
            Some(total) => total.map(Vec::from_iter),
            None => totals_in(line, reading),
        };
        for (hook, count) in found.map_err(|why| line.fault(why))? {
            match totals.get(&hook) {
                None => {
                    let added = reading.seen.add(Firing::bare(&hook, count), None);
                    added.map_err(|why| line.fault(why))?;
                    totals.insert(hook, (line.number, count));
                }
                Some((_, same)) if *same == count => {}
                Some((first, other)) => {
                    let why =
                        format!("{hook} is {count} here and {other} on line {first}; keep one");
                    return Err(line.fault(why));
                }
            }
        }
    }
    if totals.is_empty() {
        return Err(reading.nothing(
            "it holds neither the records of `acreplay cdb-script` nor totals such as \
             `GameSky::Draw = 24,576`",
        ));
    }
    Ok(())
}

/// A function's full name and its count.
type Total = (String, u64);

/// The heading line of a table, which says where its counts are.
struct Header {
    separator: u8,
    columns: usize,
    count: usize,
}

impl Header {
    fn of(line: &str) -> Option<Self> {
        if line.contains('=') || names(line).next().is_some() {
            return None;
        }
        COLUMN_SEPARATORS.into_iter().find_map(|separator| {
            let cells = cells(line, separator);
            let is_count = |cell: &String| {
                let heading = cell.trim_matches(BETWEEN).replace('_', " ").to_lowercase();
                COUNT_HEADINGS.contains(&heading.as_str())
            };
            let count = cells.iter().position(is_count).filter(|_| cells.len() > 1)?;
            Some(Self { separator, columns: cells.len(), count })
        })
    }

    /// `None` if the line is no row of this table.
    fn total_in(&self, line: &str) -> Option<Result<Option<Total>, String>> {
        let cells = cells(line, self.separator);
        let alone = |cell: &String| {
            let name = names(cell).next()?;
            name.rest.trim_matches(BETWEEN).is_empty().then_some(name.function)
        };
        let (place, function) =
            cells.iter().enumerate().find_map(|(i, it)| Some((i, alone(it)?)))?;
        // A sentence with the word "calls" in it also passes for a header with spaces.
        let is_aligned = cells.len() == self.columns && !line.contains('=');
        if place == self.count || self.separator == b' ' && !is_aligned {
            return None;
        }
        if cells.len() > self.columns {
            let (found, columns) = (cells.len(), self.columns);
            return Some(Err(format!("it has {found} cells for {columns} columns")));
        }
        let cell = cells.get(self.count).map_or("", |cell| cell.trim_matches(['`', '*']));
        Some(match number(cell) {
            Some((count, _, rest)) if !is_rate(rest) => Ok(Some((function, count))),
            _ if is_unknown(cell) => Ok(None),
            _ => {
                whole_decimal(cell).map(|it| Some((function, it))).ok_or_else(|| not_a_count(cell))
            }
        })
    }
}

/// `372.0` or `3.72E+02`, as programs write a count. `3.72E+05` has lost its last digits.
fn whole_decimal(cell: &str) -> Option<u64> {
    let value =
        cell.parse::<f64>().ok().filter(|it| it.fract() == 0.0 && (0.0..1e15).contains(it))?;
    let written = cell.split(['e', 'E']).next()?.bytes().filter(u8::is_ascii_digit).count();
    (written >= value.to_string().len()).then_some(value as u64)
}

/// Without the empty ones at the end. Spaces separate however many there are.
fn cells(line: &str, separator: u8) -> Vec<String> {
    let row = records(line, separator).next().unwrap_or_default();
    let cells = row.iter().filter(|cell| separator != b' ' || !cell.is_empty());
    let mut cells: Vec<_> = cells.map(str::to_owned).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// The totals in a line of free text.
fn totals_in(line: Line<'_>, reading: &mut Reading<'_>) -> Result<Vec<Total>, String> {
    let (mut totals, mut doubt, mut is_read) = (Vec::new(), None, false);
    for Name { function, before, rest } in names(line.text) {
        let value = rest.trim_start_matches(BETWEEN);
        let between = &rest[..rest.len() - value.len()];
        let leads = !before.contains(|c: char| c.is_alphabetic());
        let is_listed = !totals.is_empty() && before.trim_end().ends_with([',', ';', '|']);
        if !leads && !is_listed && !between.contains(['=', ':']) {
            continue;
        }
        let Some((count, marks, after)) = number(value) else {
            is_read |= !between.is_empty() && is_unknown(value) && !value.starts_with("- ");
            if between.contains('=') && !is_unknown(value) {
                return Err(not_a_count(value));
            }
            continue;
        };
        if is_rate(after) {
            return Err(not_a_count(value));
        }
        if let Some(mark) = marks.filter(|mark| separates_columns(*mark, between)) {
            return Err(format!(
                "{} may be one number or two, as {mark:?} also follows the name; write \
                 `{function} = COUNT`, or add a header line with a column called `calls`",
                quoted(value)
            ));
        }
        if after.trim_start_matches(BETWEEN).starts_with(|c: char| c.is_ascii_digit()) {
            doubt = Some(format!(
                "it has several numbers, and the first, {count}, is taken as the count; a header \
                 line with a column called `calls` says which is"
            ));
        }
        totals.push((function, count));
    }
    if totals.is_empty() && !is_read && looks_like_total(line.text) {
        reading.warn(
            line,
            format!("{} is not counted; write `Class::Function = COUNT`", quoted(line.text)),
        );
    } else if let Some(other) = unknown_name(line.text) {
        reading
            .warn(line, format!("{} is no known function; write `Class::Function`", quoted(other)));
    }
    doubt.into_iter().for_each(|doubt| reading.warn(line, doubt));
    Ok(totals)
}

/// Whether a mark inside a number is also what divides the line into columns.
fn separates_columns(mark: char, between: &str) -> bool {
    let is_quoted = between.ends_with('"');
    let divider = between.chars().find(|c| "=:,;|\t".contains(*c)).unwrap_or(' ');
    !is_quoted && mark == divider
}

/// Whether a line has a number right beside a function's name, or is a lone word and a number.
fn looks_like_total(line: &str) -> bool {
    let is_number = |word: &str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        word.starts_with(|c: char| c.is_ascii_digit()) && !word.starts_with("0x")
    };
    let is_beside = |name: Name<'_>| {
        // The number of an item in a list ends in a point.
        let before = words(name.before).next_back().filter(|word| !word.ends_with(['.', '*']));
        before.into_iter().chain(words(name.rest).take(2)).any(is_number)
    };
    let mut all = words(line);
    let is_pair = all.next().is_some_and(|word| word.starts_with(char::is_alphabetic))
        && all.next().is_some_and(is_number)
        && all.all(is_number);
    names(line).any(is_beside) || is_pair && line.contains([',', ';', '\t', '|', ':'])
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split([' ', '\t', ',', ';', '|', '=']).filter(|word| !word.is_empty())
}

/// A word before `= NUMBER` that names no function.
fn unknown_name(line: &str) -> Option<&str> {
    line.match_indices('=').find_map(|(at, _)| {
        number(line[at + 1..].trim_start())?;
        let before = line[..at].trim_end_matches(|c: char| !is_in_name(c) && c != ')');
        let word = before.rsplit(|c| !is_in_name(c)).next()?;
        (!word.is_empty() && names(word).next().is_none()).then_some(word)
    })
}

/// A function that a line names.
struct Name<'a> {
    function: String,
    before: &'a str,
    /// After the name and its brackets.
    rest: &'a str,
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_:<>~".contains(c)
}

fn names(line: &str) -> impl Iterator<Item = Name<'_>> {
    let starts_word = move |&(at, c): &(usize, char)| {
        c.is_ascii_alphabetic() && !line[..at].trim_end_matches(['>', '~']).ends_with(is_in_name)
    };
    line.char_indices().filter(starts_word).filter_map(move |(at, _)| {
        let word = line[at..].split(|c| !is_in_name(c)).next()?;
        // In `Class::Function:372` the single colon is no part of the name.
        let is_lone_colon = |&(i, c): &(usize, char)| {
            c == ':' && !word[..i].ends_with(':') && !word[i + 1..].starts_with(':')
        };
        let word = word.char_indices().find(is_lone_colon).map_or(word, |(end, _)| &word[..end]);
        let word = word.trim_end_matches(':');
        let function = hooks::full_name(word)?;
        let rest = &line[at + word.len()..];
        let rest = rest.strip_prefix('(').and_then(|it| it.split_once(')')).map_or(rest, |it| it.1);
        let before = line[..at].strip_suffix("acclient!").unwrap_or(&line[..at]);
        Some(Name { function, before, rest })
    })
}

fn is_unknown(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or("?");
    ["?", "-", "n/a", "na", "null", "unknown"].iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// Whether what follows a number makes it a rate, a time or a multiple.
fn is_rate(after: &str) -> bool {
    let after = after.trim_start().to_lowercase();
    let unit = after.strip_prefix("calls").unwrap_or(&after).trim_start();
    let word = unit.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    unit.starts_with(['/', '%']) || RATE_UNITS.contains(&word)
}

fn not_a_count(text: &str) -> String {
    format!("{} is not a whole number of calls", quoted(text))
}

/// The count that a text starts with, the mark between its thousands, and the rest of the text.
/// A count is whole, so a mark that is followed by exactly three digits separates thousands.
fn number(text: &str) -> Option<(u64, Option<char>, &str)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (first, mut rest) = text.split_at(digits(text));
    let (mut all, mut mark) = (first.to_owned(), None);
    while let Some(group) = rest.strip_prefix(THOUSANDS).filter(|group| digits(group) == 3) {
        let next = rest.chars().next();
        if first.len() > 3 || first.starts_with('0') || mark.is_some_and(|it| Some(it) != next) {
            break;
        }
        all += &group[..3];
        (mark, rest) = (next, &group[3..]);
    }
    let after_mark = rest.strip_prefix([',', '.']).unwrap_or(rest);
    let ends =
        after_mark.chars().next().is_none_or(|c| c.is_whitespace() || "()|;,\"`*#/%".contains(c));
    Some((all.parse().ok().filter(|_| ends)?, mark, rest))
}
