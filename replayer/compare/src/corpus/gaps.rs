//! Suggests what kind of gap a region's pixels show. A person has the last word.

use super::Gap;
use crate::image::Image;

/// Framing is tried as a shift of up to this many pixels each way.
const MOST_SHIFT: isize = 8;
const MOST_SAMPLES: usize = 4000;
/// An explanation must fit this share of the pixels that it is about.
const MOST: f64 = 0.75;

/// `pixels` are the indices of those that the region has.
pub(super) fn classify(
    region: &str,
    pixels: &[usize],
    theirs: &Image,
    ours: &Image,
    step: u8,
) -> Gap {
    // Particles are random, so some shift or change of light always seems to explain them.
    if region == "effect" {
        return Gap::Effect;
    }
    let pair = Pair { theirs, ours };
    let off: Vec<usize> =
        pixels.iter().copied().filter(|it| pair.distance(*it, 0) > step).collect();
    let all = sample(pixels);
    if pair.is_shifted(&all) {
        return Gap::Framing;
    }
    if off.len() * 2 > pixels.len() && pair.keeps_edges(&all) {
        return Gap::Lighting;
    }
    match region {
        "water" => Gap::Liquid,
        "terrain" | "object" if pair.keeps_hue(&sample(&off), step) => Gap::Shadow,
        _ => Gap::Material,
    }
}

fn sample(pixels: &[usize]) -> Vec<usize> {
    // An odd step does not fall into columns.
    pixels.iter().copied().step_by((pixels.len() / MOST_SAMPLES) | 1).collect()
}

struct Pair<'a> {
    theirs: &'a Image,
    ours: &'a Image,
}

impl Pair<'_> {
    /// From their pixel to ours, `shift` places further on.
    fn distance(&self, index: usize, shift: isize) -> u8 {
        let (theirs, ours) = (self.theirs.pixels(), self.ours.pixels());
        let moved = ours[index.saturating_add_signed(shift).min(ours.len() - 1)];
        (0..3).map(|c| moved[c].abs_diff(theirs[index][c])).max().unwrap_or(0)
    }

    /// Whether some shift takes away a third of the difference.
    fn is_shifted(&self, pixels: &[usize]) -> bool {
        let total =
            |shift| pixels.iter().map(|it| u64::from(self.distance(*it, shift))).sum::<u64>();
        let (width, reach) = (self.ours.size().width() as isize, -MOST_SHIFT..=MOST_SHIFT);
        let mut shifts = reach.clone().flat_map(|y| reach.clone().map(move |x| y * width + x));
        let unshifted = total(0);
        shifts.any(|shift| total(shift) * 3 < unshifted * 2)
    }

    /// Whether both get lighter and darker in the same places.
    fn keeps_edges(&self, pixels: &[usize]) -> bool {
        const EDGE: f64 = 9.0;
        let slope = |image: &Image, index: usize| {
            let (here, next) = (image.pixels()[index], image.pixels().get(index + 1));
            brightness(*next.unwrap_or(&here)) - brightness(here)
        };
        let slopes = pixels.iter().map(|it| (slope(self.theirs, *it), slope(self.ours, *it)));
        let edges: Vec<_> = slopes.filter(|(a, b)| a.abs().max(b.abs()) >= EDGE).collect();
        let kept = edges.iter().filter(|(a, b)| a * b > 0.0).count();
        let is_plain = edges.len() * 20 < pixels.len();
        is_plain || kept as f64 > edges.len() as f64 * MOST
    }

    /// Whether the pixels are only darker or lighter.
    fn keeps_hue(&self, pixels: &[usize], step: u8) -> bool {
        let kept = pixels.iter().filter(|&&index| {
            let (theirs, ours) = (self.theirs.pixels()[index], self.ours.pixels()[index]);
            let gain = brightness(theirs) / brightness(ours).max(1.0);
            let miss = |c: usize| (f64::from(ours[c]) * gain - f64::from(theirs[c])).abs();
            (0..3).all(|c| miss(c) <= f64::from(step) + 1.0)
        });
        kept.count() as f64 > pixels.len() as f64 * MOST
    }
}

fn brightness(color: [u8; 3]) -> f64 {
    color.map(f64::from).iter().sum()
}
