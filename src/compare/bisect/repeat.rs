//! A step repeats its baseline: the flags that it leaves out are those that the baseline was given.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use serde_json::{Map, Value};

use super::Args;
use crate::Cli;

/// In the summary of a baseline.
pub(super) const FLAGS: &str = "bisect_flags";

const REPEATED: [&str; 22] = [
    "lockstep",
    "offline",
    "draw_all",
    "preset",
    "shot_at",
    "range",
    "speed",
    "pin_time",
    "pin_day_group",
    "patience",
    "linger",
    "judge",
    "count_tolerance",
    "hook",
    "pixel_step",
    "pixel_share",
    "region",
    "ignore",
    "loading_time",
    "distance",
    "frame_time_tolerance",
    "percentiles",
];

/// In lockstep there is no noise to allow for.
const EXACT: [&str; 3] = ["count_tolerance", "pixel_step", "pixel_share"];

fn parse(words: impl IntoIterator<Item = OsString>) -> Result<ArgMatches> {
    let matches = Cli::command().try_get_matches_from(words)?.remove_subcommand();
    Ok(matches.context("there is no command")?.1)
}

/// A step may run in another folder.
fn with_whole_path(value: &str) -> String {
    let (name, file) =
        value.split_once('=').map_or((None, value), |(name, file)| (Some(name), file));
    let is_file = Path::new(file).extension().is_some() && Path::new(file).is_file();
    let whole = std::path::absolute(file).ok().filter(|_| is_file);
    let file = whole.map_or(file.to_owned(), |path| path.display().to_string());
    name.map_or(file.clone(), |name| format!("{name}={file}"))
}

/// The values of each flag on this command line that a step would repeat.
pub(super) fn given() -> Result<Map<String, Value>> {
    let matches = parse(env::args_os())?;
    let given = REPEATED
        .into_iter()
        .filter(|id| matches.value_source(id) == Some(ValueSource::CommandLine));
    let values = |id| {
        matches.get_raw(id).into_iter().flatten().map(|it| with_whole_path(&it.to_string_lossy()))
    };
    Ok(given.map(|id| (id.to_owned(), values(id).collect())).collect())
}

/// This command line, with what it leaves out of the baseline's flags.
pub(super) fn completed(baseline: Option<&Value>) -> Result<Args> {
    let (given, mut added) =
        (given()?, baseline.and_then(Value::as_object).cloned().unwrap_or_default());
    if given.contains_key("lockstep") || added.contains_key("lockstep") {
        EXACT.into_iter().for_each(|id| _ = added.entry(id).or_insert(["0"].into()));
    }
    // A session may come from anywhere, so it cannot add a flag that runs or writes something.
    added.retain(|id, _| REPEATED.contains(&id.as_str()) && !given.contains_key(id));
    if given.contains_key("lockstep") {
        added.remove("speed");
    }
    if let Some(preset) = added.get("preset").and_then(|it| it[0].as_str()) {
        anyhow::ensure!(
            acreplay_harness::Preset::text(preset).is_some(),
            "the baseline was run with --preset {preset}; give that again"
        );
    }
    let flags = added.iter().flat_map(|(id, values)| {
        let values = values.as_array().into_iter().flatten().filter_map(Value::as_str);
        values.map(move |value| match (id.replace('_', "-"), value) {
            (switch, "true") if ["lockstep", "offline", "draw-all"].contains(&&*switch) => {
                format!("--{switch}")
            }
            (flag, value) => format!("--{flag}={value}"),
        })
    });
    let mut words: Vec<OsString> = env::args_os().collect();
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end..end, flags.map(OsString::from));
    let matches = parse(words).context("with the flags that the baseline was given")?;
    Ok(Args::from_arg_matches(&matches)?)
}
