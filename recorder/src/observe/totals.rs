//! Totals as people type them: `GameSky::Draw = 24,576  (60Hz render rate)`, among other text.

use std::collections::HashMap;

use super::hooks::{self, quoted};
use super::observations::Firing;
use super::reading::{Fault, Reading, lines};

/// What may stand between a name and its number, in notes, tables and spreadsheets.
const BETWEEN: &[char] = &[' ', '\t', '\u{A0}', '=', ':', ',', ';', '|', '`', '*', '"', '\'', '.'];
const THOUSANDS: &[char] =
    &[',', '.', '\'', '\u{2019}', '_', ' ', '\u{A0}', '\u{202F}', '\u{2009}'];

pub(super) fn read(text: &str, reading: &mut Reading<'_>) -> Result<(), Fault> {
    let mut totals = HashMap::new();
    for line in lines(text) {
        let Some((hook, between, rest)) = split(line.text) else { continue };
        let count = match number(rest) {
            Some(count) => count,
            None if is_unknown(rest) => continue,
            None if between.contains('=') => {
                return Err(line.fault(format!("{} is not a whole number of calls", quoted(rest))));
            }
            // Prose and tables of addresses name functions too.
            None if rest.starts_with("0x") || between.contains('`') => continue,
            None => {
                if rest.starts_with(|c: char| c.is_ascii_digit()) {
                    reading.leave_out(line, format!("{} is not a whole number", quoted(rest)));
                }
                continue;
            }
        };
        let hook = hooks::function(hook);
        match *totals.entry(hook.clone()).or_insert((line.number, count)) {
            (first, _) if first == line.number => {
                let added = reading.seen.add(Firing::bare(&hook, count), None);
                added.map_err(|why| line.fault(why))?;
            }
            (_, same) if same == count => {}
            (first, other) => {
                let why = format!("{hook} is {count} here and {other} on line {first}; keep one");
                return Err(line.fault(why));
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

/// For a line that starts with a function's name: that name, what follows it, and the rest.
fn split(line: &str) -> Option<(&str, &str, &str)> {
    let line = line.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let line = line.strip_prefix("acclient!").unwrap_or(line);
    let in_name = |c: char| c.is_ascii_alphanumeric() || "_:<>~".contains(c);
    let name = line[..line.find(|c| !in_name(c))?].trim_end_matches(':');
    let after = &line[name.len()..];
    let rest = after.trim_start_matches(BETWEEN);
    name.contains("::").then_some((name, &after[..after.len() - rest.len()], rest))
}

fn is_unknown(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or("?");
    ["?", "-", "n/a", "unknown"].iter().any(|unknown| unknown.eq_ignore_ascii_case(word))
}

/// A count is whole, so any mark that is followed by exactly three digits separates thousands.
fn number(text: &str) -> Option<u64> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (first, mut rest) = text.split_at(digits(text));
    let mut all = first.to_owned();
    while let Some(group) = rest.strip_prefix(THOUSANDS).filter(|group| digits(group) == 3) {
        if first.len() > 3 {
            return None;
        }
        all += &group[..3];
        rest = &group[3..];
    }
    let after_mark = rest.strip_prefix([',', '.']).unwrap_or(rest);
    let ends =
        after_mark.chars().next().is_none_or(|c| c.is_whitespace() || "(|;,\"`*#".contains(c));
    all.parse().ok().filter(|_| ends)
}
