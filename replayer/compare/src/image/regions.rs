//! The parts of a picture that are judged each on its own.

use acreplay_render::{IdBuffer, Region, Size};

use super::{Image, positions};

/// In the order of their digits in a PNG, which is also from the back to the front.
const SHOWN: [(Region, &str); 5] = [
    (Region::Sky, "sky"),
    (Region::Terrain, "terrain"),
    (Region::Water, "water"),
    (Region::Object, "object"),
    (Region::Effect, "effect"),
];
/// The number of a pixel that is not compared.
const IGNORED: u8 = u8::MAX;
const MOST_AREAS: usize = 200;

/// Gives each pixel of a picture one named region, or none.
#[derive(Clone, PartialEq, Eq, derive_more::Debug)]
#[debug("Regions({size}, {names:?})")]
pub(crate) struct Regions {
    pub(super) size: Size,
    pub(super) names: Vec<String>,
    /// For each pixel, an index into `names` or else [`IGNORED`].
    pub(super) numbers: Vec<u8>,
}

/// A part of a picture that a user marks out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Area {
    /// In pixels from the top left.
    Rectangle { x: u32, y: u32, width: u32, height: u32 },
    /// The pixels that are lighter than mid grey in a picture of the same size. Transparent
    /// pixels count as black.
    Mask(Image),
}

impl Area {
    /// From `X,Y,WIDTHxHEIGHT`.
    #[doc(hidden)]
    pub fn rectangle(text: &str) -> Option<Self> {
        let numbers = text.split([',', 'x', 'X', '×']).map(|number| number.trim().parse().ok());
        match numbers.collect::<Option<Vec<u32>>>()?[..] {
            [x, y, width @ 1..=u32::MAX, height @ 1..=u32::MAX] => {
                Some(Self::Rectangle { x, y, width, height })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AreaError {
    #[error("the mask of {name} is {mask}, and the picture is {picture}")]
    MaskSize { name: String, mask: Size, picture: Size },
    #[error("{name} covers no pixel of a {picture} picture")]
    Empty { name: String, picture: Size },
    #[error("there are over {MOST_AREAS} regions")]
    TooMany,
    #[error(
        "the mask of {name} marks no pixel; paint the area in opaque white, and leave the rest \
         black or transparent"
    )]
    BlankMask { name: String },
    #[error("every pixel is ignored, which leaves nothing to judge")]
    AllIgnored,
    #[error("every pixel of region {name:?} is ignored, which leaves nothing of it to judge")]
    RegionIgnored { name: String },
}

impl Regions {
    /// The names that [`Image::regions`] uses.
    pub(crate) const SHOWN: [&str; 5] =
        [SHOWN[0].1, SHOWN[1].1, SHOWN[2].1, SHOWN[3].1, SHOWN[4].1];

    /// The name of what the renderer showed.
    pub(crate) fn name_of(region: Region) -> &'static str {
        SHOWN.iter().find(|(known, _)| *known == region).map_or("", |(_, name)| name)
    }

    /// One region of that name.
    pub(crate) fn whole(size: Size, name: &str) -> Self {
        let numbers = vec![0; size.width() as usize * size.height() as usize];
        Self { size, names: vec![name.to_owned()], numbers }
    }

    /// Gives an area to the region of that name, taking it from those that had it.
    pub(crate) fn mark(&mut self, name: &str, area: &Area) -> Result<(), AreaError> {
        let number = self.names.iter().position(|it| it == name).unwrap_or(self.names.len());
        if number > MOST_AREAS {
            return Err(AreaError::TooMany);
        }
        self.paint(&format!("region {name:?}"), area, number as u8)?;
        self.names.extend((number == self.names.len()).then(|| name.to_owned()));
        Ok(())
    }

    /// Leaves an area out of the comparison. Fails if no pixel is left.
    pub(crate) fn ignore(&mut self, area: &Area) -> Result<(), AreaError> {
        self.paint("an ignored area", area, IGNORED)?;
        let is_any_left = self.numbers.iter().any(|number| *number != IGNORED);
        is_any_left.then_some(()).ok_or(AreaError::AllIgnored)
    }

    /// Marks a user's regions, then leaves out the ignored areas. Fails if those hide a region.
    pub(crate) fn apply(
        &mut self,
        regions: &[(String, Area)],
        ignored: &[Area],
    ) -> Result<(), AreaError> {
        regions.iter().try_for_each(|(name, area)| self.mark(name, area))?;
        let names = regions.iter().map(|(name, _)| name);
        let visible: Vec<_> = names.filter(|name| self.pixels_of(name).next().is_some()).collect();
        ignored.iter().try_for_each(|area| self.ignore(area))?;
        match visible.into_iter().find(|name| self.pixels_of(name).next().is_none()) {
            Some(name) => Err(AreaError::RegionIgnored { name: name.clone() }),
            None => Ok(()),
        }
    }

    /// The indices of the pixels that belong to the region of that name.
    pub(crate) fn pixels_of(&self, name: &str) -> impl Iterator<Item = usize> {
        let wanted = self.names.iter().position(|it| it == name);
        (0..self.numbers.len()).filter(move |&index| Some(self.numbers[index].into()) == wanted)
    }

    fn paint(&mut self, name: &str, area: &Area, number: u8) -> Result<(), AreaError> {
        let (name, picture) = (name.to_owned(), self.size);
        let covered: Vec<bool> = match *area {
            Area::Rectangle { x, y, width, height } => {
                let (across, down) = (x..x.saturating_add(width), y..y.saturating_add(height));
                positions(picture).map(|(x, y)| across.contains(&x) && down.contains(&y)).collect()
            }
            Area::Mask(ref mask) if mask.size != picture => {
                return Err(AreaError::MaskSize { name, mask: mask.size, picture });
            }
            Area::Mask(ref mask) => mask.light_pixels(),
        };
        if !covered.contains(&true) {
            return Err(match area {
                Area::Mask(_) => AreaError::BlankMask { name },
                Area::Rectangle { .. } => AreaError::Empty { name, picture },
            });
        }
        for (pixel, _) in self.numbers.iter_mut().zip(covered).filter(|(_, covered)| *covered) {
            *pixel = number;
        }
        Ok(())
    }

    pub(super) fn shown(ids: &IdBuffer, size: Size) -> Self {
        let number = |(x, y)| {
            let region = ids.at(x, y).map(|shown| shown.region);
            SHOWN.iter().position(|(known, _)| Some(*known) == region).unwrap_or(0) as u8
        };
        Self::of_shown(size, positions(size).map(number).collect())
    }

    fn of_shown(size: Size, numbers: Vec<u8>) -> Self {
        Self { size, names: Self::SHOWN.map(str::to_owned).into(), numbers }
    }

    /// What two pictures of one size show. A pixel goes to the nearer of its two regions, so a lost
    /// effect is charged to the effects and not to the sky behind it.
    pub(crate) fn of_pair(before: &Image, after: &Image) -> Self {
        match (before.regions(), after.regions()) {
            (Some(a), Some(b)) => {
                let nearer = a.numbers.iter().zip(&b.numbers).map(|(a, b)| *a.max(b));
                Self::of_shown(a.size, nearer.collect())
            }
            (Some(only), None) | (None, Some(only)) => only.clone(),
            (None, None) => Self::whole(before.size, "picture"),
        }
    }

    pub(super) fn digits(&self) -> String {
        self.numbers.iter().map(|number| char::from(b'0' + number)).collect()
    }

    pub(super) fn from_digits(digits: &str, size: Size) -> Option<Self> {
        let number = |digit: char| Some(digit.to_digit(SHOWN.len() as u32)? as u8);
        let numbers: Vec<u8> = digits.chars().map(number).collect::<Option<_>>()?;
        let is_whole = numbers.len() == size.width() as usize * size.height() as usize;
        is_whole.then(|| Self::of_shown(size, numbers))
    }

    pub(super) fn is_ignored(&self, pixel: usize) -> bool {
        self.numbers.get(pixel) == Some(&IGNORED)
    }
}
