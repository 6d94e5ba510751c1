//! The columns that hold one of a few words.

use std::fmt;

use acreplay_fixtures::typed::unknown;
use serde::Serialize;

use super::sheet::letters;

macro_rules! words {
    ($($(#[$doc:meta])* $visibility:vis $enum:ident { $($variant:ident = $word:literal),+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        #[non_exhaustive]
        $visibility enum $enum {
            $(#[serde(rename = $word)] $variant,)+
        }

        impl Word for $enum {
            const ALL: &[Self] = &[$(Self::$variant),+];

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl fmt::Display for $enum {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.word())
            }
        }
    )+};
}

pub(super) trait Word: Copy + 'static {
    const ALL: &[Self];

    fn word(self) -> &'static str;

    fn parse(text: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|it| it.word() == letters(text)).ok_or_else(|| {
            unknown("word", text, &Self::ALL.iter().map(|it| it.word()).collect::<Vec<_>>())
        })
    }
}

words! {
    /// A kind of difference from the original client.
    pub Gap {
        Framing = "framing", Material = "material", Lighting = "lighting", Shadow = "shadow",
        Liquid = "liquid", Effect = "effect"
    }
    pub(super) Weather { Sunny = "sunny", Clear = "clear", Cloudy = "cloudy", Rainy = "rainy" }
    pub(super) Shot { Wide = "wide", Ground = "ground" }
    pub(super) Kind { Still = "still", Clip = "clip" }
    pub(super) Source { Original = "original", Other = "other" }
    pub(super) Status { Unverified = "unverified", Verified = "verified" }
    pub(super) Daytime { Dawn = "dawn", Day = "day", Dusk = "dusk", Night = "night" }
}

impl Daytime {
    /// Dereth's night ends at 0.25 and begins at 0.875. Dawn and dusk are a game hour either side.
    pub(super) fn of(fraction: f32) -> Self {
        match fraction {
            0.1875..0.3125 => Self::Dawn,
            0.3125..0.8125 => Self::Day,
            0.8125..0.9375 => Self::Dusk,
            _ => Self::Night,
        }
    }
}
