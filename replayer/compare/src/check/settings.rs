//! Replay settings, from an expectation file and back to the flags that repeat them.

use std::fmt::Display;

use acreplay_replayer::{Choices, ContentChoice};

use super::table::{Parsed, Table};

const KEYS: [&str; 8] = [
    "rules",
    "seed",
    "pin_time",
    "pin_day_group",
    "near_radius",
    "far_radius",
    "clock_rate",
    "weather",
];

/// Fills what is not yet chosen from the `settings` of a table.
pub(super) fn fill(choices: &mut Choices, parent: Table) -> Parsed<()> {
    let Some(table) = parent.child("settings")? else { return Ok(()) };
    let table = table.only(&KEYS)?;
    let unpinned = |key| {
        let text = table.get(key).and_then(|value| value.text().ok());
        text.is_some_and(|text| text.eq_ignore_ascii_case("none"))
    };
    let pin_time =
        if unpinned("pin_time") { Some(None) } else { table.parse("pin_time")?.map(Some) };
    let pin_day_group = match unpinned("pin_day_group") {
        true => Some(None),
        false => table.parse("pin_day_group")?.map(Some),
    };
    choices.rules = choices.rules.or(table.parse("rules")?);
    choices.seed = choices.seed.or(table.parse("seed")?);
    choices.pin_time = choices.pin_time.or(pin_time);
    choices.pin_day_group = choices.pin_day_group.or(pin_day_group);
    choices.near_radius = choices.near_radius.or(table.parse("near_radius")?);
    choices.far_radius = choices.far_radius.or(table.parse("far_radius")?);
    choices.clock_rate = choices.clock_rate.or(table.parse("clock_rate")?);
    choices.weather = choices.weather.or(table.parse("weather")?);
    Ok(())
}

/// Those of [`KEYS`] that are chosen, with their values.
pub(super) fn chosen(choices: &Choices) -> Vec<(&'static str, String)> {
    fn text(value: Option<impl Display>) -> Option<String> {
        value.map(|value| value.to_string())
    }
    let values = [
        text(choices.rules),
        text(choices.seed),
        choices.pin_time.map(|pin| or_none(text(pin))),
        choices.pin_day_group.map(|pin| or_none(text(pin))),
        text(choices.near_radius),
        text(choices.far_radius),
        text(choices.clock_rate),
        text(choices.weather),
    ];
    KEYS.into_iter().zip(values).filter_map(|(key, value)| Some((key, value?))).collect()
}

fn or_none(value: Option<String>) -> String {
    value.unwrap_or_else(|| "none".to_owned())
}

/// The command-line words that make the same choices.
pub(super) fn flags(choices: &Choices) -> Vec<String> {
    let mut words = match &choices.content {
        ContentChoice::Dats(folder) => vec!["--dats".to_owned(), folder.display().to_string()],
        ContentChoice::BuiltIn => vec!["--no-dats".to_owned()],
        _ => Vec::new(),
    };
    let overridden = choices.override_time.map(|time| {
        ("override_time", or_none(time.map(|time| format!("{}@{}", time.fraction, time.frame))))
    });
    for (key, value) in chosen(choices).into_iter().chain(overridden) {
        words.extend([format!("--{}", key.replace('_', "-")), value]);
    }
    words
}
