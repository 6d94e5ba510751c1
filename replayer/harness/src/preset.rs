//! Presets: the arguments, variables and script that one client needs, as data.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use acreplay_fixtures::typed::{read_text, unknown};
use serde::Deserialize;

use crate::{Error, Result};

const BUILT_IN: [(&str, &str); 3] = [
    ("openac", include_str!("../../../presets/openac.toml")),
    ("acdream", include_str!("../../../presets/acdream.toml")),
    ("dereth", include_str!("../../../presets/dereth.toml")),
];

const PLACEHOLDERS: [&str; 12] = [
    "host",
    "port",
    "probe",
    "pin_time",
    "pin_day_group",
    "dats",
    "screenshots",
    "frame_times",
    "folder",
    "artifacts",
    "script",
    "name",
];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Preset {
    pub(crate) arguments: Vec<String>,
    pub(crate) variables: BTreeMap<String, String>,
    pub(crate) files: BTreeMap<String, String>,
    pub(crate) shots: Option<ShotScript>,
}

/// How the client is made to take a picture on a paused frame.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ShotScript {
    /// Written once for each shot.
    pub(crate) script: String,
    /// Within `{artifacts}`: the file that lets the script go on, and the one that it then saves.
    pub(crate) signal: String,
    pub(crate) picture: String,
}

/// What each placeholder stands for. One that is left out has no value in this run.
pub(crate) type Values = BTreeMap<&'static str, String>;

/// `None` if the text has a placeholder without a value.
pub(crate) fn fill(text: &str, values: &Values) -> Option<String> {
    let mut pieces = text.split('{');
    let start = pieces.next()?.to_owned();
    pieces.try_fold(start, |done, piece| match placeholder(piece) {
        Some((name, rest)) => Some(done + values.get(name)? + rest),
        None => Some(done + "{" + piece),
    })
}

/// For what follows a brace: the placeholder's name and the rest. Other braces are text.
fn placeholder(piece: &str) -> Option<(&str, &str)> {
    let is_word = |name: &str| name.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_');
    piece.split_once('}').filter(|(name, _)| !name.is_empty() && is_word(name))
}

impl Preset {
    pub const NAMES: [&str; 3] = [BUILT_IN[0].0, BUILT_IN[1].0, BUILT_IN[2].0];

    pub fn text(name: &str) -> Option<&'static str> {
        BUILT_IN.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, text)| *text)
    }

    /// A built-in one by its name, or a file.
    pub fn load(name: &str) -> Result<Self> {
        let refuse = |cause: String| Error::Preset(format!("{name}: {cause}"));
        let text = match Self::text(name) {
            Some(text) => text.to_owned(),
            None if Path::new(name).extension().is_none() && !Path::new(name).exists() => {
                return Err(Error::Preset(unknown("preset", name, &Self::NAMES)));
            }
            None => read_text(Path::new(name)).map_err(|error| refuse(error.to_string()))?,
        };
        let line = |at: usize| text[..at].matches('\n').count() + 1;
        let preset: Self = toml::from_str(&text).map_err(|error: toml::de::Error| {
            refuse(format!(
                "line {}: {}",
                line(error.span().map_or(0, |it| it.start)),
                error.message()
            ))
        })?;
        let shots = preset.shots.iter().flat_map(|it| [&it.signal, &it.picture]);
        let is_below = |path: &&String| {
            Path::new(path).components().all(|it| matches!(it, Component::Normal(_)))
        };
        if let Some(path) = preset.files.keys().chain(shots.clone()).find(|it| !is_below(it)) {
            return Err(refuse(format!("{path:?} must be a name within the preset's folder")));
        }
        let texts =
            preset.arguments.iter().chain(preset.variables.values()).chain(preset.files.values());
        let texts = texts.chain(shots).chain(preset.shots.iter().map(|it| &it.script));
        let mut used = texts.flat_map(|text| text.split('{').skip(1).filter_map(placeholder));
        if let Some((used, _)) = used.find(|(used, _)| !PLACEHOLDERS.contains(used)) {
            let line = line(text.find(&format!("{{{used}}}")).unwrap_or(0));
            return Err(refuse(format!(
                "line {line}: {}",
                unknown("placeholder", used, &PLACEHOLDERS)
            )));
        }
        drop(used);
        Ok(preset)
    }

    pub fn takes_shots(&self) -> bool {
        self.shots.is_some()
    }
}
