//! The columns that hold one of a few words.

use acreplay_fixtures::typed::unknown;
use serde::Serialize;
use strum::VariantArray;

use super::sheet::letters;

/// Declares enums whose variants are spelled in lower case.
macro_rules! words {
    ($($(#[$doc:meta])* $visibility:vis $enum:ident { $($variant:ident),+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        #[derive(strum::Display, strum::IntoStaticStr, VariantArray)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase")]
        #[non_exhaustive]
        $visibility enum $enum { $($variant),+ }

        impl Word for $enum {}
    )+};
}

pub(super) trait Word: Copy + VariantArray + Into<&'static str> {
    const ALL: &[Self] = Self::VARIANTS;

    fn word(self) -> &'static str {
        self.into()
    }

    fn parse(text: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|it| it.word() == letters(text)).ok_or_else(|| {
            unknown("word", text, &Self::ALL.iter().map(|it| it.word()).collect::<Vec<_>>())
        })
    }
}

words! {
    /// A kind of difference from the original client.
    pub Gap { Framing, Material, Lighting, Shadow, Liquid, Effect }
    pub(super) Weather { Sunny, Clear, Cloudy, Rainy }
    pub(super) Shot { Wide, Ground }
    pub(super) Kind { Still, Clip }
    pub(super) Source { Original, Other }
    pub(super) Status { Unverified, Verified }
    pub(super) Daytime { Dawn, Day, Dusk, Night }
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
