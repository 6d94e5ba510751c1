//! What a user asks of a replay, and the content and settings that follow from it.

use std::fmt;
use std::path::PathBuf;

use acreplay_content::world::BuiltIn;
use acreplay_content::{Content, DatRole, Dats};
use acreplay_db::{Run, RunSource, Session, Source};
use acreplay_sim::{Rules, Settings, TimeOverride};

use crate::pack::PackedSource;
use crate::stored::changed_records;
use crate::{Error, Result};

/// Whatever is left at its default comes from the session's newest modelled run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choices {
    pub content: ContentChoice,
    pub rules: Option<Rules>,
    pub seed: Option<u64>,
    /// `Some(None)` takes the stored run's pin away, as it does in the next two.
    pub pin_time: Option<Option<f32>>,
    pub pin_day_group: Option<Option<u32>>,
    pub override_time: Option<Option<TimeOverride>>,
    pub near_radius: Option<u8>,
    pub far_radius: Option<u8>,
    pub clock_rate: Option<f64>,
    pub weather: Option<bool>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum ContentChoice {
    /// The records packed in the session if there are any, and otherwise the built-in world.
    #[default]
    Stored,
    BuiltIn,
    Dats(PathBuf),
}

/// Where a replay's content comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContentOrigin {
    BuiltIn,
    /// Retail uses every landblock id, so real traffic gets none of the built-in land.
    BuiltInSky,
    Dats,
    /// A folder of DATs without the cell file.
    DatsWithoutCells,
    Packed,
}

impl ContentOrigin {
    /// As in JSON and in a stored run.
    pub fn label(self) -> &'static str {
        match self {
            Self::BuiltIn | Self::BuiltInSky => "built-in",
            Self::Dats | Self::DatsWithoutCells => "dats",
            Self::Packed => "packed",
        }
    }

    /// What every view of such a replay must tell its user.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::BuiltInSky => Some(
                "no DATs: the sky and its counts are the built-in world's, not the game's; objects \
                 are placeholders and their scripts are unresolved",
            ),
            Self::DatsWithoutCells => Some("no client_cell_1.dat: every landblock is unresolved"),
            _ => None,
        }
    }

    /// The caveat of a stored run, in a session from `source`.
    #[doc(hidden)]
    pub fn caveat_of(run: &Run, source: Source) -> Option<&'static str> {
        let is_built_in = run.source == RunSource::Modelled && run.content == Self::BuiltIn.label();
        Self::BuiltInSky.caveat().filter(|_| is_built_in && source != Source::Scenario)
    }
}

impl fmt::Display for ContentOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::BuiltIn => "built-in world",
            Self::BuiltInSky => "built-in sky only",
            Self::Dats | Self::DatsWithoutCells => "DAT files",
            Self::Packed => "packed records",
        })
    }
}

pub(crate) fn settings_of(session: &Session, run: &Run) -> Result<Settings> {
    serde_json::from_value(run.settings.clone().into()).map_err(|error| Error::StoredSettings {
        session: session.path().to_owned(),
        run: run.name.clone(),
        cause: error.to_string(),
    })
}

impl Choices {
    /// Fills what is not chosen with a scenario's own settings.
    #[must_use]
    pub fn or_scenario(mut self, own: &acreplay_fixtures::Settings) -> Self {
        self.rules = self.rules.or(own.rules);
        self.seed = self.seed.or(own.seed);
        self.pin_time = self.pin_time.or(own.pin_time.map(Some));
        self.pin_day_group = self.pin_day_group.or(own.pin_day_group.map(Some));
        self.near_radius = self.near_radius.or(own.near_radius);
        self.far_radius = self.far_radius.or(own.far_radius);
        self
    }

    /// A radius that is given pushes the other one out of its way.
    pub(crate) fn over(&self, mut settings: Settings) -> Settings {
        let (near, far) = (settings.near_radius, settings.far_radius);
        settings.near_radius = self.near_radius.unwrap_or(near.min(self.far_radius.unwrap_or(far)));
        settings.far_radius = self.far_radius.unwrap_or(far.max(settings.near_radius));
        settings.rules = self.rules.unwrap_or(settings.rules);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.pin_time = self.pin_time.unwrap_or(settings.pin_time);
        settings.pin_day_group = self.pin_day_group.unwrap_or(settings.pin_day_group);
        settings.override_time = self.override_time.unwrap_or(settings.override_time);
        settings.clock_rate = self.clock_rate.unwrap_or(settings.clock_rate);
        settings.weather = self.weather.unwrap_or(settings.weather);
        settings
    }

    pub(crate) fn open_content(
        &self,
        session: &Session,
        source: Source,
        newest: Option<&Run>,
    ) -> Result<(Content, ContentOrigin)> {
        let built_in = match source {
            Source::Scenario => (Content::new(BuiltIn::with_land()), ContentOrigin::BuiltIn),
            _ => (Content::new(BuiltIn::sky_only()), ContentOrigin::BuiltInSky),
        };
        match &self.content {
            ContentChoice::BuiltIn => Ok(built_in),
            ContentChoice::Dats(folder) => {
                let dats = Dats::open(folder)?;
                let whole = dats.has(DatRole::Cell);
                let origin =
                    if whole { ContentOrigin::Dats } else { ContentOrigin::DatsWithoutCells };
                Ok((Content::new(dats), origin))
            }
            ContentChoice::Stored if !session.packed_ids()?.is_empty() => {
                Ok((Content::new(PackedSource(session.clone())), ContentOrigin::Packed))
            }
            ContentChoice::Stored => match newest.filter(|run| run.content != built_in.1.label()) {
                Some(run) if !changed_records(session, run, &built_in.0)?.is_empty() => {
                    Err(Error::NeedsDats {
                        session: session.path().to_owned(),
                        run: run.name.clone(),
                    })
                }
                _ => Ok(built_in),
            },
        }
    }
}
