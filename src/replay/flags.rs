//! The flags of every command that replays.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use acreplay_db::Session;
use acreplay_replayer::{Choices, ContentChoice, Moment, Replayer, json_object};
use acreplay_sim::{Rules, TimeOverride};
use anyhow::{Context, Result};
use serde_json::Value;

use crate::{print, progress};

#[derive(clap::Args, Clone)]
#[command(
    next_help_heading = "Replay settings (default: those of the session's newest modelled run)"
)]
pub(crate) struct Flags {
    /// The folder with client_portal.dat and client_cell_1.dat
    #[arg(long, env = "ACREPLAY_DATS", value_name = "DIR", hide_env_values = true)]
    dats: Option<PathBuf>,
    /// Use the built-in content, even if DATs are given or packed
    #[arg(long)]
    no_dats: bool,
    /// Which client to follow where they differ
    #[arg(long, value_name = "acdream|retail")]
    rules: Option<Rules>,
    /// Seeds CallPES delays and particles
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Hold the time of day: 0 is midnight, 0.5 noon, `none` no pin
    #[arg(long, value_name = "FRACTION")]
    pin_time: Option<OrNone<f32>>,
    /// Hold the day group, counted from 0, or `none`
    #[arg(long, value_name = "N")]
    pin_day_group: Option<OrNone<u32>>,
    /// Set the time of day at a frame or time, until the next sync: 0.75@90s, or `none`
    #[arg(long, value_name = "FRACTION@WHEN")]
    override_time: Option<OrNone<Override>>,
    /// Landblocks around the player that hold objects
    #[arg(long, value_name = "N")]
    near_radius: Option<u8>,
    /// Landblocks around the player that have terrain
    #[arg(long, value_name = "N")]
    far_radius: Option<u8>,
    /// Game seconds to a real second, between syncs
    #[arg(long, value_name = "RATE")]
    clock_rate: Option<f64>,
    /// The client's weather option
    #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    weather: Option<bool>,
}

impl Flags {
    pub(crate) fn choices(&self) -> Choices {
        let mut choices = Choices::default();
        choices.content = match &self.dats {
            _ if self.no_dats => ContentChoice::BuiltIn,
            Some(folder) => ContentChoice::Dats(folder.clone()),
            None => ContentChoice::Stored,
        };
        choices.rules = self.rules;
        choices.seed = self.seed;
        choices.pin_time = self.pin_time.map(|pin| pin.0);
        choices.pin_day_group = self.pin_day_group.map(|pin| pin.0);
        choices.override_time = self.override_time.map(|time| time.0.map(|time| time.0));
        choices.near_radius = self.near_radius;
        choices.far_radius = self.far_radius;
        choices.clock_rate = self.clock_rate;
        choices.weather = self.weather;
        choices
    }

    /// Its session, and the flags with which another command would replay it the same.
    pub(crate) fn arguments_for(&self, replayer: &Replayer) -> Result<Vec<String>> {
        let mut words = vec![replayer.session().path().display().to_string()];
        let mut usual = Choices::default();
        usual.content = self.choices().content;
        match &usual.content {
            ContentChoice::BuiltIn => words.push("--no-dats".to_owned()),
            ContentChoice::Dats(folder) => {
                words.extend(["--dats".to_owned(), folder.display().to_string()])
            }
            _ => {}
        }
        let usual = json_object(Replayer::new(replayer.session().clone(), &usual)?.settings());
        for (name, value) in json_object(replayer.settings())
            .into_iter()
            .filter(|(name, value)| usual.get(name) != Some(value))
        {
            let value = match value {
                Value::Null => "none".to_owned(),
                Value::String(text) => text,
                Value::Object(time) => format!("{}@{}", time["fraction"], time["frame"]),
                value => value.to_string(),
            };
            words.extend([format!("--{}", name.replace('_', "-")), value]);
        }
        Ok(words)
    }

    /// Opens a session for replay, with a progress bar.
    pub(crate) fn open(&self, session: &Path) -> Result<Replayer> {
        self.replayer(progress::reading("Replaying", session)?)
    }

    /// Says on stderr what the session's content lacks.
    pub(crate) fn replayer(&self, session: Session) -> Result<Replayer> {
        let replayer = Replayer::new(session, &self.choices())?;
        if let Some(caveat) = replayer.content_origin().caveat() {
            print::note(caveat);
        }
        Ok(replayer)
    }
}

/// A value, or the word `none`.
#[derive(Clone, Copy)]
struct OrNone<T>(Option<T>);

impl<T: FromStr> FromStr for OrNone<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        (!text.eq_ignore_ascii_case("none")).then(|| text.parse()).transpose().map(Self)
    }
}

#[derive(Clone, Copy)]
struct Override(TimeOverride);

impl FromStr for Override {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (fraction, when) =
            text.split_once('@').context("expected FRACTION@WHEN, such as 0.75@90s")?;
        // Landmarks come out of the replay that this setting goes into.
        let frame =
            when.parse::<Moment>()?.fixed_frame().context("give a frame or a time after the @")?;
        Ok(Self(TimeOverride { frame, fraction: fraction.parse()? }))
    }
}
