//! A picture of where two pictures differ.

use super::{Image, Regions, Tolerance, steps};

/// From just beyond the tolerance to the largest step. It reads in grey and without red-green sight.
const RAMP: [[f32; 3]; 4] =
    [[170.0, 30.0, 130.0], [240.0, 80.0, 50.0], [255.0, 190.0, 30.0], [255.0, 255.0, 220.0]];
const TOLERATED: [u8; 3] = [20, 50, 110];

/// A dim grey copy of `before`. Pixels that moved are blue within the tolerated step, and beyond it
/// purple, red, yellow and white. Those that `regions` ignores are black.
pub(crate) fn heat_map(
    before: &Image,
    after: &Image,
    regions: Option<&Regions>,
    tolerance: Tolerance,
) -> Image {
    let mut pixels: Vec<_> = before.pixels.iter().map(|pixel| [dim(*pixel); 3]).collect();
    for (index, (pixel, step)) in pixels.iter_mut().zip(steps(before, after)).enumerate() {
        *pixel = match step {
            _ if regions.is_some_and(|regions| regions.is_ignored(index)) => [0; 3],
            0 => *pixel,
            step if step <= tolerance.step => TOLERATED,
            step => glow(step),
        };
    }
    Image::new(before.size, pixels)
}

/// For two pictures of one size, at the usual tolerance. Also gives the share of pixels beyond it.
#[doc(hidden)]
pub fn plain_heat_map(before: &Image, after: &Image) -> (Image, f64) {
    let tolerance = Tolerance::default();
    let moved = steps(before, after).filter(|step| *step > tolerance.step).count();
    (heat_map(before, after, None, tolerance), moved as f64 / before.pixels.len() as f64)
}

fn dim([r, g, b]: [u8; 3]) -> u8 {
    12 + r / 12 + g / 8 + b / 24
}

/// By the square root, since most steps worth seeing are small.
fn glow(step: u8) -> [u8; 3] {
    let place = (f32::from(step) / 255.0).sqrt() * (RAMP.len() - 1) as f32;
    let low = (place as usize).min(RAMP.len() - 2);
    let weight = place - low as f32;
    [0, 1, 2].map(|it| (RAMP[low][it] + (RAMP[low + 1][it] - RAMP[low][it]) * weight) as u8)
}
