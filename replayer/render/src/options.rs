//! What a caller chooses about a picture. Each choice reads from and prints as text.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use strum::{EnumString, VariantArray, VariantNames};

use crate::{Camera, ParseError};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    pub size: Size,
    pub profile: Profile,
    pub camera: Camera,
    /// Also fill [`Picture::ids`](crate::Picture::ids), which draws the scene a second time.
    pub ids: bool,
    pub overlays: Set<Overlay>,
    pub hidden: Set<Hidden>,
}

/// A picture's width and height in pixels, each from 1 to [`Size::LIMIT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{width}x{height}")]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    pub const LIMIT: u32 = 8192;

    pub const fn new(width: u32, height: u32) -> Option<Self> {
        match (width, height) {
            (1..=Self::LIMIT, 1..=Self::LIMIT) => Some(Self { width, height }),
            _ => None,
        }
    }

    pub(crate) const fn square(side: u32) -> Self {
        Self { width: side, height: side }
    }

    pub fn width(self) -> u32 {
        self.width
    }

    pub fn height(self) -> u32 {
        self.height
    }

    pub(crate) fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Where a pixel is in a list of rows, top first.
    pub(crate) fn index(self, x: u32, y: u32) -> Option<usize> {
        (x < self.width && y < self.height).then(|| y as usize * self.width as usize + x as usize)
    }
}

impl Default for Size {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}

impl FromStr for Size {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let side = |text: &str| text.trim().parse().ok();
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Self::new(side(width)?, side(height)?))
            .ok_or_else(|| {
                ParseError(format!(
                    "WIDTHxHEIGHT, each from 1 to {}, such as 1280x720",
                    Self::LIMIT
                ))
            })
    }
}

fn not_one_of<T: VariantNames>(_: &str) -> ParseError {
    ParseError(format!("one of {}", T::VARIANTS.join(", ")))
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, EnumString, VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = ParseError, parse_err_fn = not_one_of::<Self>)]
#[non_exhaustive]
pub enum Profile {
    /// The retail client's rules.
    #[default]
    Faithful,
    /// Adds multisampling, per-pixel light, sun shadows and animated water.
    Enhanced,
}

/// What can be marked over a picture.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantNames, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = ParseError, parse_err_fn = not_one_of::<Self>)]
#[non_exhaustive]
pub enum Overlay {
    Objects,
    Emitters,
    /// The outline of each loaded landblock, by its streaming tier.
    Tiers,
    /// The rooms nearby, and the outdoor cells of the player's landblock.
    Cells,
}

/// What can be left out of a picture.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumString, VariantNames, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = ParseError, parse_err_fn = not_one_of::<Self>)]
#[non_exhaustive]
pub enum Hidden {
    Sky,
    /// With its water.
    Terrain,
    /// Server objects, statics and rooms.
    Objects,
    /// Particles, also those of the sky.
    Effects,
}

/// Any of the values of [`Overlay`] or [`Hidden`]. It prints as a list with commas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Set<T>(u32, PhantomData<T>);

impl<T> Default for Set<T> {
    fn default() -> Self {
        Self(0, PhantomData)
    }
}

impl<T: VariantArray + Copy + PartialEq> Set<T> {
    fn bit(value: T) -> u32 {
        T::VARIANTS.iter().position(|it| *it == value).map_or(0, |place| 1 << place)
    }

    pub fn has(self, value: T) -> bool {
        self.0 & Self::bit(value) != 0
    }

    pub fn toggle(&mut self, value: T) {
        self.0 ^= Self::bit(value);
    }

    /// Every value, and whether the set has it.
    pub fn choices(self) -> impl Iterator<Item = (T, bool)> {
        T::VARIANTS.iter().map(move |value| (*value, self.has(*value)))
    }
}

impl<T: VariantArray + Copy + PartialEq> FromIterator<T> for Set<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().fold(0, |bits, value| bits | Self::bit(value)), PhantomData)
    }
}

impl<T: VariantArray + Copy + PartialEq + fmt::Display> fmt::Display for Set<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.choices().filter(|it| it.1).map(|it| it.0.to_string());
        f.write_str(&Vec::from_iter(names).join(","))
    }
}

/// The graphics interface to draw through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = ParseError, parse_err_fn = not_one_of::<Self>)]
#[non_exhaustive]
pub enum Backend {
    /// Vulkan, Direct3D 12 or Metal, and OpenGL if none of them has an adapter.
    #[default]
    Auto,
    Vulkan,
    Gl,
    Dx12,
    Metal,
}

impl Backend {
    pub(crate) fn qualifier(self) -> String {
        if self == Self::Auto { String::new() } else { format!(" for the {self} backend") }
    }
}
