//! Everything besides traffic and content that a replay depends on.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::FrameNumber;

/// Which client to follow where the two are known to differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[strum(serialize_all = "lowercase")]
pub enum Rules {
    #[default]
    Acdream,
    Retail,
}

/// Every difference between the rule sets.
impl Rules {
    pub(crate) fn sun_takes_shortest_arc(self) -> bool {
        self == Self::Acdream
    }

    pub(crate) fn keyframes_wrap_past_midnight(self) -> bool {
        self == Self::Acdream
    }

    /// In whole colour bytes and at the Region's refresh periods, with a floor under the ambient.
    pub(crate) fn light_moves_in_steps(self) -> bool {
        self == Self::Retail
    }

    pub(crate) fn clock_goes_back(self) -> bool {
        self == Self::Acdream
    }

    pub(crate) fn forgets_unseen_objects(self) -> bool {
        self == Self::Retail
    }

    pub(crate) fn holds_deletes_of_unknown_objects(self) -> bool {
        self == Self::Retail
    }

    /// Otherwise the sky stands on the corner of the player's block.
    pub(crate) fn sky_follows_camera(self) -> bool {
        self == Self::Acdream
    }

    pub(crate) fn hiding_plays_scripts(self) -> bool {
        self == Self::Retail
    }

    pub(crate) fn sky_runs_pes_field(self) -> bool {
        self == Self::Acdream
    }
}

impl FromStr for Rules {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let mut all = [Self::Acdream, Self::Retail].into_iter();
        all.find(|rules| rules.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| SettingsError::UnknownRules(text.to_owned()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    pub rules: Rules,
    pub seed: u64,
    /// A day fraction that outranks the clock and the override. The date still advances.
    pub pin_time: Option<f32>,
    pub pin_day_group: Option<u32>,
    pub override_time: Option<TimeOverride>,
    /// In landblocks, as is `far_radius`.
    pub near_radius: u8,
    pub far_radius: u8,
    /// Ticks a second between syncs.
    pub clock_rate: f64,
    /// The client's weather option.
    pub weather: bool,
}

/// A client's `/time` command: a day fraction that holds from a frame until the next sync.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeOverride {
    pub frame: FrameNumber,
    pub fraction: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rules: Rules::default(),
            seed: 0,
            pin_time: None,
            pin_day_group: None,
            override_time: None,
            near_radius: 4,
            far_radius: 8,
            clock_rate: 1.0,
            weather: true,
        }
    }
}

const MAX_RADIUS: u8 = 32;
const MAX_CLOCK_RATE: f64 = 10_000.0;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    #[error("there are no {0:?} rules; choose acdream or retail")]
    UnknownRules(String),
    #[error("{0} is not a day fraction; give a number from 0 up to, but not including, 1")]
    DayFraction(f32),
    #[error("a radius of {0} landblocks is above the limit of {MAX_RADIUS}")]
    Radius(u8),
    #[error("the near radius ({near}) is larger than the far radius ({far})")]
    NearBeyondFar { near: u8, far: u8 },
    #[error("a clock rate of {0} is outside 0 to {MAX_CLOCK_RATE} ticks a second")]
    ClockRate(f64),
    #[error("there is no day group {pinned}: the content has {groups}, counted from 0")]
    DayGroup { pinned: u32, groups: usize },
}

impl Settings {
    pub(crate) fn check(&self, day_groups: usize) -> Result<(), SettingsError> {
        let overridden = self.override_time.map(|time| time.fraction);
        let mut fractions = self.pin_time.into_iter().chain(overridden);
        if let Some(fraction) = fractions.find(|fraction| !(0.0..1.0).contains(fraction)) {
            return Err(SettingsError::DayFraction(fraction));
        }
        let (near, far) = (self.near_radius, self.far_radius);
        if near.max(far) > MAX_RADIUS {
            return Err(SettingsError::Radius(near.max(far)));
        }
        if near > far {
            return Err(SettingsError::NearBeyondFar { near, far });
        }
        if !(0.0..=MAX_CLOCK_RATE).contains(&self.clock_rate) {
            return Err(SettingsError::ClockRate(self.clock_rate));
        }
        match self.pin_day_group {
            Some(pinned) if pinned as usize >= day_groups => {
                Err(SettingsError::DayGroup { pinned, groups: day_groups })
            }
            _ => Ok(()),
        }
    }
}
