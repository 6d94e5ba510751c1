//! Suggests what kind of gap a region's pixels show. A person has the last word.

use super::Gap;
use crate::image::Image;

/// An explanation must account for all but this share of the pixels that differ.
const UNEXPLAINED: f64 = 0.25;
/// Framing is tried as a shift of up to this many pixels each way.
const MOST_SHIFT: isize = 8;
const MOST_SAMPLES: usize = 4000;

type Color = [u8; 3];

/// `pixels` are the indices of those that the region has.
pub(super) fn classify(
    region: &str,
    pixels: &[usize],
    theirs: &Image,
    ours: &Image,
    step: u8,
) -> Gap {
    let is_off = |a: Color, b: Color| (0..3).any(|c| a[c].abs_diff(b[c]) > step);
    let pair = |index: &usize| (ours.pixels()[*index], theirs.pixels()[*index]);
    let all: Vec<_> = sample(pixels).iter().map(pair).collect();
    let off: Vec<usize> =
        pixels.iter().copied().filter(|it| is_off(pair(it).0, pair(it).1)).collect();
    let off_share = off.len() as f64 / pixels.len().max(1) as f64;
    let off = sample(&off);
    let off_pairs: Vec<_> = off.iter().map(pair).collect();

    let width = ours.size().width() as isize;
    let shifts = (-MOST_SHIFT..=MOST_SHIFT)
        .flat_map(|y| (-MOST_SHIFT..=MOST_SHIFT).map(move |x| y * width + x));
    let still_off = |shift: isize, among: &[usize]| {
        let misses = among.iter().filter(|index| {
            let moved = index.checked_add_signed(shift).and_then(|it| ours.pixels().get(it));
            moved.is_none_or(|moved| is_off(*moved, theirs.pixels()[**index]))
        });
        misses.count() as f64 / among.len().max(1) as f64
    };
    let everywhere = sample(pixels);
    let mut shifts = shifts.filter(|shift| still_off(*shift, &off) < UNEXPLAINED);
    if shifts.any(|shift| still_off(shift, &everywhere) < off_share / 2.0) {
        return Gap::Framing;
    }
    if unexplained_by_light(&all, step) < off_share * UNEXPLAINED {
        return Gap::Lighting;
    }
    match region {
        "water" => Gap::Liquid,
        "effect" => Gap::Effect,
        "terrain" | "object" if keeps_hue(&off_pairs, step) => Gap::Shadow,
        _ => Gap::Material,
    }
}

fn sample(pixels: &[usize]) -> Vec<usize> {
    // An odd step does not fall into columns.
    pixels.iter().copied().step_by((pixels.len() / MOST_SAMPLES) | 1).collect()
}

/// The share that still differs once each of our channels is scaled to their brightness.
fn unexplained_by_light(pairs: &[(Color, Color)], step: u8) -> f64 {
    let gains = [0, 1, 2].map(|c| {
        let sum = |side: fn(&(Color, Color)) -> Color| {
            pairs.iter().map(|it| f64::from(side(it)[c])).sum::<f64>()
        };
        sum(|it| it.1) / sum(|it| it.0).max(1.0)
    });
    share_off(pairs, step, |_| gains)
}

/// Whether the pixels are only darker or lighter.
fn keeps_hue(pairs: &[(Color, Color)], step: u8) -> bool {
    let brightness = |color: Color| color.map(f64::from).iter().sum::<f64>();
    share_off(pairs, step, |(ours, theirs)| [brightness(theirs) / brightness(ours).max(1.0); 3])
        < UNEXPLAINED
}

fn share_off(
    pairs: &[(Color, Color)],
    step: u8,
    gains: impl Fn((Color, Color)) -> [f64; 3],
) -> f64 {
    let off = pairs.iter().filter(|&&(ours, theirs)| {
        let gains = gains((ours, theirs));
        let scaled = |c: usize| (f64::from(ours[c]) * gains[c]).min(255.0);
        (0..3).any(|c| (scaled(c) - f64::from(theirs[c])).abs() > f64::from(step) + 1.0)
    });
    off.count() as f64 / pairs.len().max(1) as f64
}
