//! Pictures, compared region by region by the share of pixels beyond a tolerance.
//!
//! A mean score is never the gate: it ranks the faint noise of another driver above a hundred
//! missing particles.

mod comparison;
mod conditions;
mod file;
mod heat;
mod regions;

use std::collections::BTreeMap;

use acreplay_render::{Options, Picture, Size};
use acreplay_sim::{FrameNumber, Settings};

pub use comparison::Tolerance;
pub(crate) use comparison::{Comparison, RegionChange, compare_in};
pub use conditions::NotComparable;
pub use file::ImageError;
pub(crate) use file::RECORDS;
pub(crate) use heat::heat_map;
#[doc(hidden)]
pub use heat::plain_heat_map;
pub(crate) use regions::Regions;
pub use regions::{Area, AreaError};

/// A picture, with the texts and regions that its PNG carries. Only a mask's transparency counts.
#[derive(Clone, PartialEq, Eq, derive_more::Debug)]
#[debug("Image({size})")]
pub struct Image {
    size: Size,
    pixels: Vec<[u8; 3]>,
    /// Of each pixel. `None` if all are opaque.
    alpha: Option<Vec<u8>>,
    texts: BTreeMap<String, String>,
    regions: Option<Regions>,
}

impl Image {
    /// `color` is asked for the red, green and blue at each x and y.
    pub fn from_fn(size: Size, mut color: impl FnMut(u32, u32) -> [u8; 3]) -> Self {
        Self::new(size, positions(size).map(|(x, y)| color(x, y)).collect())
    }

    /// What the renderer drew with `options`, of that frame of a replay with those settings. It has
    /// regions if [`Options::ids`] was set.
    pub(crate) fn drawn(
        picture: &Picture,
        options: &Options,
        frame: FrameNumber,
        settings: &Settings,
    ) -> Self {
        let pixels = picture.pixels.rgba().as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]);
        Self {
            size: picture.pixels.size(),
            pixels: pixels.collect(),
            alpha: None,
            texts: conditions::texts(picture, options, frame, settings),
            regions: picture.ids.as_ref().map(|ids| Regions::shown(ids, picture.pixels.size())),
        }
    }

    fn new(size: Size, pixels: Vec<[u8; 3]>) -> Self {
        Self { size, pixels, alpha: None, texts: BTreeMap::new(), regions: None }
    }

    #[doc(hidden)]
    pub fn size(&self) -> Size {
        self.size
    }

    /// Red, green and blue, top row first.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Whether each pixel is lighter than mid grey when the picture lies over black.
    fn light_pixels(&self) -> Vec<bool> {
        let is_light = |(index, pixel): (usize, &[u8; 3])| {
            let alpha = self.alpha.as_ref().map_or(u8::MAX, |alpha| alpha[index]);
            pixel.map(u32::from).iter().sum::<u32>() * u32::from(alpha) >= 3 * 128 * 255
        };
        self.pixels.iter().enumerate().map(is_light).collect()
    }

    /// One of the PNG's texts, such as `Frame` or `Adapter`.
    pub(crate) fn text(&self, keyword: &str) -> Option<&str> {
        self.texts.get(keyword).map(String::as_str)
    }

    #[must_use]
    pub(crate) fn with_text(mut self, keyword: &str, text: impl Into<String>) -> Self {
        self.texts.insert(keyword.to_owned(), text.into());
        self
    }

    /// What the renderer showed in each pixel, if the picture says.
    pub(crate) fn regions(&self) -> Option<&Regions> {
        self.regions.as_ref()
    }
}

/// The x and y of each pixel of a region that has moved by more than `step`.
pub(crate) fn moved(
    [before, after]: [&Image; 2],
    regions: &Regions,
    name: &str,
    step: u8,
) -> Vec<(u32, u32)> {
    let (steps, width) = (Vec::from_iter(steps(before, after)), before.size.width());
    let moved = regions.pixels_of(name).filter(|index| steps[*index] > step);
    moved.map(|index| (index as u32 % width, index as u32 / width)).collect()
}

/// Every x and y, top row first.
fn positions(size: Size) -> impl Iterator<Item = (u32, u32)> {
    (0..size.height()).flat_map(move |y| (0..size.width()).map(move |x| (x, y)))
}

/// How far each pixel has moved: the most of its three channels.
fn steps<'a>(before: &'a Image, after: &'a Image) -> impl Iterator<Item = u8> + 'a {
    (before.pixels.iter().zip(&after.pixels))
        .map(|(a, b)| a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2])))
}

#[cfg(test)]
mod tests;
