//! Counting the pixels that have moved.

use serde::{Deserialize, Serialize};

use super::{Image, NotComparable, Regions, conditions, steps};

/// A region fails when more than `share` of its pixels move by more than `step`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tolerance {
    /// Out of 255, in any one of red, green and blue.
    pub step: u8,
    /// From 0 to 1.
    pub share: f64,
}

impl Default for Tolerance {
    /// Mesa's software driver moves pixels by up to 4 from one generation of CPU to another.
    fn default() -> Self {
        Self { step: 4, share: 0.001 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, derive_more::Display)]
#[display("{region}: {:.2}% ({beyond} of {pixels} pixels, by up to {largest_step})", share * 100.0)]
pub(crate) struct RegionChange {
    pub(crate) region: String,
    pub(crate) pixels: u64,
    /// Those that moved by more than the tolerated step.
    pub(crate) beyond: u64,
    /// `beyond` over `pixels`.
    pub(crate) share: f64,
    pub(crate) largest_step: u8,
    pub(crate) passes: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Comparison {
    /// Those that have any pixel.
    pub(crate) regions: Vec<RegionChange>,
}

impl Comparison {
    pub(crate) fn passes(&self) -> bool {
        self.regions.iter().all(|region| region.passes)
    }

    /// The failing region with the largest share.
    pub(crate) fn worst(&self) -> Option<&RegionChange> {
        self.regions.iter().filter(|it| !it.passes).max_by(|a, b| a.share.total_cmp(&b.share))
    }
}

pub(crate) fn compare_in(
    before: &Image,
    after: &Image,
    regions: &Regions,
    tolerance: Tolerance,
) -> Result<Comparison, NotComparable> {
    let _span = tracing::info_span!("compare pictures").entered();
    conditions::check(before, after)?;
    if regions.size != before.size {
        let difference =
            format!("the regions are {} and the size is {}", regions.size, before.size);
        return Err(NotComparable { differences: vec![difference] });
    }
    let mut counts = vec![(0, 0, 0); regions.names.len()];
    for (step, &number) in steps(before, after).zip(&regions.numbers) {
        if let Some((pixels, beyond, largest_step)) = counts.get_mut(usize::from(number)) {
            *pixels += 1;
            *beyond += u64::from(step > tolerance.step);
            *largest_step = step.max(*largest_step);
        }
    }
    let change = |(name, (pixels, beyond, largest_step)): (&String, (u64, u64, u8))| {
        let share = beyond as f64 / pixels as f64;
        let (region, passes) = (name.clone(), share <= tolerance.share);
        (pixels > 0).then_some(RegionChange { region, pixels, beyond, share, largest_step, passes })
    };
    Ok(Comparison { regions: regions.names.iter().zip(counts).filter_map(change).collect() })
}
