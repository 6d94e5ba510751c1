//! What each pixel shows.

use std::collections::BTreeMap;

use acreplay_protocol::{CellId, LandblockId};
use acreplay_sim::{EventId, Owner};
use serde::Serialize;

use crate::{Pixels, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Region {
    /// Sky objects, weather, and pixels that nothing covers.
    Sky,
    /// Land, and the reference grid that stands in for it.
    Terrain,
    Water,
    /// Server objects, statics and rooms.
    Object,
    /// Particles, also those of the sky.
    Effect,
}

/// The frontmost thing that supplies a tenth or more of a pixel's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shown {
    pub region: Region,
    pub owner: Option<Owner>,
    /// For a particle: the event that created its emitter.
    pub emitter: Option<EventId>,
    /// For land and water.
    pub landblock: Option<LandblockId>,
    /// For the walls of a room.
    pub cell: Option<CellId>,
}

impl Shown {
    pub(crate) const fn region(region: Region) -> Self {
        Self { region, owner: None, emitter: None, landblock: None, cell: None }
    }

    pub(crate) const fn owned(region: Region, owner: Owner) -> Self {
        Self { owner: Some(owner), ..Self::region(region) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct IdBuffer {
    pub(crate) size: Size,
    /// For each pixel, an index into `subjects`.
    pub(crate) numbers: Vec<u32>,
    pub(crate) subjects: Vec<Shown>,
}

impl IdBuffer {
    /// `None` outside the picture.
    pub fn at(&self, x: u32, y: u32) -> Option<Shown> {
        self.subjects.get(self.numbers[self.size.index(x, y)?] as usize).copied()
    }

    /// How many pixels each region has, leaving out those with none.
    pub fn regions(&self) -> BTreeMap<Region, usize> {
        let mut regions = BTreeMap::new();
        for (shown, count) in self.subjects.iter().zip(self.coverage()) {
            if count > 0 {
                *regions.entry(shown.region).or_default() += count;
            }
        }
        regions
    }

    /// A picture with one hue for each region, and a shade of it for each thing shown.
    pub fn false_color(&self) -> Pixels {
        let colors: Vec<[u8; 4]> = (self.subjects.iter().zip(0u32..))
            .map(|(shown, number)| {
                let shade = 255 - (number * 37 % 128) as u8;
                match shown.region {
                    Region::Sky => [0, shade, shade, 255],
                    Region::Terrain => [0, shade, 0, 255],
                    Region::Water => [0, 0, shade, 255],
                    Region::Object => [shade, 0, 0, 255],
                    Region::Effect => [shade, shade, 0, 255],
                }
            })
            .collect();
        let color = |&number: &u32| colors.get(number as usize).copied().unwrap_or_default();
        Pixels { size: self.size, rgba: self.numbers.iter().flat_map(color).collect() }
    }

    /// How many pixels each subject has.
    pub(crate) fn coverage(&self) -> Vec<usize> {
        let mut counts = vec![0; self.subjects.len()];
        for &number in &self.numbers {
            if let Some(count) = counts.get_mut(number as usize) {
                *count += 1;
            }
        }
        counts
    }
}
