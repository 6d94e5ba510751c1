//! Where the picture is taken from. The camera is not on the wire, so it is ours to choose.

mod rig;
mod view;

use std::fmt;
use std::str::FromStr;

use acreplay_protocol::LandblockId;
use glam::{Quat, Vec3};

pub(crate) use self::rig::{Obstacles, Rig};
pub(crate) use self::view::{Bounds, Frustum, View};
use crate::ParseError;

#[derive(Clone, Copy, Debug, Default, PartialEq, derive_more::Display)]
#[non_exhaustive]
#[display(rename_all = "lowercase")]
pub enum Camera {
    /// Behind the player, with the horizon near the middle.
    #[default]
    Follow,
    /// High and far behind the player, for sky, fog and distance.
    Wide,
    /// Low and close, for terrain and materials.
    Ground,
    Fixed(Pose),
    /// Straight down on the player, north up, with a marker on each object.
    Top,
}

/// Prints as `LANDBLOCK:X,Y,Z,HEADING,PITCH,FOV` and reads back exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// `None` is the player's.
    pub landblock: Option<LandblockId>,
    /// Metres from the south-west corner of the landblock.
    pub position: Vec3,
    /// Degrees clockwise from north.
    pub heading: f32,
    /// Degrees above the horizon.
    pub pitch: f32,
    /// Degrees from the bottom of the picture to its top.
    pub fov: f32,
}

impl Pose {
    const DEFAULT_FOV: f32 = 55.0;
    /// Metres. The world is 49 km across.
    const REACH: f32 = 100_000.0;

    pub fn new(position: Vec3, heading: f32, pitch: f32) -> Self {
        Self { landblock: None, position, heading, pitch, fov: Self::DEFAULT_FOV }
    }

    /// Turns +y to the line of sight, and +z to the top of the picture.
    #[doc(hidden)]
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_z(-self.heading.to_radians())
            * Quat::from_rotation_x(self.pitch.to_radians())
    }

    fn parse(text: &str) -> Option<Self> {
        let (landblock, numbers) = match text.split_once(':') {
            Some((landblock, numbers)) => (Some(landblock.trim().parse().ok()?), numbers),
            None => (None, text),
        };
        let number =
            |text: &str| text.trim().parse::<f32>().ok().filter(|n| n.abs() <= Self::REACH);
        let numbers: Vec<f32> = numbers.split(',').map(number).collect::<Option<_>>()?;
        let (&[x, y, z, heading, pitch], fov) = numbers.split_first_chunk()?;
        let fov = match fov {
            [] => Self::DEFAULT_FOV,
            [fov] => *fov,
            _ => return None,
        };
        let pose = Self { landblock, position: Vec3::new(x, y, z), heading, pitch, fov };
        (pitch.abs() <= 90.0 && (1.0..=150.0).contains(&fov)).then_some(pose)
    }
}

impl fmt::Display for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(landblock) = self.landblock {
            write!(f, "{landblock}:")?;
        }
        let Vec3 { x, y, z } = self.position;
        write!(f, "{x},{y},{z},{},{},{}", self.heading, self.pitch, self.fov)
    }
}

impl FromStr for Camera {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.to_ascii_lowercase().as_str() {
            "follow" => Ok(Self::Follow),
            "wide" => Ok(Self::Wide),
            "ground" => Ok(Self::Ground),
            "top" => Ok(Self::Top),
            pose => Pose::parse(pose).map(Self::Fixed).ok_or_else(|| {
                ParseError(
                    "follow, wide, ground, top or [LANDBLOCK:]X,Y,Z,HEADING,PITCH[,FOV], such as \
                     0xA9B4:96,40,60,0,-10, with pitch from -90 to 90 and FOV from 1 to 150"
                        .into(),
                )
            }),
        }
    }
}
